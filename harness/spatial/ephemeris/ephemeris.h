/* Real orbits from files of any mix of formats, as positions in metres and UTC, with their objects numbered
 * and classed. */
#pragma once

#include "common/options.h"
#include "harness/spatial/ephemeris/catalogue.h"
#include "harness/spatial/ephemeris/tracks.h"

/* What the user says about the files. It must not contradict what a file says. */
typedef struct {
    ColumnNames columns;
    Units units;
    TimeScale scale;
    Grid grid; /* for element sets; a step of 0 is none */
} EphemerisHints;

/* Starts zeroed, but for the days of --eop, and must be freed even on failure. */
typedef struct {
    Earth earth;
    Tracks tracks;
    Catalogue catalogue;

    Strings conventions; /* of the files, each once: "km and GPS time" */
    Strings parts;       /* as in Readings */
    Omissions omissions;
    size_t outdone; /* element sets of objects whose positions a file gives */
} Ephemeris;

bool assay_ephemeris_load(Ephemeris *ephemeris, const TextList *paths, const EphemerisHints *hints,
                          Error *error);
/* The same for the unzipped bytes of one file. */
bool assay_ephemeris_parse(Ephemeris *ephemeris, const char *path, const Buffer *bytes,
                           const EphemerisHints *hints, Error *error);
/* Visits every position, in order of time and then of object. `lapses` is as for the catalogue. */
bool assay_ephemeris_walk(Ephemeris *ephemeris, Lapse *lapses, PositionVisitor visit, void *context);
void assay_ephemeris_free(Ephemeris *ephemeris);
