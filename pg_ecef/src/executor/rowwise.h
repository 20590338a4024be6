/* Takes deferred rows through PostgreSQL's own evaluator, which gives PostGIS's answers and notices. */
#pragma once

#include "executor/run.h"

typedef struct EcefRowPlace {
    bool passes;  /* its side's filters */
    uint32 group; /* of its key; 0 if it has no partner */
    int64 bounds[2];
} EcefRowPlace;

/* For a row of one side of a join. Side 1's key is added to the table. */
EcefRowPlace ecef_rowwise_locate(EcefRun *run, int side, uint32 row);

/* Filters a row, or a pair of them in a join, and adds it to its group or to the selection. */
void ecef_rowwise_take(EcefRun *run, const uint32 *rows);
