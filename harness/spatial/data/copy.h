/* Loads a data set's positions with binary COPY. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/server/db.h"

/* Into the session's `positions(time, object_id, orbit, geom)`. */
bool assay_copy_dataset(PGconn *db, const Dataset *dataset, Error *error);
