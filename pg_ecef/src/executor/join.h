/* A hash join that holds side 1 in memory, and pairs it with side 0 a segment at a time. */
#pragma once

#include "executor/run.h"

/* Rows in order of their key's group: those of group g are rows[starts[g]] up to rows[starts[g + 1]]. */
typedef struct EcefPartition {
    uint32 *rows;
    uint32 *starts;
} EcefPartition;

/* What a join that is not an inner one has found out about a streamed row. */
typedef enum EcefRowMark {
    ECEF_ROW_FILTERED,
    ECEF_ROW_ALONE,
    ECEF_ROW_PAIRED
} EcefRowMark;

/* Where the rows of a segment belong. */
typedef struct EcefPlaces {
    uint32 *groups;   /* 0 if a row fails its side's filters or has no partner */
    int64 *bounds[2]; /* of its band, as far as the query has them */
    uint8 *marks;     /* EcefRowMark; or NULL */
} EcefPlaces;

/* Rows of each side that all pair up, and how far that has come. */
typedef struct EcefMatch {
    const uint32 *rows[ECEF_SIDES];
    uint32 count[ECEF_SIDES];
    int wide;           /* the side that fills the lanes */
    uint32 start, turn; /* in the wide side's rows and in the other's */
    EcefRows lanes;
} EcefMatch;

typedef struct EcefJoin {
    EcefGroups *keys;
    struct EcefSource *source; /* of side 1 */
    struct EcefParts *parts;   /* NULL if all of it is held at once */
    MemoryContext held_memory;
    uint32 rows; /* of side 1 that pass its filters; the run's columns for that side hold just these */
    EcefPartition held;
    int64 *lows;   /* for each of held.rows, the first bound of its band. They rise within a group */
    uint64 widest; /* of those bands */
    bool is_by_x;  /* each key's rows are in order of the x of code.distance */
    struct EcefCensus *census;
    uint32 *neighbours; /* for each of held.rows; where there is none, a row of NULLs */
    size_t bytes;

    EcefMachine *machines[ECEF_SIDES];
    MemoryContext scratch; /* for one segment */

    /* The pairing of the current segment. */
    EcefPlaces places;
    const uint32 *waiting, *waiting_end; /* streamed rows, in an order that brings equal keys together */
    const uint32 *sorted_starts;         /* of each group among them, if they were sorted */
    EcefMatch match;
    uint64 names; /* of row lists, given out so far */
    int pending_count;
    uint32 pending[ECEF_SIDES][ECEF_LANES];
} EcefJoin;

/* Reads side 1 and sets run->join. */
void ecef_join_build(EcefRun *run);
/* If side 1 is held in parts and one is left, puts that in the place of the last. */
bool ecef_join_hold_next_part(EcefRun *run);

/* The distance within which the current segment's ordinary points have their partners, or infinity. */
double ecef_join_reach(const EcefRun *run);
/* The most held rows that one streamed row can be paired with. */
uint32 ecef_join_most_partners(const EcefRun *run);
/* For the current segment of a side, in the join's scratch memory. Side 1's keys are added to the table. */
EcefPlaces ecef_join_locate(EcefRun *run, int side, uint32 rows);

/* A counting sort, which keeps each group's rows in order. */
EcefPartition ecef_join_partition(const uint32 *groups, uint32 rows, uint32 group_count,
                                  MemoryContext memory);

/* Takes the pairs of the current segment of side 0 through the main program, about a batch at each step. */
void ecef_pairs_begin(EcefRun *run);
bool ecef_pairs_step(EcefRun *run);

/* All those of one row that the device has deferred. */
void ecef_pairs_of_row(EcefRun *run, uint32 row);
