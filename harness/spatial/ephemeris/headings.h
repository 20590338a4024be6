/* What a CSV file's headings say: which column is which, in what units, and on what time scale. */
#pragma once

#include "harness/spatial/data/columns.h"
#include "harness/spatial/ephemeris/readings.h"

typedef struct {
    int columns[ROLES]; /* -1 for a role that has none */
    int date_column;    /* for a file that keeps the date apart from the time of day, or -1 */
    int found;          /* how many of time, id, x, y and z have a column */
    Units units;
    TimeScale scale;
} Headings;

/* False unless each of time, id, x, y and z has one column. `found` is set in any case. */
bool assay_headings_read(Headings *headings, const Strings *cells, const ColumnNames *given, Error *error);

/* True if the row only gives the units of the headings above it, as in ",,km,km,km". It then sets them. */
bool assay_headings_read_units(Headings *headings, const Strings *cells);

/* True for the name of a frame that does not turn with the Earth. */
bool assay_headings_is_inertial(const char *word);
