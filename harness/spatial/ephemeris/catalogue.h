/* Objects that are known by element sets. Their positions are computed as they are wanted, and never held. */
#pragma once

#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/readings.h"
#include "harness/spatial/sgp4/sgp4.h"

/* The instants from `from` by `step`, up to but not including `to`, in microseconds. */
typedef struct {
    int64_t from, to, step;
    bool has_from, has_to;
} Grid;

/* Where a set gives no position. */
typedef struct {
    const char *problem; /* NULL if it always does */
    int64_t first, instants;
} Lapse;

/* Starts zeroed. */
typedef struct {
    ElementSet *sets; /* in order of number and then of epoch */
    size_t count;
    Grid grid;
} Catalogue;

/* Takes over the readings' sets, and leaves out those for an object and an epoch that another has. Returns
 * how many. */
size_t assay_catalogue_gather(Catalogue *catalogue, Readings *readings);
/* Fills in what is not given: a day, from the midnight before the latest epoch. Refuses too many rows. */
bool assay_catalogue_set_grid(Catalogue *catalogue, Grid given, Error *error);
void assay_catalogue_start_orbit(const ElementSet *set, Sgp4 *orbit);
/*
 * Visits each object at each instant, by its set with the nearest epoch. `lapses` is NULL, or has a zeroed
 * one for each set. False if the visitor stopped it.
 */
bool assay_catalogue_walk(const Catalogue *catalogue, Earth *earth, Lapse *lapses, PositionVisitor visit,
                          void *context);
