/* Draws orbits for each class, and propagates them with the secular J2 rates. */
#include "harness/spatial/data/orbit.h"

#include <math.h>
#include <xxhash.h>

/* WGS 84 */
#define EARTH_GM 3.986004418e14
#define EARTH_RADIUS 6378137.0
#define EARTH_J2 1.08263e-3

#define DEGREES (M_PI / 180)

typedef struct {
    const char *name;
    double lowest, highest; /* above the equator's radius; the whole ellipse lies between them */
    double max_eccentricity;
    double min_inclination, max_inclination;
} ClassLimits;

/* LEO keeps a margin, so that it is within 200 to 2,000 km of the ellipsoid over the poles too. */
static const ClassLimits LIMITS[ORBIT_CLASSES] = {
    [ORBIT_LEO] = {"LEO", 250e3, 1950e3, 0.02, 28 * DEGREES, 100 * DEGREES},
    [ORBIT_MEO] = {"MEO", 19000e3, 23500e3, 0.02, 54 * DEGREES, 65 * DEGREES},
    [ORBIT_GEO] = {"GEO", 35766e3, 35806e3, 0.0004, 0, 2 * DEGREES},
};

const char *assay_orbit_class_name(OrbitClass class)
{
    return LIMITS[class].name;
}

OrbitClass assay_orbit_class_of(double radius)
{
    return radius <= EARTH_RADIUS + 2000e3 ? ORBIT_LEO : radius < 41e6 ? ORBIT_MEO : ORBIT_GEO;
}

typedef struct {
    uint64_t seed;
    uint64_t counter;
} Draws;

static double draw(Draws *draws, double low, double high)
{
    draws->counter++;
    uint64_t bits = XXH64(&draws->counter, sizeof draws->counter, draws->seed);
    return low + (high - low) * ldexp((double)(bits >> 11), -53);
}

Orbit assay_orbit_draw(OrbitClass class, uint64_t seed, int32_t object_id)
{
    const ClassLimits *limits = &LIMITS[class];
    Draws draws = {.seed = seed, .counter = (uint64_t)object_id << 32};
    Orbit orbit;
    orbit.eccentricity = draw(&draws, 0, limits->max_eccentricity);
    orbit.semi_major_axis = draw(&draws, (EARTH_RADIUS + limits->lowest) / (1 - orbit.eccentricity),
                                 (EARTH_RADIUS + limits->highest) / (1 + orbit.eccentricity));
    orbit.inclination = draw(&draws, limits->min_inclination, limits->max_inclination);
    orbit.ascending_node = draw(&draws, 0, 2 * M_PI);
    orbit.perigee_argument = draw(&draws, 0, 2 * M_PI);
    orbit.mean_anomaly = draw(&draws, 0, 2 * M_PI);
    return orbit;
}

/* The elements after `seconds`: J2 turns the node and the perigee, and changes the mean motion. */
static Orbit drift(Orbit orbit, double seconds)
{
    double a = orbit.semi_major_axis;
    double flatness = 1 - orbit.eccentricity * orbit.eccentricity;
    double motion = sqrt(EARTH_GM / (a * a * a));
    double closeness = EARTH_RADIUS / (a * flatness);
    double rate = 0.75 * EARTH_J2 * closeness * closeness * motion;
    double cos_i = cos(orbit.inclination);

    orbit.ascending_node -= 2 * rate * cos_i * seconds;
    orbit.perigee_argument += rate * (5 * cos_i * cos_i - 1) * seconds;
    orbit.mean_anomaly += (motion + rate * sqrt(flatness) * (3 * cos_i * cos_i - 1)) * seconds;
    return orbit;
}

/* Newton's method on Kepler's equation. Three steps reach double precision at these eccentricities. */
static double eccentric_anomaly(double mean_anomaly, double eccentricity)
{
    double anomaly = mean_anomaly;
    for (int step = 0; step < 3; step++)
        anomaly -= (anomaly - eccentricity * sin(anomaly) - mean_anomaly) / (1 - eccentricity * cos(anomaly));
    return anomaly;
}

static void turn(double *x, double *y, double angle)
{
    double turned_x = *x * cos(angle) - *y * sin(angle);
    *y = *x * sin(angle) + *y * cos(angle);
    *x = turned_x;
}

void assay_orbit_position(const Orbit *orbit, double seconds, double earth_angle, double ecef[3])
{
    Orbit now = drift(*orbit, seconds);
    double e = now.eccentricity;
    double anomaly = eccentric_anomaly(fmod(now.mean_anomaly, 2 * M_PI), e);

    ecef[0] = now.semi_major_axis * (cos(anomaly) - e);
    ecef[1] = now.semi_major_axis * sqrt(1 - e * e) * sin(anomaly);
    ecef[2] = 0;
    turn(&ecef[0], &ecef[1], now.perigee_argument);
    turn(&ecef[1], &ecef[2], now.inclination);
    turn(&ecef[0], &ecef[1], now.ascending_node - earth_angle);
}
