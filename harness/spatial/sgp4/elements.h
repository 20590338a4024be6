/* Mean elements as SGP4 has them, and its constants. Lengths are in Earth radii, angles in radians, times in
 * minutes. */
#pragma once

#include <math.h>

/* WGS 72, to which element sets are fitted. */
#define SGP4_RADIUS_KM 6378.135
#define SGP4_J2 0.001082616
#define SGP4_J3 (-0.00000253881)
#define SGP4_J4 (-0.00000165597)
/* The mean motion at one radius. */
#define SGP4_KE (60 / sqrt(SGP4_RADIUS_KM * SGP4_RADIUS_KM * SGP4_RADIUS_KM / 398600.8))

#define TURN (2 * M_PI)

typedef struct {
    double motion, eccentricity, inclination, node, perigee, anomaly;
} Elements;

static inline double assay_semi_major_axis(double motion)
{
    double ratio = SGP4_KE / motion;

    return cbrt(ratio * ratio);
}
