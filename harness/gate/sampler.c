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
#define SUSPECT_ROUNDS 5
#define BASELINE_ROUNDS 10 /* every later check inherits the baseline's error */
#define BASELINE_CALM_ROUNDS 2
#define PATIENCE_ROUNDS 20 /* to wait for the machine to come back to the wanted pace */

#define SUSPECT_PATIENCE_MS 30000 /* the least such wait for a suspect */
#define MAX_ROUND_SAMPLES 100
#define MAX_CORES 4
#define CALM_SHARE 0.1      /* a baseline's pace is this quantile of those seen */
#define FALLBACK_SHARE 0.25 /* of the samples, if too few have the wanted pace */

/* The samples that count. */
typedef struct {
    Samples times, paces;
    size_t calm; /* how many samples have the wanted pace */
} Choice;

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
    sampler->round = 1;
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

static Choice choose(const Sampler *sampler)
{
    const Samples *paces = &sampler->result->paces_us;
    double wanted =
        sampler->baseline_pace > 0 ? sampler->baseline_pace : assay_samples_quantile(paces, CALM_SHARE);
    Choice choice = {0};
    Samples distances = {0};
    for (size_t i = 0; i < paces->count; i++) {
        assay_samples_add(&distances, isnan(paces->values[i]) ? 0 : fabs(paces->values[i] / wanted - 1));
        choice.calm += distances.values[i] <= PACE_TOLERANCE;
    }
    double runs = (double)sampler->gate->settings->runs,
           share = fmax(FALLBACK_SHARE, runs / (double)paces->count);
    double reach =
        (double)choice.calm >= runs ? PACE_TOLERANCE : assay_samples_quantile(&distances, fmin(share, 1));
    for (size_t i = 0; i < distances.count; i++) {
        if (distances.values[i] <= reach) {
            assay_samples_add(&choice.times, sampler->result->samples_ms.values[i]);
            assay_samples_add(&choice.paces, paces->values[i]);
        }
    }
    assay_samples_free(&distances);
    return choice;
}

/* Whether `count` of the samples fill so many rounds. */
static bool fills(const Sampler *sampler, size_t count, int rounds)
{
    double share = (double)count / (double)sampler->result->samples_ms.count;
    return count >= (size_t)MAX_ROUND_SAMPLES * rounds ||
           (assay_clock_ms() - sampler->started_ms) * share >=
               (double)(sampler->gate->settings->sample_ms * rounds);
}

static bool baseline_is_done(const Sampler *sampler, const Choice *choice)
{
    size_t taken = sampler->result->samples_ms.count, runs = (size_t)sampler->gate->settings->runs;
    bool calm_enough = choice->calm >= runs && fills(sampler, choice->calm, BASELINE_CALM_ROUNDS);
    return taken >= runs && fills(sampler, taken, calm_enough ? BASELINE_ROUNDS : PATIENCE_ROUNDS);
}

static bool round_is_done(const Sampler *sampler, const Choice *choice, bool suspect)
{
    size_t taken = sampler->result->samples_ms.count;
    size_t needed = (size_t)(sampler->gate->settings->runs * sampler->round);
    if (taken < needed)
        return false;
    if (choice->calm >= needed && fills(sampler, choice->calm, sampler->round))
        return true;
    if (suspect)
        return fills(sampler, taken, PATIENCE_ROUNDS) &&
               assay_clock_ms() - sampler->started_ms >= SUSPECT_PATIENCE_MS;
    /* What passes on a slower machine has passed. */
    bool slower = assay_samples_median(&choice->paces) > sampler->baseline_pace * (1 + PACE_TOLERANCE);
    return fills(sampler, taken, slower ? sampler->round : PATIENCE_ROUNDS);
}

static bool check_is_done(Sampler *sampler, const Choice *choice)
{
    bool suspect = assay_gate_suspects(sampler->gate, &choice->times, sampler->baseline_ms);
    for (; round_is_done(sampler, choice, suspect); sampler->round++) {
        if (!suspect || sampler->round == SUSPECT_ROUNDS)
            return true;
        if (sampler->round == 1)
            assay_say("%s on %s may be slower; measuring it again", sampler->result->query,
                      sampler->result->system);
    }
    return false;
}

bool assay_sampler_wants(Sampler *sampler)
{
    Result *result = sampler->result;
    bool checking = sampler->gate->settings->check_regression;
    if (!assay_gate_guards(sampler->gate, result) || (checking && isnan(sampler->baseline_ms)))
        return false;
    if (sampler->round == 0)
        begin(sampler);
    note_pace(sampler);
    Choice choice = choose(sampler);
    bool done = checking ? check_is_done(sampler, &choice) : baseline_is_done(sampler, &choice);
    if (done) {
        assay_json_set_number(result->fields, "pace_us", assay_samples_median(&choice.paces));
        assay_json_set_number(result->fields, "samples_set_aside",
                              (double)(result->samples_ms.count - choice.times.count));
        assay_samples_free(&result->samples_ms);
        result->samples_ms = choice.times;
    } else {
        assay_samples_free(&choice.times);
    }
    assay_samples_free(&choice.paces);
    return !done;
}
