/*
 * Noise comes in bursts, so what counts is how long a query was watched, and in what state the machine was. A
 * sample is set aside for the yardstick's pace around it, never for its own time, so the choice has no bias.
 */
#include "harness/gate/sampler.h"

#include "harness/core/clock.h"
#include "harness/core/progress.h"
#include "harness/gate/yardstick.h"

#include <math.h>

/* In units of --sample-time. */
#define BASELINE_ROUNDS 10 /* every later check inherits the baseline's error */
#define SUSPECT_ROUNDS 5
#define PATIENCE 40 /* how long to wait for the machine to come back to the baseline's pace */

#define MAX_ROUND_SAMPLES 100
#define MAX_CORES 4
#define CALM_SHARE 0.25 /* a baseline's pace is this quantile of those seen */

static double current_pace(const Sampler *sampler)
{
    double cores = fmin(assay_json_number(sampler->result->fields, "threads"), MAX_CORES);
    return sampler->gate->settings->sample_ms ? sampler->pace((int)cores) : NAN;
}

Sampler assay_sampler_open(const Gate *gate, Result *result)
{
    json_object *target = assay_gate_target(gate, result);
    return (Sampler){.gate = gate,
                     .result = result,
                     .pace = assay_yardstick_pace,
                     .last_pace = NAN,
                     .baseline_ms = assay_json_number(target, "median_ms"),
                     .baseline_pace = assay_json_number(target, "pace_us")};
}

/* The usual samples have no pace, and took turns with a system that a later check may not run. */
static void begin(Sampler *sampler)
{
    if (sampler->gate->settings->sample_ms)
        assay_samples_free(&sampler->result->samples_ms);
    sampler->started_ms = assay_clock_ms();
    sampler->round = sampler->gate->settings->create_baseline ? BASELINE_ROUNDS : 1;
}

/* A sample is as disturbed as the worse of the two moments around it. */
static void note_pace(Sampler *sampler)
{
    Result *result = sampler->result;
    double pace = current_pace(sampler);
    while (result->paces_us.count < result->samples_ms.count)
        assay_samples_add(&result->paces_us, fmax(pace, sampler->last_pace));
    sampler->last_pace = pace;
}

/* The samples taken at about the wanted pace. If those are fewer than `at_least`, the nearest to it. */
static void choose(const Sampler *sampler, int64_t at_least, Samples *times, Samples *paces)
{
    const Samples *all = &sampler->result->paces_us;
    double wanted =
        sampler->baseline_pace > 0 ? sampler->baseline_pace : assay_samples_quantile(all, CALM_SHARE);
    Samples distances = {0};
    for (size_t i = 0; i < all->count; i++)
        assay_samples_add(&distances, isnan(all->values[i]) ? 0 : fabs(all->values[i] / wanted - 1));
    double share = fmin(1, (double)at_least / (double)all->count);
    double reach = fmax(PACE_TOLERANCE, at_least ? assay_samples_quantile(&distances, share) : 0);
    for (size_t i = 0; i < distances.count; i++) {
        if (distances.values[i] > reach)
            continue;
        assay_samples_add(times, sampler->result->samples_ms.values[i]);
        assay_samples_add(paces, all->values[i]);
    }
    assay_samples_free(&distances);
}

static bool round_is_full(const Sampler *sampler, size_t calm)
{
    const SuiteSettings *settings = sampler->gate->settings;
    int64_t taken = (int64_t)sampler->result->samples_ms.count;
    int64_t needed = settings->runs * (settings->check_regression ? sampler->round : 1);
    double elapsed_ms = assay_clock_ms() - sampler->started_ms;
    if (taken < needed)
        return false;
    if (elapsed_ms >= (double)(PATIENCE * settings->sample_ms))
        return true;
    return (int64_t)calm >= needed &&
           (elapsed_ms * (double)calm / (double)taken >= (double)(settings->sample_ms * sampler->round) ||
            calm >= (size_t)MAX_ROUND_SAMPLES * sampler->round);
}

/* Ends the sampling, and leaves the chosen samples in the result, unless they are suspect. */
static bool settle(Sampler *sampler)
{
    Result *result = sampler->result;
    Samples times = {0}, paces = {0};
    choose(sampler, sampler->gate->settings->runs, &times, &paces);
    bool settled =
        sampler->round >= SUSPECT_ROUNDS || !assay_gate_suspects(sampler->gate, &times, sampler->baseline_ms);
    if (settled) {
        assay_json_set_number(result->fields, "pace_us", assay_samples_median(&paces));
        assay_json_set_number(result->fields, "samples_set_aside",
                              (double)(result->samples_ms.count - times.count));
        assay_samples_free(&result->samples_ms);
        result->samples_ms = times;
    } else {
        assay_samples_free(&times);
    }
    assay_samples_free(&paces);
    return settled;
}

static size_t count_calm(const Sampler *sampler)
{
    Samples times = {0}, paces = {0};
    choose(sampler, 0, &times, &paces);
    size_t count = times.count;
    assay_samples_free(&times);
    assay_samples_free(&paces);
    return count;
}

bool assay_sampler_wants(Sampler *sampler)
{
    const Result *result = sampler->result;
    if (!assay_gate_guards(sampler->gate, result) ||
        (sampler->gate->settings->check_regression && isnan(sampler->baseline_ms)))
        return false;
    if (sampler->round == 0)
        begin(sampler);
    note_pace(sampler);
    for (; round_is_full(sampler, count_calm(sampler)); sampler->round++) {
        if (settle(sampler))
            return false;
        if (sampler->round == 1)
            assay_say("%s on %s may be slower; measuring it again", result->query, result->system);
    }
    return true;
}
