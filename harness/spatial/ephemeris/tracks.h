/* From the readings of all files to one table of positions. */
#pragma once

#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/readings.h"

/* Starts zeroed, and must be freed even on failure. */
typedef struct {
    Position *positions; /* in order of time and then of object */
    size_t count;
    Strings names; /* those of objects 1, 2, ...; none if the files' ids are numbers, which are kept */
    int32_t objects[ORBIT_CLASSES];
    Strings conventions;       /* of the files, each once: "km and GPS time" */
    int without_ids;           /* the files that are one object each */
    int64_t missing, repeated; /* the records that were left out */
    int64_t leaping;           /* positions inside a leap second, which were moved to just before it */
    int64_t overlapping;       /* positions for an object and a time that another file has too */
    double widest_overlap;     /* the greatest distance between such, in metres */
} Ephemeris;

/* The readings, of which there is at least one, are in metres and UTC. They are left in another order. */
bool assay_tracks_gather(Ephemeris *ephemeris, Readings *readings, Error *error);
