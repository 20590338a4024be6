/* The run's own table of positions: created, loaded, compressed and indexed. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/data/schema.h"

/* Puts an empty table in the schema, in place of the previous one. Without TimescaleDB it is a plain one. */
bool assay_hypertable_create(const Dataset *dataset, const Schema *schema, Error *error);

/* Fills it, and leaves it vacuumed and analysed. `gist` indexes the points, in place of compressing them. */
bool assay_hypertable_load(Dataset *dataset, const Schema *schema, bool gist, Error *error);

/* In milliseconds. */
int64_t assay_hypertable_chunk_span(const Dataset *dataset);
bool assay_hypertable_set_chunk_span(PGconn *db, int64_t millis, Error *error);
