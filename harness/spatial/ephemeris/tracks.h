/* From the readings of all files to one table of positions. */
#pragma once

#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/readings.h"

/* Starts zeroed. */
typedef struct {
    Position *positions; /* in order of time and then of object */
    size_t count;
    Strings names; /* those of the objects from `first_id` on; none if the files' ids are numbers, which are
                      kept */
    int32_t first_id;

    int64_t leaping;       /* positions inside a leap second, which were moved to just before it */
    int64_t overlapping;   /* positions for an object and a time that another file has too */
    double widest_overlap; /* the greatest distance between such, in metres */
} Tracks;

/* The readings are Earth-fixed, in metres and UTC. They are left in another order. The caller sets
 * `first_id`. */
bool assay_tracks_gather(Tracks *tracks, Readings *readings, Error *error);
