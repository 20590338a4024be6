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

/* False unless each of time, x, y and z has one column, and the id one at most. `found` is set in any case.
 */
bool assay_headings_read(Headings *headings, const Strings *cells, const ColumnNames *given, Error *error);

/* True if the row only gives the units of the headings above it, as in ",,km,km,km". It then sets them. */
bool assay_headings_read_units(Headings *headings, const Strings *cells);

/* Whether the heading names that role, as "X (km)" does x. */
bool assay_headings_names(const char *heading, Role role);

/* Takes the units that the heading of a position or an axis states. They must agree with any in `units`. */
bool assay_headings_read_axis(const char *heading, Units *units, Error *error);

/* Refuses a heading such as "x_eci". */
bool assay_headings_check_frame(const char *heading, Error *error);

/* True for the name of a frame that does not turn with the Earth. */
bool assay_headings_is_inertial(const char *word);
