/* One `assay nexmark run`, and the steps that take each query through it. */
#pragma once

#include "harness/compare/answer.h"
#include "harness/core/process.h"
#include "harness/core/results.h"
#include "harness/core/workdir.h"
#include "harness/gate/gate.h"
#include "harness/nexmark/engines/engine.h"

#define MAX_ENGINES 8

/* The engine whose answers the others are held to. */
#define REFERENCE_ENGINE (&assay_flink_engine)

typedef struct {
    const NexmarkSettings *settings;
    Catalog catalog;
    WorkDir work;
    Process *broker; /* the private one, if any */
    Cluster cluster;
    Input input;
    Engine *engines[MAX_ENGINES];
    size_t engine_count;
    Results results;
    Gate gate;
    bool has_file_sink; /* for every engine's timed jobs */
    bool jvm_is_warm;
    double read_rates[1 << STREAM_COUNT]; /* the limit, for each set of streams that has been tried */
} Bench;

/* One query on one engine. */
typedef struct {
    Engine *engine;
    Result *result;
    Measurement verified;
    double started_ms, ended_ms; /* by the wall clock, around the verified job */
    Answer *answer;              /* of that job, while it is being checked */
} Entry;

/* One query on every engine that can run it. */
typedef struct {
    Bench *bench;
    const Query *query;
    const Input *input;
    Entry entries[MAX_ENGINES];
    size_t count;
} Heat;

/* Each step gives false for an error that ends the run. An engine's own fault goes into its result instead.
 */
bool assay_heat_run(Bench *bench, const Query *query, Error *error);
bool assay_heat_verify(Heat *heat, Error *error);
bool assay_heat_time(Heat *heat, Error *error);
bool assay_heat_measure_limit(Heat *heat, Error *error);
bool assay_heat_profile(Heat *heat, Error *error);
bool assay_heat_measure_checkpoints(Heat *heat, Error *error);
bool assay_heat_measure_latency(Heat *heat, Error *error);

/* The same heat, without the engines that decline the job. */
Heat assay_heat_for(const Heat *heat, const Job *job);

/* Judges the entries' answers against those in the folder `expected`, if not NULL, or else against each
 * other. */
bool assay_heat_judge(Heat *heat, const char *expected, Error *error);

/* Runs a job for an entry that has not failed. If the engine breaks, the entry fails. */
bool assay_entry_run(Entry *entry, const Job *job, const char *activity, Measurement *measurement,
                     Error *error);

/* The same for a timed job, which also fails the entry unless it computes the verified answer. */
bool assay_entry_time(Entry *entry, const Job *job, const char *activity, Measurement *measurement,
                      Error *error);

/* What assay_entry_run does when the engine breaks, for a caller that drives the engine itself. */
bool assay_entry_blame(Entry *entry, const Job *job, Error *fault, Error *error);
bool assay_entry_failed(const Entry *entry);

/* Whether every run of the query must give the verified answer. */
bool assay_entry_repeats(const Entry *entry, const Query *query);

void assay_bench_print(const Bench *bench, FILE *out);
