/*
 * The Earth's rotation at one instant, in the common subset of C and OpenCL C.
 *
 * The SQL functions, the SIMD loops and the device all compile this text without contraction, and it calls
 * no library, so all three give the same bits. A point therefore falls on the same side of any limit.
 */
#ifndef ECEF_ROTATION_H
#define ECEF_ROTATION_H

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef long int64_t;
typedef ulong uint64_t;
typedef int int32_t;
#define ECEF_INLINE static inline
#define ECEF_GLOBAL global
#else
#include <math.h>
#include <stdint.h>
#define ECEF_INLINE static inline __attribute__((always_inline))
#define ECEF_GLOBAL
#endif

#define ECEF_DAY_USECS 86400000000L
#define ECEF_TERMS 5

/* The years 1 to 9999, as timestamps. The precession series mean nothing far outside them. */
#define ECEF_FIRST_EPOCH (-730119L * ECEF_DAY_USECS)
#define ECEF_LAST_EPOCH (2921940L * ECEF_DAY_USECS - 1)

typedef struct EcefVector {
    double x, y, z;
} EcefVector;

/* A polynomial in the time from noon, in days. */
typedef struct EcefSeries {
    double term[ECEF_TERMS];
} EcefSeries;

/* An angle in radians that moves steadily. */
typedef struct EcefDrift {
    double noon, per_day;
} EcefDrift;

/* How the Earth is oriented during one UTC day. */
typedef struct EcefDay {
    EcefSeries turns;  /* about the pole */
    EcefSeries x, y;   /* the pole's direction in the inertial frame */
    EcefSeries factor; /* 1 / (1 + z) of that direction */
    EcefDrift xp, yp;  /* polar motion, where it comes from the IERS series */
    int64_t unknown;   /* not 0 if that series was asked, and has nothing for the day */
} EcefDay;

/* A way to spin is a set of these. The last three name the values that come from the IERS series. */
enum {
    ECEF_SPIN_INVERSE = 1,
    ECEF_SPIN_GMST82 = 2, /* in place of IAU 2006/2000A */
    ECEF_SPIN_DUT1 = 4,
    ECEF_SPIN_XP = 8,
    ECEF_SPIN_YP = 16,
    ECEF_SPIN_WOBBLES = ECEF_SPIN_XP | ECEF_SPIN_YP
};

/* The day that holds `epoch`, counted from 2000-01-01. */
ECEF_INLINE int64_t ecef_day_number(int64_t epoch)
{
    return epoch / ECEF_DAY_USECS - (epoch % ECEF_DAY_USECS < 0 ? 1 : 0);
}

/* An integer under 2^52 is the mantissa of its sum with 2^52. AVX2 has no other way to convert a vector. */
ECEF_INLINE double ecef_days_from_noon(int64_t usecs)
{
    union {
        int64_t bits;
        double value;
    } sum = {usecs | 0x4330000000000000L};

    return (sum.value - 0x1p52) * (1.0 / ECEF_DAY_USECS) - 0.5;
}

ECEF_INLINE double ecef_series_at(EcefSeries s, double t)
{
    return s.term[0] + t * (s.term[1] + t * (s.term[2] + t * (s.term[3] + t * s.term[4])));
}

/* Rounds a value under 2^51 to the nearest integer. */
ECEF_INLINE double ecef_nearest(double value)
{
    return (value + 0x1.8p52) - 0x1.8p52;
}

/* Turns `v` about the z axis. The Taylor series are exact to rounding within an eighth of a turn. */
ECEF_INLINE EcefVector ecef_turn(EcefVector v, double turns)
{
    double fraction = turns - ecef_nearest(turns);
    double quarters = ecef_nearest(4 * fraction);
    double angle = (fraction - 0.25 * quarters) * 6.283185307179586;
    double q = angle * angle;

    double s = 1.0 / 362880 + q * (-1.0 / 39916800 + q * (1.0 / 6227020800 + q * (-1.0 / 1307674368000)));
    double c = 1.0 / 40320 + q * (-1.0 / 3628800 + q * (1.0 / 479001600 + q * (-1.0 / 87178291200)));
    s = angle + angle * q * (-1.0 / 6 + q * (1.0 / 120 + q * (-1.0 / 5040 + q * s)));
    c = 1 + q * (-1.0 / 2 + q * (1.0 / 24 + q * (-1.0 / 720 + q * c)));

    /* The cosine and sine of -2 to 2 quarter turns, without a branch. */
    double quarter_cos = 1 - fabs(quarters);
    double quarter_sin = quarters * (1 + quarter_cos);
    double cosine = c * quarter_cos - s * quarter_sin;
    double sine = s * quarter_cos + c * quarter_sin;

    EcefVector turned = {v.x * cosine - v.y * sine, v.x * sine + v.y * cosine, v.z};
    return turned;
}

/* The shortest rotation that takes the z axis to the direction (x, y). */
ECEF_INLINE EcefVector ecef_tilt(EcefVector v, double x, double y, double factor)
{
    double along = x * v.x + y * v.y;
    double lift = v.z - factor * along;
    EcefVector tilted = {v.x + x * lift, v.y + y * lift, v.z - along - factor * (x * x + y * y) * v.z};
    return tilted;
}

/*
 * Removes polar motion, or puts it back. Its angles are so small that two shears come within 0.5 mm of the
 * rotation at geostationary height, and shears undo each other exactly.
 */
ECEF_INLINE EcefVector ecef_wobble(EcefVector v, double xp, double yp, int inverse)
{
    if (inverse)
        v.z -= xp * v.x - yp * v.y;
    v.x += (inverse ? xp : -xp) * v.z;
    v.y += (inverse ? -yp : yp) * v.z;
    if (!inverse)
        v.z += xp * v.x - yp * v.y;
    return v;
}

/*
 * Takes `v` from the spinning frame to the inertial one, or back, `usecs` after the start of `day`. Users'
 * indexes hold the results of the ways that do not read the series, so those must keep their bits.
 */
ECEF_INLINE EcefVector ecef_spin(EcefVector v, EcefDay day, int64_t usecs, double extra_turns, int way)
{
    double t = ecef_days_from_noon(usecs);
    double turns = ecef_series_at(day.turns, t) + extra_turns;
    double x = ecef_series_at(day.x, t);
    double y = ecef_series_at(day.y, t);
    double factor = ecef_series_at(day.factor, t);
    double xp = day.xp.noon + t * day.xp.per_day, yp = day.yp.noon + t * day.yp.per_day;

    /* The terms that this leaves out are worth under 0.1 mm in our centuries, and pay for the wobble. */
    if (way & ECEF_SPIN_WOBBLES) {
        turns = day.turns.term[0] + t * (day.turns.term[1] + t * day.turns.term[2]) + extra_turns;
        factor = day.factor.term[0] + t * day.factor.term[1];
    }
    if (way & ECEF_SPIN_INVERSE) {
        v = ecef_turn(ecef_tilt(v, -x, -y, factor), -turns);
        return way & ECEF_SPIN_WOBBLES ? ecef_wobble(v, xp, yp, 1) : v;
    }
    return ecef_tilt(ecef_turn(way & ECEF_SPIN_WOBBLES ? ecef_wobble(v, xp, yp, 0) : v, turns), x, y, factor);
}

ECEF_INLINE double ecef_dot(double ax, double ay, double az, double bx, double by, double bz)
{
    return ax * bx + ay * by + az * bz;
}

#endif
