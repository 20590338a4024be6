/*
 * The SGP4 orbit model of Spacetrack Report 3, as Vallado, Crawford, Hujsak and Kelso revised it in 2006. It
 * is written here because Debian has it only in Python.
 */
#pragma once

#include "harness/spatial/sgp4/moon_and_sun.h"
#include "harness/spatial/sgp4/resonance.h"

#include <stdbool.h>

typedef struct {
    Elements mean;  /* at the epoch, with Brouwer's mean motion */
    Elements rates; /* secular, from the Earth's shape */

    /* Drag, as the coefficients of t, t^2 and so on. */
    double shrinking[4], advance[5], node_drift;
    double rounding, rounding_by_anomaly, perigee_drift, anomaly_drift, eta;

    bool is_deep; /* its period is 225 minutes or more */
    Attraction bodies[BODIES];
    Resonance resonance;
} Sgp4;

/* `published` has Kozai's mean motion. The epoch is in days since 1950 January 0. */
void assay_sgp4_start(Sgp4 *orbit, Elements published, double drag, double epoch);
/* Sets the position in TEME, in metres. Returns NULL, or why the model has none at that time. */
const char *assay_sgp4_position(Sgp4 *orbit, double minutes, double teme[3]);
