/* Measures what checkpoints cost, by draining the same input with and without them, in pairs. */
#include "harness/core/progress.h"
#include "harness/nexmark/measure/measure.h"

#include <math.h>

#define MIN_CHECKPOINTS 5
#define AIM_CHECKPOINTS 8
#define MIN_INTERVAL_MS 10 /* the shortest that Flink takes */
#define MIN_PAIRS 5        /* fewer give too wide an interval to say anything */

typedef struct {
    Samples overheads, lost_ms; /* of each pair: the share of throughput, and the time for one checkpoint */
    double count, bytes, duration_ms; /* summed over the pairs */
} Pairs;

/* False if a drain completes too few checkpoints. The order changes from pair to pair, so that drift cancels.
 */
static bool add_pair(Entry *entry, int64_t interval_ms, Pairs *pairs)
{
    Measurement drains[2];
    for (size_t turn = 0; turn < 2; turn++) {
        bool checkpoints = (turn + pairs->overheads.count) % 2 == 0;
        Job job = {
            .kind = JOB_TIMED, assay_query_of(entry->trial), .checkpoint_ms = checkpoints ? interval_ms : 0};
        if (!assay_entry_run(entry, job, checkpoints ? "with checkpoints" : "without checkpoints",
                             &drains[checkpoints]) ||
            (checkpoints && !(drains[true].checkpoints >= MIN_CHECKPOINTS)))
            return false;
    }
    double with_ms = drains[true].sample.elapsed_ms, without_ms = drains[false].sample.elapsed_ms;
    assay_samples_add(&pairs->overheads, 1 - without_ms / with_ms);
    assay_samples_add(&pairs->lost_ms, (with_ms - without_ms) / drains[true].checkpoints);
    pairs->count += drains[true].checkpoints;
    pairs->bytes += drains[true].checkpoint_bytes;
    pairs->duration_ms += drains[true].checkpoint_ms;
    return true;
}

/* The scaled figures are the time lost to one checkpoint, if it came once in the interval that was asked for.
 */
static void record(const Pairs *pairs, double interval_ms, double asked_ms, json_object *fields)
{
    Range overhead = assay_samples_mean_range(&pairs->overheads),
          lost_ms = assay_samples_mean_range(&pairs->lost_ms);
    assay_metric_set(fields, METRIC_CHECKPOINT_OVERHEAD, assay_samples_mean(&pairs->overheads));
    json_object *facts = assay_json_child(fields, "checkpoints");
    assay_json_set_bool(facts, "measurable", overhead.low > 0);
    assay_json_set_number(facts, "overhead_low", overhead.low);
    assay_json_set_number(facts, "overhead_high", overhead.high);
    assay_json_set_number(facts, "pairs", (double)pairs->overheads.count);
    assay_json_set_number(facts, "interval_ms", interval_ms);
    assay_json_set_number(facts, "count", pairs->count / (double)pairs->overheads.count);
    assay_json_set_number(facts, "bytes", round(pairs->bytes / pairs->count));
    assay_json_set_number(facts, "duration_ms", pairs->duration_ms / pairs->count);
    assay_json_set_number(facts, "scaled_interval_ms", asked_ms);
    assay_json_set_number(facts, "scaled_overhead", assay_samples_mean(&pairs->lost_ms) / asked_ms);
    assay_json_set_number(facts, "scaled_low", lost_ms.low / asked_ms);
    assay_json_set_number(facts, "scaled_high", lost_ms.high / asked_ms);
}

static bool measure_at(Entry *entry, int64_t interval_ms, int64_t asked_ms)
{
    size_t wanted = (size_t)fmax((double)entry->trial->run->settings->runs, MIN_PAIRS);
    Pairs pairs = {0};
    while (pairs.overheads.count < wanted && add_pair(entry, interval_ms, &pairs))
        continue;
    bool complete = pairs.overheads.count == wanted;
    if (complete)
        record(&pairs, (double)interval_ms, (double)asked_ms, entry->result->fields);
    assay_samples_free(&pairs.overheads);
    assay_samples_free(&pairs.lost_ms);
    return complete;
}

void assay_measure_checkpoints(Trial *trial)
{
    const NexmarkSettings *settings = ((Bench *)trial->run)->input.settings;
    if (!settings->checkpoint_ms || assay_settings_skips(settings, "checkpoints"))
        return;
    FOR_EACH_STANDING (trial) {
        double drain_ms = assay_samples_median(&entry->result->samples_ms);
        int64_t interval_ms =
            (int64_t)fmin((double)settings->checkpoint_ms, fmax(drain_ms / AIM_CHECKPOINTS, MIN_INTERVAL_MS));
        while (assay_engine_of(entry)->type->has_snapshots &&
               !measure_at(entry, interval_ms, settings->checkpoint_ms) && assay_entry_stands(entry)) {
            if (interval_ms == MIN_INTERVAL_MS) {
                assay_warn("%s on %s: fewer than %d checkpoints complete in one drain, so their cost is not "
                           "measured; raise --events",
                           trial->workload->name, entry->system->name, MIN_CHECKPOINTS);
                break;
            }
            interval_ms = (int64_t)fmax((double)interval_ms / 4, MIN_INTERVAL_MS);
        }
    }
}
