/* One execution of a query: it takes rows, a segment at a time, into groups or a selection. */
#pragma once

#include "executor/constants.h"
#include "executor/groups.h"
#include "storage/scan.h"

#define ECEF_OUT_OF_WORK_MEM "the groups or the held side of the join exceed pg_ecef.work_mem"

/* What EXPLAIN ANALYZE reports, summed over all runs of a node and its workers. Times are in milliseconds. */
typedef struct EcefStatistics {
    int64 rows, skipped_rows, pairs, deferred_rows;
    int64 counted_pairs, measured_pairs, threads; /* of tiles */
    int64 batches, device_batches;
    int64 parts; /* of held sides that did not fit at once */
    int64 cache_hits, cache_misses;
    double read_time, kernel_time, transfer_time;
    int64 peak_device_bytes;
    bool device_is_gpu;
    char device[128];
    char fallback_reason[256]; /* why the device was left, or why the run gave up */
    bool gave_up;
} EcefStatistics;

/* One of PostgreSQL's plans, as a source of rows. */
typedef struct EcefPlanInput {
    PlanState *state;
    List *columns; /* for each that it returns, its number in the relation */
    bool is_used;
} EcefPlanInput;

/* What a run shares with those that feed it. */
typedef struct EcefContext {
    EcefConstants *constants;
    Snapshot snapshot;
    EcefStatistics *statistics;
    EcefDictionary *dictionary;
    List *plans;            /* EcefPlanInput */
    EcefSegments *segments; /* of the streamed table, if another process has surveyed it */
    bool stays_alone;       /* workers could not share what is left */
    bool committed;         /* rows have been returned, so PostgreSQL's plan can no longer take over */
} EcefContext;

typedef struct EcefRun {
    const EcefQuery *query; /* bound */
    EcefContext *context;
    EcefStatistics *statistics; /* these two are the context's */
    EcefDictionary *dictionary;

    EcefCode code;
    EcefPins *pins;
    EcefColumn columns[ECEF_MAX_INPUTS];
    EcefMemos *memos;
    EcefMachine *machine; /* of the main program */
    EcefGroups *groups;
    struct EcefRun *feeder;
    struct EcefSource *stream;
    struct EcefKeepers *keepers;
    struct EcefSelection *selection;
    struct EcefRowwise *rowwise;
    struct EcefJoin *join;
    struct EcefOffload *offload;
    bool tiles_stay_on_cpu;

    uint32 rows, next_row; /* of the current segment */
    bool in_segment, ended;
    int64 lanes_run, lanes_deferred;
    const char *problem; /* once set, the run winds down and PostgreSQL's plan takes its place */
} EcefRun;

/* Allocates in the current memory context, whose reset also releases what the run holds of shared memory. */
EcefRun *ecef_run_create(EcefContext *context, const EcefQuery *query);

/* Reads the held sides. */
void ecef_run_start(EcefRun *run);

/* Works until a segment ends or the selection is full. Returns false if nothing was left, or for a problem.
 */
bool ecef_run_advance(EcefRun *run);

/* Whether neither it nor a feeder is in the middle of a segment. */
bool ecef_run_is_between_segments(const EcefRun *run);

/* The scan of the streamed table, or NULL if the rows come from elsewhere. */
EcefScan *ecef_run_scan(const EcefRun *run);

/* Sets the problem, unless it is too late for that and the run must make do. */
void ecef_run_give_up(EcefRun *run, const char *reason);

/* Notes in the statistics that it has given up, and why. */
void ecef_run_report_problem(const EcefRun *run);
/* Gives up if most of the rows so far were deferred, and at least this many. */
void ecef_run_check_deferrals(EcefRun *run, int64 tolerated);

/* Gives up if the groups, the held side and `other_bytes` pass pg_ecef.work_mem. */
void ecef_run_check_memory(EcefRun *run, size_t other_bytes);

/* Takes all of the current segment through the join, if any, and the main program. */
void ecef_run_on_cpu(EcefRun *run, uint32 rows);

void ecef_run_machine(EcefRun *run, EcefMachine *machine, const EcefBatch *batch);

/* Takes a batch through the main program into its groups or the selection. */
void ecef_run_batch(EcefRun *run, const EcefBatch *batch);

/* Merges groups that differ only in the sign of a zero, or in the keys that count(DISTINCT) added. */
void ecef_results_prepare(EcefRun *run);

/* Fills one row of the node's output. Values may point into the run's memory. */
void ecef_results_row(const EcefRun *run, uint32 group, Datum *values, bool *nulls);
