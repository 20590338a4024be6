/* The tables that queries join to the positions, or read in their place. A script makes each from them. */
#pragma once

#include "harness/spatial/server/db.h"

/* A set of them has a bit for each. */
typedef unsigned Companions;

bool assay_companions_add(Companions *set, const char *name, Error *error);

/* In the first schema of the search path, which has none of them yet. */
bool assay_companions_create(Companions set, PGconn *db, Error *error);
bool assay_companions_drop(PGconn *db, const char *schema, Error *error);
