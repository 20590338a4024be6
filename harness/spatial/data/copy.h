/* Loads a data set's positions with binary COPY. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/server/db.h"

/* Into the session's `positions(time, object_id, orbit, geom)`. */
bool assay_copy_dataset(PGconn *db, const Dataset *dataset, Error *error);
/* The same for a few, in a transaction of their own and with no progress shown. */
bool assay_copy_positions(PGconn *db, const Position *positions, size_t count, Error *error);
