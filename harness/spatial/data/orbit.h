/* One satellite's motion: a Kepler ellipse that drifts under the Earth's oblateness (J2). */
#pragma once

#include <stdint.h>

typedef enum {
    ORBIT_LEO,
    ORBIT_MEO,
    ORBIT_GEO,
    ORBIT_CLASSES
} OrbitClass;

/* Mean elements at time zero, on the true equator. Metres and radians. */
typedef struct {
    double semi_major_axis;
    double eccentricity;
    double inclination;
    double ascending_node;
    double perigee_argument;
    double mean_anomaly;
} Orbit;

const char *assay_orbit_class_name(OrbitClass class);

/* By the mean distance from the Earth's centre. */
OrbitClass assay_orbit_class_of(double radius);

/* A plausible orbit of the class. The same seed and object give the same orbit. */
Orbit assay_orbit_draw(OrbitClass class, uint64_t seed, int32_t object_id);

/* The Earth-fixed position `seconds` after time zero, when the Earth has turned by `earth_angle`. */
void assay_orbit_position(const Orbit *orbit, double seconds, double earth_angle, double ecef[3]);
