/* Real positions from an SP3 or CSV file, in metres and UTC, with their objects numbered and classed. */
#pragma once

#include "harness/spatial/data/columns.h"
#include "harness/spatial/data/fleet.h"
#include "harness/spatial/ephemeris/readings.h"

/* What the user says about the file. It must not contradict what the file says. */
typedef struct {
    ColumnNames columns;
    Units units;
    TimeScale scale;
} EphemerisHints;

/* Starts zeroed, and must be freed even on failure. */
typedef struct {
    Position *positions; /* in order of time and then of object */
    size_t count;
    Strings names; /* those of objects 1, 2, ...; none if the file's ids are numbers, which are kept */
    int32_t objects[ORBIT_CLASSES];
    int64_t missing, repeated; /* the records that were left out */
    Units units;               /* of the file */
    TimeScale scale;
} Ephemeris;

bool assay_ephemeris_load(Ephemeris *ephemeris, const char *path, const EphemerisHints *hints, Error *error);

/* The same for a file's unzipped bytes. */
bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error);

void assay_ephemeris_free(Ephemeris *ephemeris);
