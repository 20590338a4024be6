/* A hash join that holds side 1 in memory, and pairs it with side 0 a segment at a time. */
#pragma once

#include "executor/run.h"

/* Rows in order of their key's group: those of group g are rows[starts[g]] up to rows[starts[g + 1]]. */
typedef struct EcefPartition {
    uint32 *rows;
    uint32 *starts;
} EcefPartition;

typedef struct EcefJoin {
    EcefGroups *keys;
    uint32 rows; /* of side 1 that pass its filters; the run's columns for that side hold just these */
    EcefPartition held;
    size_t bytes;

    /* Private. */
    EcefMachine *machines[ECEF_SIDES];
    EcefBuilder builders[ECEF_MAX_INPUTS];
    uint32 *held_groups;
    MemoryContext scratch;
    uint64 names; /* of row lists, given out so far */
    int pending_count;
    uint32 pending[ECEF_SIDES][ECEF_LANES];
} EcefJoin;

/* Reads side 1 and sets run->join. */
void ecef_join_build(EcefRun *run);

/* Aggregates the pairs of the current segment of side 0. */
void ecef_join_probe(EcefRun *run, uint32 rows);

/* The same for one deferred row of it. */
void ecef_join_probe_row(EcefRun *run, uint32 row);
