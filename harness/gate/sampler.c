/* Noise comes in bursts, so what counts is how long a query was watched, and in what state the machine was.
 */
#include "harness/gate/sampler.h"

#include "harness/core/clock.h"
#include "harness/core/progress.h"

#include <math.h>
#include <sched.h>

/* In units of --sample-time. */
#define BASELINE_TIME 30 /* every later check inherits the baseline's error */
#define PATIENCE 40      /* to wait for the machine to come back to a state that the baseline has seen */

#define SUSPECT_ROUNDS 5 /* round n ends after n * n units */
#define MAX_UNIT_SAMPLES 100
/* The error falls with the round's number, and one round is enough for this threshold. */
#define FIRST_ROUND_THRESHOLD 15

Sampler assay_sampler_open(const Gate *gate, Result *result, double cpu_seconds)
{
    json_object *target = assay_gate_target(gate, result);
    return (Sampler){.gate = gate,
                     .result = result,
                     .read = assay_yardstick_read,
                     .baseline_ms = assay_json_number(target, "median_ms"),
                     .baseline_pace = assay_pace_read(target),
                     .cpu_share = fmin(1, cpu_seconds * 1000 / assay_samples_median(&result->samples_ms))};
}

void assay_sampler_close(Sampler *sampler)
{
    assay_samples_free(&sampler->readings.us);
    assay_samples_free(&sampler->readings.waiting);
}

/* Whether `count` of the samples fill so many units of --sample-time. */
static bool fills(const Sampler *sampler, size_t count, int units)
{
    double share = (double)count / (double)sampler->result->samples_ms.count;
    return count >= (size_t)MAX_UNIT_SAMPLES * units ||
           (assay_clock_ms() - sampler->started_ms) * share >=
               (double)(sampler->gate->settings->sample_ms * units);
}

static bool has_enough(const Sampler *sampler, const Choice *choice, size_t samples, int units)
{
    size_t taken = sampler->result->samples_ms.count;
    return (choice->pace.is_like && choice->times.count >= samples &&
            fills(sampler, choice->times.count, units)) ||
           (taken >= samples && fills(sampler, taken, units > PATIENCE ? units : PATIENCE));
}

static bool check_is_done(Sampler *sampler, const Choice *choice)
{
    const Gate *gate = sampler->gate;
    double levelled_ms =
        sampler->baseline_ms / (sampler->baseline_pace.factor > 0 ? sampler->baseline_pace.factor : 1);
    bool suspect = assay_gate_suspects(gate, &choice->levelled, levelled_ms);
    /* What passes on a slower machine has passed. */
    if (!suspect && assay_pace_is_busier(&choice->pace, &sampler->baseline_pace) &&
        choice->times.count >= gate->runs &&
        fills(sampler, choice->times.count, sampler->round * sampler->round))
        return true;
    for (; has_enough(sampler, choice, gate->runs * sampler->round, sampler->round * sampler->round);
         sampler->round++) {
        if (!suspect || sampler->round == SUSPECT_ROUNDS)
            return true;
        if (!sampler->has_warned)
            assay_say("%s on %s may be slower; measuring it again", sampler->result->query,
                      sampler->result->system);
        sampler->has_warned = true;
    }
    return false;
}

bool assay_sampler_wants(Sampler *sampler)
{
    Result *result = sampler->result;
    const GateSettings *settings = sampler->gate->settings;
    if (!assay_gate_guards(sampler->gate, result) || (settings->checks && isnan(sampler->baseline_ms)))
        return false;
    if (sampler->round == 0) {
        /* The usual samples have no pace, and took turns with a system that a later check may not run. */
        if (settings->sample_ms)
            assay_samples_free(&result->samples_ms);
        sampler->started_ms = assay_clock_ms();
        sampler->round = settings->sample_ms
                             ? (int)fmin(fmax(1, FIRST_ROUND_THRESHOLD / settings->threshold), SUSPECT_ROUNDS)
                             : 1;
    }
    if (settings->sample_ms) {
        Yardstick reading =
            sampler->read((int)fmin(assay_json_number(result->fields, "threads"), CPU_SETSIZE));
        assay_samples_add(&sampler->readings.us, reading.us);
        assay_samples_add(&sampler->readings.waiting, reading.waiting);
    }
    size_t taken = result->samples_ms.count, least = taken * SUSPECT_ROUNDS / PATIENCE;
    Choice choice = assay_pace_choose(
        &result->samples_ms, &sampler->readings, settings->checks ? &sampler->baseline_pace : NULL,
        least > sampler->gate->runs ? least : sampler->gate->runs, sampler->cpu_share);
    bool done = settings->checks ? check_is_done(sampler, &choice)
                                 : has_enough(sampler, &choice, sampler->gate->runs,
                                              sampler->round > 1 ? 2 * BASELINE_TIME : BASELINE_TIME);
    if (done) {
        assay_pace_write(&choice.pace, result->fields);
        assay_json_set_number(result->fields, "samples_set_aside", (double)(taken - choice.times.count));
        Samples all = result->samples_ms;
        result->samples_ms = choice.times;
        choice.times = all;
    }
    assay_choice_free(&choice);
    return !done;
}
