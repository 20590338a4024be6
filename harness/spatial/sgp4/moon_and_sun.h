/* What the Sun and the Moon do to a deep orbit in SGP4. */
#pragma once

#include "harness/spatial/sgp4/elements.h"

enum {
    BODY_SUN,
    BODY_MOON,
    BODIES
};

/* A periodic term has three parts, in the body's true anomaly f: -cos(2f) / 4, -sin(2f) / 4 and sin(f). */
typedef double Periodic[3];

typedef struct {
    double anomaly; /* the body's own, at the epoch */
    Periodic on_eccentricity, on_inclination, on_anomaly;
    Periodic on_perigee, on_node; /* of perigee + cos(i) node, and of sin(i) node */
} Attraction;

/* Adds the secular part to `rates`. */
void assay_attractions_start(Attraction bodies[BODIES], Elements mean, double epoch, Elements *rates);
void assay_attractions_apply(const Attraction bodies[BODIES], double minutes, Elements *now);
