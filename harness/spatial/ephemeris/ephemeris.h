/* Real positions from SP3 and CSV files, in metres and UTC, with their objects numbered and classed. */
#pragma once

#include "common/options.h"
#include "harness/spatial/data/columns.h"
#include "harness/spatial/ephemeris/tracks.h"

/* What the user says about the files. It must not contradict what a file says. */
typedef struct {
    ColumnNames columns;
    Units units;
    TimeScale scale;
} EphemerisHints;

bool assay_ephemeris_load(Ephemeris *ephemeris, const TextList *paths, const EphemerisHints *hints,
                          Error *error);

/* The same for the unzipped bytes of one file. */
bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error);

void assay_ephemeris_free(Ephemeris *ephemeris);
