/* In SGP4, an orbit of a day, or an eccentric one of half a day, keeps meeting the same bulges of the Earth.
 */
#pragma once

#include "harness/spatial/sgp4/elements.h"

#define MOST_RESONANT_TERMS 10

/* It adds amplitude * sin(of_perigee * perigee + of_longitude * longitude - phase) to the motion's rate. */
typedef struct {
    double amplitude, phase;
    int of_perigee, of_longitude;
} ResonantTerm;

typedef struct {
    double minutes, longitude, motion;
} ResonantState;

typedef struct {
    int term_count; /* 0 if the orbit is not resonant */
    int turns_a_day;
    ResonantTerm terms[MOST_RESONANT_TERMS];
    double sidereal_time, perigee, perigee_rate, drift;
    ResonantState at_epoch, reached; /* the integration goes on from the second where it can */
} Resonance;

/* `rates` include those of the Sun and the Moon, and `perigee_rate` does not. */
void assay_resonance_start(Resonance *resonance, Elements mean, Elements rates, double perigee_rate,
                           double epoch);
/* Replaces the motion and the anomaly. */
void assay_resonance_apply(Resonance *resonance, double minutes, Elements *now);
