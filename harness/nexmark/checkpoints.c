/* Measures what checkpoints cost, by draining the same input with and without them, in turn. */
#include "harness/core/progress.h"
#include "harness/nexmark/bench.h"

#include <math.h>

#define MIN_CHECKPOINTS 5
#define AIM_CHECKPOINTS 8
#define MIN_INTERVAL_MS 10 /* the shortest that Flink takes */

typedef struct {
    int64_t interval_ms;
    Samples plain_ms, checkpointed_ms;
    double count, bytes, duration_ms; /* summed over the samples */
} Trial;

static void clear(Trial *trial)
{
    assay_samples_free(&trial->plain_ms);
    assay_samples_free(&trial->checkpointed_ms);
    *trial = (Trial){.interval_ms = trial->interval_ms};
}

static bool run_checked(const Heat *heat, Entry *entry, int64_t interval_ms, Measurement *measurement,
                        Error *error)
{
    Job job = {.kind = JOB_TIMED, .query = heat->query, .input = heat->input, .checkpoint_ms = interval_ms};
    return assay_entry_time(entry, &job, interval_ms ? "with checkpoints" : "without checkpoints",
                            measurement, error);
}

/* Leaves the trial empty if any drain completes too few checkpoints. */
static bool run_trial(const Heat *heat, Entry *entry, Trial *trial, Error *error)
{
    for (int64_t round = 0; round < heat->bench->settings->suite.runs; round++) {
        Measurement with = {0}, without = {0};
        if (!run_checked(heat, entry, trial->interval_ms, &with, error))
            return false;
        if (!(with.checkpoints >= MIN_CHECKPOINTS)) {
            clear(trial);
            return true;
        }
        if (!run_checked(heat, entry, 0, &without, error))
            return false;
        assay_samples_add(&trial->checkpointed_ms, with.elapsed_ms);
        assay_samples_add(&trial->plain_ms, without.elapsed_ms);
        trial->count += with.checkpoints;
        trial->bytes += with.checkpoint_bytes;
        trial->duration_ms += with.checkpoint_ms;
    }
    return true;
}

static void record(const Trial *trial, int64_t asked_ms, Result *result)
{
    double with = assay_samples_median(&trial->checkpointed_ms),
           without = assay_samples_median(&trial->plain_ms);
    double count = trial->count / (double)trial->plain_ms.count;
    assay_json_set_number(result->fields, "checkpoint_overhead", 1 - without / with);
    json_object *facts = assay_json_child(result->fields, "checkpoints");
    assay_json_set_number(facts, "interval_ms", (double)trial->interval_ms);
    assay_json_set_number(facts, "count", count);
    assay_json_set_number(facts, "bytes", round(trial->bytes / trial->count));
    assay_json_set_number(facts, "duration_ms", trial->duration_ms / trial->count);
    /* The time lost to one checkpoint, if it came once in the interval that was asked for. */
    assay_json_set_number(facts, "scaled_interval_ms", (double)asked_ms);
    assay_json_set_number(facts, "scaled_overhead", (with - without) / count / (double)asked_ms);
}

static bool measure(const Heat *heat, Entry *entry, Error *error)
{
    int64_t asked_ms = heat->bench->settings->checkpoint_ms;
    double drain_ms = assay_samples_median(&entry->result->samples_ms);
    Trial trial = {.interval_ms =
                       (int64_t)fmin((double)asked_ms, fmax(drain_ms / AIM_CHECKPOINTS, MIN_INTERVAL_MS))};
    bool ok = true;
    while ((ok = run_trial(heat, entry, &trial, error)) && trial.count == 0 &&
           trial.interval_ms > MIN_INTERVAL_MS)
        trial.interval_ms = (int64_t)fmax((double)trial.interval_ms / 4, MIN_INTERVAL_MS);
    if (ok && !assay_entry_failed(entry)) {
        if (trial.count > 0)
            record(&trial, asked_ms, entry->result);
        else
            assay_warn(
                "%s on %s: fewer than %d checkpoints complete in one drain, so their cost is not measured; "
                "raise --events",
                heat->query->name, entry->result->system, MIN_CHECKPOINTS);
    }
    clear(&trial);
    return ok;
}

bool assay_heat_measure_checkpoints(Heat *heat, Error *error)
{
    Job job = {
        .kind = JOB_TIMED, .query = heat->query, .input = heat->input, .checkpoint_ms = MIN_INTERVAL_MS};
    for (Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++)
        if (!assay_entry_failed(entry) && !assay_engine_declines(entry->engine, &job) &&
            !measure(heat, entry, error))
            return false;
    return true;
}
