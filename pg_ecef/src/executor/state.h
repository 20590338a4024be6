/* What the parts of a plan node share. */
#pragma once

#include "executor/node.h"

#include "commands/explain.h"

#include "executor/run.h"
#include "executor/sorting.h"

typedef struct EcefNode {
    CustomScanState base;
    const EcefQuery *query;
    EcefRole role;
    int flags;
    MemoryContext constant_memory, run_memory;
    EcefStatistics statistics;
    PlanState *stock; /* once the node has handed back */

    EcefContext context;
    EcefRun *run;
    EcefStatistics statistics_before;
    double start_time, work_time; /* of the run: on its held sides, and since */
    uint32 lasting_texts;         /* those of its constants and held sides */
    size_t lasting_bytes;
    int64 blocks, selected_rows; /* of a selection, so far */
    bool has_groups;
    uint32 next_group;
    EcefSorting *sorting;

    int wanted_workers;
    PlanState *gather;
    bool is_gathering;
    struct EcefNode *leader; /* of a helper in the same process */
    struct EcefShare *share;
} EcefNode;

static inline CustomScan *ecef_node_plan(const EcefNode *node)
{
    return (CustomScan *)node->base.ss.ps.plan;
}

static inline List *ecef_node_private(const EcefNode *node, int item)
{
    return list_nth(ecef_node_plan(node)->custom_private, item);
}

/* drive.c */

/* Creates the run, unless there is one. */
void ecef_drive_open(EcefNode *node);

/* Starts the plans that are sources. */
void ecef_drive_open_plans(EcefNode *node);

/* Until the run ends, has a block to return, or wants workers. */
void ecef_drive_work(EcefNode *node);

/* With the selection empty: drops the texts of earlier rows, if they take much room. */
void ecef_drive_forget_texts(EcefNode *node);
void ecef_drive_close(EcefNode *node);

/* output.c */

/* The next row, or NULL at the end or if node->run has a problem. Its values are in the per-tuple memory. */
TupleTableSlot *ecef_output_next(EcefNode *node);

/* Returns whether the result is at hand whole, and will be returned again. */
bool ecef_output_rewind(EcefNode *node);

/* workers.c */

/* How many are worth starting for the segments that are left, going by the time of the others. */
int ecef_workers_wanted(const EcefNode *node);
void ecef_workers_start(EcefNode *node);

/* What the workers or the node itself have next, or NULL once all workers have ended. */
TupleTableSlot *ecef_workers_next(EcefNode *node);
void ecef_workers_stop(EcefNode *node);

/* A process tells the leader its statistics and its problem. */
void ecef_workers_report(EcefNode *node);

Size ecef_share_estimate(CustomScanState *state, ParallelContext *parallel);
void ecef_share_create(CustomScanState *state, ParallelContext *parallel, void *memory);
void ecef_share_attach(CustomScanState *state, shm_toc *contents, void *memory);
void ecef_share_detach(CustomScanState *state);

/* exchange.c */

/* Some groups from *next on, as one value for another process; or NULL if there are none. */
bytea *ecef_exchange_pack(const EcefRun *run, uint32 *next);
void ecef_exchange_merge(EcefRun *run, const bytea *packed);

/* explain.c */

void ecef_explain(CustomScanState *state, List *ancestors, ExplainState *explain);
