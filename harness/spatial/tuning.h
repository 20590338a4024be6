/* Finds the settings under which stock PostgreSQL runs a statement fastest. */
#pragma once

#include "harness/spatial/session.h"

/* Leaves the session warm and with those settings, and `best` with their plan. */
bool assay_tuning_choose(PGconn *db, const Statement *statement, Plan *best, Error *error);
