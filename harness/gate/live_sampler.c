/* Repeats a live run for the gate: one run gives only one p99. */
#include "harness/gate/sampler.h"

#include <math.h>

#define LIVE_RUNS 3

static const MetricId percentiles[] = {METRIC_P50, METRIC_P95, METRIC_P99};
#define P99 2

int64_t assay_sampler_live_rate(const Gate *gate, const Result *result)
{
    json_object *live = assay_json_object(assay_gate_target(gate, result), "live");
    double rate = assay_json_number(live, "rate");
    bool usable = assay_gate_guards(gate, result) && assay_json_flag(live, "sustained");
    return usable && rate >= 1 && rate < 1e15 ? (int64_t)rate : 0;
}

/* A run that fell behind has no percentiles. It counts as slower than any that has. */
static void add_live_run(LiveSampler *sampler, Result *result)
{

    json_object *live = assay_json_child(result->fields, "live");
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        double figure = assay_metric_get(result->fields, percentiles[i]);
        assay_samples_add(&sampler->percentiles[i], isnan(figure) ? INFINITY : figure);
        assay_metric_set(result->fields, percentiles[i], assay_samples_median(&sampler->percentiles[i]));
    }
    json_object_object_add(live, "p99_samples_ms", assay_samples_to_json(&sampler->percentiles[P99]));
    bool sustained = !isnan(assay_metric_get(result->fields, METRIC_P50));
    if (sustained != assay_json_flag(live, "sustained") && sampler->percentiles[0].count > 1) {
        assay_json_set_bool(live, "sustained", sustained);
        assay_json_set_text(live, "note", sustained ? NULL : "not sustained");
    }
}

bool assay_sampler_wants_live(LiveSampler *sampler, const Gate *gate, Result *result)
{
    if (!assay_gate_guards(gate, result))
        return false;
    add_live_run(sampler, result);
    const Samples *p99 = &sampler->percentiles[P99];
    if (p99->count >= LIVE_RUNS)
        return false;
    if (gate->settings->creates)
        return isfinite(p99->values[0]);
    double baseline = assay_metric_get(assay_gate_target(gate, result), METRIC_P99);
    return !isnan(baseline) && (p99->count > 1 || assay_gate_suspects(gate, p99, baseline));
}

void assay_sampler_free_live(LiveSampler *sampler)
{
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        assay_samples_free(&sampler->percentiles[i]);
}
