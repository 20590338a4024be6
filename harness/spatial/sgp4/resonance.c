/* Integrates the mean motion and the longitude over the turning Earth, in steps of half a day from the epoch.
 */
#include "harness/spatial/sgp4/resonance.h"

#include <erfa.h>

#define JULIAN_DATE_OF_1950 2433281.5
#define EARTH_RATE 4.37526908801129966e-3
#define STEP 720.0

/* The geopotential's harmonics, by degree and order. */
#define SIZE_22 1.7891679e-6
#define SIZE_31 2.1460748e-6
#define SIZE_32 3.7393792e-7
#define SIZE_33 2.2123015e-7
#define SIZE_44 7.3636953e-9
#define SIZE_52 1.1428639e-7
#define SIZE_54 2.1765803e-9
#define PHASE_22 5.7686396
#define PHASE_32 0.95240898
#define PHASE_44 1.8014998
#define PHASE_52 1.0508330
#define PHASE_54 4.4108898

/* A function of the eccentricity, as cubics that hold up to 0.65, below 0.7, up to 0.715, and beyond. */
typedef double Fit[4][4];

#define LOW_AND_HIGH(a, b, c, d, e, f, g, h)                                                                 \
    {                                                                                                        \
        {a, b, c, d}, {e, f, g, h}, {e, f, g, h},                                                            \
        {                                                                                                    \
            e, f, g, h                                                                                       \
        }                                                                                                    \
    }
#define AROUND_07(a, b, c, d, e, f, g, h)                                                                    \
    {                                                                                                        \
        {a, b, c, d}, {a, b, c, d}, {e, f, g, h},                                                            \
        {                                                                                                    \
            e, f, g, h                                                                                       \
        }                                                                                                    \
    }

static const Fit HALF_DAY_FITS[MOST_RESONANT_TERMS] = {
    LOW_AND_HIGH(-0.0244, -0.44, 0, 0, -0.0244, -0.44, 0, 0),
    LOW_AND_HIGH(3.616, -13.247, 16.29, 0, -72.099, 331.819, -508.738, 266.724),
    LOW_AND_HIGH(-19.302, 117.39, -228.419, 156.591, -346.844, 1582.851, -2415.925, 1246.113),
    LOW_AND_HIGH(-18.9068, 109.7927, -214.6334, 146.5816, -342.585, 1554.908, -2366.899, 1215.972),
    LOW_AND_HIGH(-41.122, 242.694, -471.094, 313.953, -1052.797, 4758.686, -7193.992, 3651.957),
    LOW_AND_HIGH(-146.407, 841.88, -1629.014, 1083.435, -3581.69, 16178.11, -24462.77, 12422.52),
    {{-532.114, 3017.977, -5740.032, 3708.276},
     {1464.74, -4664.75, 3763.64, 0},
     {1464.74, -4664.75, 3763.64, 0},
     {-5149.66, 29936.92, -54087.36, 31324.56}},
    AROUND_07(-853.666, 4690.25, -8624.77, 5341.4, -40023.88, 170470.89, -242699.48, 115605.82),
    AROUND_07(-822.71072, 4568.6173, -8491.4146, 5337.524, -51752.104, 218913.95, -309468.16, 146349.42),
    AROUND_07(-919.2277, 4988.61, -9064.77, 5542.21, -37995.78, 161616.52, -229838.2, 109377.94),
};

static void start_half_day(Resonance *resonance, Elements mean)
{
    double e = mean.eccentricity, s = sin(mean.inclination), c = cos(mean.inclination),
           a = assay_semi_major_axis(mean.motion);
    double second = 3 * pow(mean.motion / a, 2), third = second / a, fourth = third / a, fifth = fourth / a;
    const ResonantTerm terms[MOST_RESONANT_TERMS] = {
        {second * SIZE_22 * 0.75 * (1 + c) * (1 + c), PHASE_22, 2, 1},
        {second * SIZE_22 * 1.5 * s * s, PHASE_22, 0, 1},
        {third * SIZE_32 * 1.875 * s * (1 - c * (2 + 3 * c)), PHASE_32, 1, 1},
        {third * SIZE_32 * -1.875 * s * (1 + c * (2 - 3 * c)), PHASE_32, -1, 1},
        {fourth * SIZE_44 * 52.5 * s * s * (1 + c) * (1 + c), PHASE_44, 2, 2},
        {fourth * SIZE_44 * 78.75 * pow(s, 4), PHASE_44, 0, 2},
        {fifth * SIZE_52 * 9.84375 * s * (s * s * (1 - c * (2 + 5 * c)) + 0.33333333 * (c * (4 + 6 * c) - 2)),
         PHASE_52, 1, 1},
        {fifth * SIZE_52 * s *
             (4.92187512 * s * s * (c * (10 * c - 4) - 2) + 6.56250012 * (1 + c * (2 - 3 * c))),
         PHASE_52, -1, 1},
        {fifth * SIZE_54 * 59.0625 * s * (2 - 8 * c + c * c * (c * (8 + 10 * c) - 12)), PHASE_54, 1, 2},
        {fifth * SIZE_54 * 59.0625 * s * (c * c * (12 + c * (8 - 10 * c)) - 2 - 8 * c), PHASE_54, -1, 2},
    };

    resonance->turns_a_day = 2;
    for (int i = 0; i < MOST_RESONANT_TERMS; i++) {
        const double *fit = HALF_DAY_FITS[i][(e > 0.65) + (e >= 0.7) + (e > 0.715)];

        resonance->terms[resonance->term_count] = terms[i];
        resonance->terms[resonance->term_count++].amplitude *=
            fit[0] + e * (fit[1] + e * (fit[2] + e * fit[3]));
    }
}

static void start_whole_day(Resonance *resonance, Elements mean)
{
    double e2 = mean.eccentricity * mean.eccentricity, s = sin(mean.inclination), c = cos(mean.inclination);
    double a = assay_semi_major_axis(mean.motion), second = 3 * pow(mean.motion / a, 2), third = second / a;

    *resonance = (Resonance){
        .term_count = 3,
        .turns_a_day = 1,
        .terms = {{third * SIZE_31 * (0.9375 * s * s * (1 + 3 * c) - 0.75 * (1 + c)) * (1 + 2 * e2),
                   0.13130908, 0, 1},
                  {second * SIZE_22 * 1.5 * pow(1 + c, 2) * (1 + e2 * (0.8125 * e2 - 2.5)), 2 * 2.8843198, 0,
                   2},
                  {third * SIZE_33 * 5.625 * pow(1 + c, 3) * (1 + e2 * (6.60937 * e2 - 6)), 3 * 0.37448087, 0,
                   3}},
    };
}

/* What the resonant longitude has besides the anomaly. It is linear, so it serves for rates too. */
static double rest_of_longitude(const Resonance *resonance, Elements e, double sidereal)
{
    return resonance->turns_a_day == 1 ? e.node + e.perigee - sidereal : 2 * (e.node - sidereal);
}

void assay_resonance_start(Resonance *resonance, Elements mean, Elements rates, double perigee_rate,
                           double epoch)
{
    *resonance = (Resonance){0};
    if (mean.motion > 0.0034906585 && mean.motion < 0.0052359877)
        start_whole_day(resonance, mean);
    else if (mean.motion >= 8.26e-3 && mean.motion <= 9.24e-3 && mean.eccentricity >= 0.5)
        start_half_day(resonance, mean);
    resonance->sidereal_time = eraGmst82(JULIAN_DATE_OF_1950, epoch);
    resonance->perigee = mean.perigee;
    resonance->perigee_rate = perigee_rate;
    resonance->drift = rates.anomaly + rest_of_longitude(resonance, rates, EARTH_RATE) - mean.motion;
    resonance->at_epoch = (ResonantState){
        0, fmod(mean.anomaly + rest_of_longitude(resonance, mean, resonance->sidereal_time), TURN),
        mean.motion};
    resonance->reached = resonance->at_epoch;
}

/* By Taylor's series of the second order. */
static ResonantState advanced(const Resonance *resonance, ResonantState from, double minutes)
{
    double perigee = resonance->perigee + resonance->perigee_rate * from.minutes,
           speed = from.motion + resonance->drift;
    double gain = 0, bend = 0;

    for (const ResonantTerm *term = resonance->terms; term < resonance->terms + resonance->term_count;
         term++) {
        double angle = term->of_perigee * perigee + term->of_longitude * from.longitude - term->phase;

        gain += term->amplitude * sin(angle);
        bend += term->amplitude * cos(angle) * term->of_longitude * speed;
    }
    return (ResonantState){from.minutes + minutes, from.longitude + (speed + gain * minutes / 2) * minutes,
                           from.motion + (gain + bend * minutes / 2) * minutes};
}

void assay_resonance_apply(Resonance *resonance, double minutes, Elements *now)
{
    ResonantState *reached = &resonance->reached;

    if (minutes * reached->minutes <= 0 || fabs(minutes) < fabs(reached->minutes))
        *reached = resonance->at_epoch;
    while (fabs(minutes - reached->minutes) >= STEP)
        *reached = advanced(resonance, *reached, copysign(STEP, minutes));

    ResonantState state = advanced(resonance, *reached, minutes - reached->minutes);

    now->motion = state.motion;
    now->anomaly =
        state.longitude - rest_of_longitude(resonance, *now, resonance->sidereal_time + EARTH_RATE * minutes);
}
