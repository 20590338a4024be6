/* Where a run's rows come from: generated orbits, ephemeris files, or a table of the user's. */
#pragma once

#include "harness/spatial/data/user_table.h"
#include "harness/spatial/settings.h"

/* Starts zeroed, and must be closed even on failure. */
typedef struct {
    Dataset *datasets;
    size_t count;
    EphemerisHints hints; /* its columns and units serve the table too */
    Ephemeris ephemeris;
    Survey survey;
    UserTable table; /* zeroed unless there is one */
} Source;

/* Describes the data sets. That of a user's table stays empty until assay_source_reach_table. */
bool assay_source_open(Source *source, const SpatialSettings *settings, Error *error);
bool assay_source_reach_table(Source *source, const SpatialSettings *settings, Visit *visit,
                              bool needs_satellites, Error *error);
void assay_source_close(Source *source);

int64_t assay_source_most_rows(const Source *source);

/* Adds to the run's recorded settings what makes these rows what they are. */
void assay_source_record(const Source *source, const SpatialSettings *settings, json_object *recorded);
