/* What the readers find, in the files' order: element sets, and positions, at first in their units, frames
 * and time scales. */
#pragma once

#include "harness/core/memory.h"
#include "harness/spatial/data/columns.h"
#include "harness/spatial/ephemeris/element_sets.h"
#include "harness/spatial/ephemeris/frames.h"
#include "harness/spatial/ephemeris/units.h"

typedef struct {
    Clock clock;
    double xyz[3];
    size_t name; /* the object's, as an offset into `names` */
    int part, line;
} Reading;

/* Counts of what the files lack, and of what is left out of them. */
typedef struct {
    int ids;           /* files without any, which are one object */
    int64_t positions; /* records without one */
    int64_t repeats, padding;
    int endings, ending_part, ending_line; /* segments that stop early, and where the first does */
} Omissions;

/* Starts zeroed. A part is a file, one of the SP3 files that were joined into it, or a segment of an OEM. */
typedef struct {
    Reading *items;
    size_t count, capacity;
    ElementSet *sets;
    size_t set_count, set_capacity;
    Buffer names;
    Strings parts; /* the path of each */
    Omissions omissions;

    /* For a CSV file: */
    const ColumnNames *columns;
    const char *object; /* the name of its one object, if it has no ids */

    /* Of the last part: */
    Units units;
    TimeScale scale;
    Frame frame;
    int line; /* where the reader is, and where it failed; 0 for the file as a whole */
} Readings;

/* Adds to the last part. A position with a NaN, or of three zeros, only counts as missing. */
void assay_readings_add(Readings *readings, Clock clock, const char *name, const double xyz[3]);
bool assay_readings_add_set(Readings *readings, ElementSet set, Error *error);
void assay_readings_free(Readings *readings);
