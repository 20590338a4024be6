/* Positions as their readers find them: in the files' order, and at first in their units and time scales. */
#pragma once

#include "harness/core/memory.h"
#include "harness/spatial/ephemeris/timescale.h"
#include "harness/spatial/ephemeris/units.h"

typedef struct {
    Clock clock;
    double xyz[3];
    size_t name; /* the object's, as an offset into `names` */
    int part, line;
} Reading;

/* Starts zeroed. A part is a file, or one of the SP3 files that were joined into it. */
typedef struct {
    Reading *items;
    size_t count, capacity;
    Buffer names;
    Strings parts;   /* the path of each */
    int without_ids; /* files that are one object */
    int64_t missing; /* records without a position */

    /* Of the last part: */
    Units units;
    TimeScale scale;
    int line; /* where the reader is, and where it failed; 0 for the file as a whole */
} Readings;

/* Adds to the last part. A position with a NaN, or of three zeros, only counts as missing. */
void assay_readings_add(Readings *readings, Clock clock, const char *name, const double xyz[3]);
void assay_readings_free(Readings *readings);
