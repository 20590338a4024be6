/* Loads a fleet's positions with binary COPY. */
#pragma once

#include "harness/spatial/data/fleet.h"
#include "harness/spatial/server/db.h"

/* Into the session's `positions(time, object_id, orbit, geom)`. */
bool assay_copy_fleet(PGconn *db, const Fleet *fleet, Error *error);
