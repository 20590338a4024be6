/*
 * Noise comes in bursts, so what counts is how long a query was watched, more than how often it ran. Sampling
 * goes in rounds, and no sample is ever thrown away: a verdict rests on the median of them all.
 */
#include "harness/gate/sampler.h"

#include "harness/core/clock.h"
#include "harness/core/progress.h"

#include <math.h>

#define BASELINE_ROUNDS 5 /* every later check inherits the baseline's error */
#define SUSPECT_ROUNDS 5
#define MAX_ROUND_SAMPLES 200
#define LIVE_RUNS 3

static const char *const percentiles[] = {"p50", "p95", "p99"};
#define P99 2

static json_object *entry_to_meet(const Gate *gate, const Result *result)
{
    return gate->settings->check_regression ? assay_gate_counterpart(gate, result, SAME_WORK).entry : NULL;
}

/* A lucky round can hide a slowdown as an unlucky one can feign it, so halfway to the limit is suspect. */
static bool is_suspect(const Gate *gate, const Samples *samples, double baseline)
{
    double limit = assay_gate_limit(gate, baseline);
    return assay_samples_median(samples) > (baseline + limit) / 2 ||
           assay_samples_median_range(samples).high > limit;
}

Sampler assay_sampler_open(const Gate *gate, const Result *result)
{
    double spent_ms = 0;
    for (size_t i = 0; i < result->samples_ms.count; i++)
        spent_ms += result->samples_ms.values[i];
    return (Sampler){gate, result, assay_json_number(entry_to_meet(gate, result), "median_ms"),
                     assay_clock_ms() - spent_ms, 1};
}

static bool round_is_full(const Sampler *sampler)
{
    const SuiteSettings *settings = sampler->gate->settings;
    int64_t count = (int64_t)sampler->result->samples_ms.count, round = sampler->round;
    return count >= settings->runs * (settings->check_regression ? round : 1) &&
           (assay_clock_ms() - sampler->started_ms >= (double)(settings->sample_ms * round) ||
            count >= MAX_ROUND_SAMPLES * round);
}

bool assay_sampler_wants(Sampler *sampler)
{
    const Gate *gate = sampler->gate;
    const Result *result = sampler->result;
    bool checking = gate->settings->check_regression;
    if (!assay_gate_guards(gate, result) || (checking && isnan(sampler->baseline_ms)))
        return false;
    for (; round_is_full(sampler); sampler->round++) {
        if (sampler->round == (checking ? SUSPECT_ROUNDS : BASELINE_ROUNDS) ||
            (checking && !is_suspect(gate, &result->samples_ms, sampler->baseline_ms)))
            return false;
        if (checking && sampler->round == 1)
            assay_say("%s on %s may be slower; measuring it again", result->query, result->system);
    }
    return true;
}

int64_t assay_sampler_live_rate(const Gate *gate, const Result *result)
{
    json_object *live = assay_json_object(entry_to_meet(gate, result), "live");
    double rate = assay_json_number(live, "rate");
    bool usable = assay_gate_guards(gate, result) && assay_json_flag(live, "sustained");
    return usable && rate >= 1 && rate < 1e15 ? (int64_t)rate : 0;
}

/* A run that fell behind has no percentiles. It counts as slower than any that has. */
static void add_live_run(LiveSampler *sampler, Result *result)
{
    json_object *latency = assay_json_child(result->fields, "latency_ms");
    json_object *live = assay_json_child(result->fields, "live");
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        double figure = assay_json_number(latency, percentiles[i]);
        assay_samples_add(&sampler->percentiles[i], isnan(figure) ? INFINITY : figure);
        assay_json_set_number(latency, percentiles[i], assay_samples_median(&sampler->percentiles[i]));
    }
    json_object_object_add(live, "p99_samples_ms", assay_samples_to_json(&sampler->percentiles[P99]));
    bool sustained = !isnan(assay_json_number(latency, "p50"));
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
    if (gate->settings->create_baseline)
        return isfinite(p99->values[0]);
    double baseline = assay_json_number(assay_json_object(entry_to_meet(gate, result), "latency_ms"), "p99");
    return !isnan(baseline) && (p99->count > 1 || is_suspect(gate, p99, baseline));
}

void assay_sampler_free_live(LiveSampler *sampler)
{
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        assay_samples_free(&sampler->percentiles[i]);
}
