/* Most scales are a fixed step from TAI. ERFA knows the others, and the leap seconds between TAI and UTC. */
#include "harness/spatial/ephemeris/timescale.h"

#include "harness/core/memory.h"

#include <erfa.h>
#include <math.h>
#include <strings.h>
#include <time.h>

const char *const assay_timescale_names[SCALES + 1] = {
    [SCALE_UNSTATED] = "auto", [SCALE_UTC] = "UTC", [SCALE_GPS] = "GPS", [SCALE_TAI] = "TAI",
    [SCALE_TT] = "TT",         [SCALE_GAL] = "GAL", [SCALE_BDT] = "BDT", [SCALE_GLO] = "GLO",
    [SCALE_QZS] = "QZS",       [SCALE_IRN] = "IRN", [SCALE_TDB] = "TDB", [SCALE_TCB] = "TCB",
    [SCALE_TCG] = "TCG",       [SCALE_UT1] = "UT1",
};

static const int64_t MICROS_BEHIND_TAI[SCALES] = {
    [SCALE_GPS] = 19 * MICROS, [SCALE_GAL] = 19 * MICROS, [SCALE_QZS] = 19 * MICROS,
    [SCALE_IRN] = 19 * MICROS, [SCALE_BDT] = 33 * MICROS, [SCALE_TT] = -32184000,
};

static const struct {
    const char *name;
    TimeScale scale;
} VARIANTS[] = {
    {"GMT", SCALE_UTC}, {"UTCG", SCALE_UTC}, {"GPST", SCALE_GPS}, {"GST", SCALE_GAL}, {"BDS", SCALE_BDT},
};

TimeScale assay_timescale_find(const char *name)
{
    for (TimeScale scale = SCALE_UTC; scale < SCALES; scale++)
        if (strcasecmp(name, assay_timescale_names[scale]) == 0)
            return scale;
    for (size_t i = 0; i < COUNT_OF(VARIANTS); i++)
        if (strcasecmp(name, VARIANTS[i].name) == 0)
            return VARIANTS[i].scale;
    return SCALE_UNSTATED;
}

static int64_t tai_minus_utc(int64_t utc_micros)
{
    time_t seconds = utc_micros / MICROS - (utc_micros % MICROS < 0);
    struct tm date;
    gmtime_r(&seconds, &date);
    double difference = 0;
    eraDat(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, 0, &difference);
    return llround(difference * MICROS);
}

/* The last microsecond before the second that holds this time. */
static int64_t before_second(int64_t micros)
{
    return micros - (micros % MICROS + MICROS) % MICROS - 1;
}

Clock assay_clock_showing(int64_t micros, bool in_second_60)
{
    int64_t named = in_second_60 ? before_second(micros) : micros;
    return (Clock){named, micros - named};
}

/* For the scales of relativity, at the Earth's centre. */
static int64_t micros_ahead_of_tt(TimeScale scale, int64_t micros)
{
    int64_t day = micros / DAY_MICROS;
    double midnight = UNIX_EPOCH_JULIAN_DATE + (double)day,
           given = (double)(micros % DAY_MICROS) / DAY_MICROS, whole, part = given;

    if (scale == SCALE_TCG)
        eraTcgtt(midnight, given, &whole, &part);
    else if (scale == SCALE_TCB)
        eraTcbtdb(midnight, given, &whole, &part);
    return llround((given - part) * DAY_MICROS +
                   (scale == SCALE_TCG ? 0 : eraDtdb(midnight, part, 0, 0, 0, 0) * MICROS));
}

int64_t assay_timescale_tt(Clock utc)
{
    return utc.micros + utc.leap + tai_minus_utc(utc.micros) - MICROS_BEHIND_TAI[SCALE_TT];
}

Clock assay_timescale_to_utc(TimeScale scale, Clock clock)
{
    int64_t count = clock.micros + clock.leap;

    if (scale >= SCALE_TDB && scale <= SCALE_TCG)
        return assay_timescale_to_utc(SCALE_TT, (Clock){count - micros_ahead_of_tt(scale, count), 0});
    /* SP3's GLO is GLONASS's realisation of UTC, without Moscow's three hours. */
    if (scale == SCALE_UTC || scale == SCALE_GLO || scale == SCALE_UT1) {
        bool leaps = clock.leap > 0 && clock.leap <= tai_minus_utc(count) - tai_minus_utc(clock.micros);
        return leaps ? clock : (Clock){count, 0};
    }
    /* Inside a leap second, the offset from before it gives a time after it. */
    int64_t tai = count + MICROS_BEHIND_TAI[scale];
    int64_t utc = tai - tai_minus_utc(tai - tai_minus_utc(tai));
    return assay_clock_showing(utc, utc + tai_minus_utc(utc) > tai);
}
