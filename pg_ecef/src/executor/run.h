/* One execution of a query: it reads every row into groups or a selection, which the node then returns. */
#pragma once

#include "executor/constants.h"
#include "executor/groups.h"
#include "storage/scan.h"

/* What EXPLAIN ANALYZE reports, summed over all runs of a node. Times are in milliseconds. */
typedef struct EcefStatistics {
    int64 rows, pairs, deferred_rows;
    int64 batches, device_batches;
    int64 cache_hits, cache_misses;
    double read_time, kernel_time, transfer_time;
    int64 peak_device_bytes;
    bool device_is_gpu;
    char device[128];
    char fallback_reason[256]; /* why the device was left, or why the run gave up */
    bool gave_up;
} EcefStatistics;

typedef struct EcefRun {
    const EcefQuery *query; /* bound */
    EcefConstants *constants;
    Snapshot snapshot;
    EcefStatistics *statistics;

    EcefCode code;
    EcefDictionary *dictionary;
    EcefPins *pins;
    EcefColumn columns[ECEF_MAX_INPUTS];
    EcefMachine *machine; /* of the main program */
    EcefGroups *groups;
    struct EcefSelection *selection;
    struct EcefRowwise *rowwise;
    struct EcefJoin *join;
    struct EcefOffload *offload;

    int64 lanes_run, lanes_deferred;
    const char *problem; /* once set, the run winds down and PostgreSQL's plan takes its place */
} EcefRun;

/* Allocates in the current memory context, whose reset also releases what the run holds of shared memory. */
EcefRun *ecef_run(EcefConstants *constants, Snapshot snapshot, EcefStatistics *statistics);

/* Calls `process` for each segment of one side. */
void ecef_run_scan(EcefRun *run, int side, void (*process)(EcefRun *run, uint32 rows));

/* Takes the current segment of side 0 through the join, if any, and the main program. */
void ecef_run_on_cpu(EcefRun *run, uint32 rows);

/* Runs one of the run's machines, and gives up if most rows turn out to be deferred. */
void ecef_run_machine(EcefRun *run, EcefMachine *machine, const EcefBatch *batch);

/* Takes a batch through the main program into its groups or the selection. */
void ecef_run_batch(EcefRun *run, const EcefBatch *batch);

/* Gives up if the groups and `other_bytes` pass pg_ecef.work_mem. */
void ecef_run_check_memory(EcefRun *run, size_t other_bytes);

/* Merges groups that differ only in the sign of a zero, or in the keys that count(DISTINCT) added. */
void ecef_results_prepare(EcefRun *run);

/* Fills one row of the node's output. Values may point into the run's memory. */
void ecef_results_row(const EcefRun *run, uint32 group, Datum *values, bool *nulls);
