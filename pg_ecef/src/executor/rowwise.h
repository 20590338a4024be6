/* Takes deferred rows through PostgreSQL's own evaluator, which gives PostGIS's answers and notices. */
#pragma once

#include "executor/run.h"

/* Whether a row of one side of a join passes that side's filters and has a key, which it then sets. */
bool ecef_rowwise_join_key(EcefRun *run, int side, uint32 row, int64 *key);

/* Filters a row, or a pair of them in a join, and adds it to its group or to the selection. */
void ecef_rowwise_take(EcefRun *run, const uint32 *rows);
