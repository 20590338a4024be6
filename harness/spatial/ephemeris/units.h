/* Metres or kilometres: how a file's or a table's positions are told to be in one or the other. */
#pragma once

#include "harness/core/error.h"

/* From just under the poles to beyond the Lagrange points. No radius is in range as both m and km. */
#define LEAST_RADIUS 6.3e6
#define GREATEST_RADIUS 2e9

typedef enum {
    UNITS_UNSTATED,
    UNITS_M,
    UNITS_KM,
} Units;

const char *assay_units_name(Units units);

/* Fills unstated `units` from the user's `hint`, or else from the radius of one position. */
bool assay_units_settle(Units *units, Units hint, double radius, Error *error);

/* Refuses a distance from the Earth's centre at which no satellite is. */
bool assay_units_check_radius(Units units, double radius, Error *error);

double assay_radius_of(const double xyz[3]);
/* So that a position is the same in either unit. */
void assay_round_to_micrometres(double metres[3]);
