/* The table of positions that a run measures: created, loaded, compressed and indexed. */
#pragma once

#include "harness/spatial/data/fleet.h"
#include "harness/spatial/data/schema.h"

typedef struct {
    Fleet fleet;
    bool gist; /* an uncompressed table with a GiST index on the points */

    /* Known once it is loaded: */
    int chunks;               /* 0 for a plain table, on a server without TimescaleDB */
    bool compressed;          /* every chunk is */
    double compression_ratio; /* of the rows' bytes; NaN unless compressed */
} Dataset;

/* Puts an empty table in the schema, in place of the previous one. */
bool assay_dataset_create(const Dataset *dataset, const Schema *schema, Error *error);

/* Fills that table, and leaves it vacuumed and analysed. */
bool assay_dataset_load(Dataset *dataset, const Schema *schema, Error *error);
