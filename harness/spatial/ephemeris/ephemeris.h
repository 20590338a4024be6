/* Real positions from SP3 and CSV files, in metres and UTC, with their objects numbered and classed. */
#pragma once

#include "common/options.h"
#include "harness/spatial/data/columns.h"
#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/readings.h"

/* What the user says about the files. It must not contradict what a file says. */
typedef struct {
    ColumnNames columns;
    Units units;
    TimeScale scale;
} EphemerisHints;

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

bool assay_ephemeris_load(Ephemeris *ephemeris, const TextList *paths, const EphemerisHints *hints,
                          Error *error);

/* The same for the unzipped bytes of one file. */
bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error);

void assay_ephemeris_free(Ephemeris *ephemeris);
