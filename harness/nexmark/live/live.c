/* Measures a query's latency: the engines take turns on identical events, at a rate that all of them sustain.
 */
#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/gate/sampler.h"
#include "harness/nexmark/live/turn.h"

#include <math.h>

#define MAX_ATTEMPTS 4
#define PROBES_PER_SECOND 50

/* No engine sustains live more than it drains, so the search starts no higher. */
static int64_t first_rate(const Heat *heat)
{
    const NexmarkSettings *settings = heat->bench->settings;
    double events = (double)assay_census_total(&heat->input->census), rate = LIVE_RATE;
    if (heat->input->origin.dir)
        rate = fmin(rate, events * 1000 / (double)settings->live_ms);
    for (const Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++)
        if (!assay_entry_failed(entry))
            rate = fmin(rate, events * 1000 / assay_samples_median(&entry->result->samples_ms));
    double step = rate > 10000 ? 1000 : 1;
    return (int64_t)fmax(1, floor(rate / step) * step);
}

static Input input_at(const Heat *heat, int64_t rate)
{
    Input input = *heat->input;
    input.origin.workload.rate = rate;
    /* At least one round of the mix, so that no stream is empty. */
    const int64_t *mix = input.origin.workload.mix;
    input.origin.workload.events =
        (int64_t)fmax(ceil((double)rate * (double)heat->bench->settings->live_ms / 1000),
                      (double)(mix[PERSON] + mix[AUCTION] + mix[BID]));
    if (assay_trigger_needs_probes(heat->query))
        input.origin.probe_every = rate / PROBES_PER_SECOND + 1;
    return input;
}

/* Why a turn has no percentiles at all, or NULL. */
static const char *shortfall(const Heat *live, const Turn *turn)
{
    if (!assay_pace_kept(&turn->pace, assay_census_total(&live->input->census)))
        return "not sustained by the generator or the broker";
    return turn->latency.sustained ? NULL : "not sustained";
}

static void record_turn(const Heat *live, const Entry *entry, const Turn *turn, bool checked)
{
    const char *problem = shortfall(live, turn);
    json_object *latency = assay_json_child(entry->result->fields, "latency_ms");
    assay_json_set_number(latency, "p50", problem ? NAN : turn->latency.p50);
    assay_json_set_number(latency, "p95", problem ? NAN : turn->latency.p95);
    assay_json_set_number(latency, "p99", problem ? NAN : turn->latency.p99);
    json_object *facts = assay_json_child(entry->result->fields, "live");
    assay_json_set_number(facts, "rate", (double)turn->pace.rate);
    assay_json_set_number(facts, "achieved_rate", round(turn->pace.achieved_rate));
    assay_json_set_number(facts, "events", (double)assay_census_total(&live->input->census));
    assay_json_set_number(facts, "rows_out", (double)assay_answer_total(entry->answer));
    assay_json_set_number(facts, "triggers", (double)turn->latency.triggers);
    assay_json_set_bool(facts, "sustained", !problem);
    assay_json_set_bool(facts, "verified", checked);
    assay_json_merge(assay_json_child(facts, "shortened"), live->query->live_params);
    if (!problem && isnan(turn->latency.p99))
        problem = "p99 needs 100 triggers: raise --live, or shorten the window";
    assay_json_set_text(facts, "note", problem);
}

/* Live answers are judged like any other, on results of their own, so that only a failure carries over. */
static bool judge_and_record(const Heat *live, const Turn *turns, Error *error)
{
    Results verdicts = {0};
    Heat trial = *live;
    for (size_t i = 0; i < trial.count; i++) {
        trial.entries[i].result = assay_results_add(&verdicts, "", "");
        if (assay_entry_failed(&live->entries[i]))
            assay_result_judge(trial.entries[i].result, STATUS_FAILED, NULL);
    }
    bool ok = assay_heat_judge(&trial, NULL, error);
    for (size_t i = 0; ok && i < trial.count; i++) {
        const Entry *entry = &live->entries[i];
        const Result *verdict = trial.entries[i].result;
        if (assay_entry_failed(entry))
            continue;
        if (verdict->status == STATUS_FAILED) {
            OWNED char *reason = assay_format("in the live run, %s", verdict->reason);
            assay_result_judge(entry->result, STATUS_FAILED, reason);
        } else {
            record_turn(live, entry, &turns[i], verdict->status == STATUS_OK);
        }
    }
    assay_results_free(&verdicts);
    return ok;
}

static size_t slowest_of(const Heat *heat)
{
    size_t slowest = 0;
    for (size_t i = 1; i < heat->count; i++)
        if (assay_samples_median(&heat->entries[i].result->samples_ms) >
            assay_samples_median(&heat->entries[slowest].result->samples_ms))
            slowest = i;
    return slowest;
}

/* Unless the rate is `final`, the first engine to fall behind ends the attempt, and nothing is recorded. */
static bool run_at(const Heat *heat, const Query *query, int64_t rate, bool final, bool *sustained,
                   Error *error)
{
    Input input = input_at(heat, rate);
    Heat live = *heat;
    live.query = query;
    live.input = &input;
    Triggers *triggers = assay_triggers_index(query, &input, error);
    Turn turns[MAX_ENGINES] = {0};
    bool ok = triggers != NULL;
    *sustained = true;
    for (size_t turn = 0, slowest = slowest_of(heat); ok && (final || *sustained) && turn < live.count;
         turn++) {
        size_t i = (slowest + turn) % live.count;
        turns[i].pace.rate = rate;
        ok = assay_entry_failed(&live.entries[i]) ||
             assay_turn_take(&live, &live.entries[i], triggers, &turns[i], error);
        *sustained &= !ok || assay_entry_failed(&live.entries[i]) || !shortfall(&live, &turns[i]);
    }
    assay_triggers_free(triggers);
    ok = ok && (!(final || *sustained) || judge_and_record(&live, turns, error));
    for (size_t i = 0; i < live.count; i++)
        assay_answer_free(live.entries[i].answer);
    return ok;
}

/* --rate, or else that of the baseline which is being checked against; 0 leaves it to be found. */
static int64_t fixed_rate(const Heat *heat)
{
    int64_t rate = heat->bench->settings->rate;
    for (size_t i = 0; !rate && i < heat->count; i++)
        rate = assay_sampler_live_rate(&heat->bench->gate, heat->entries[i].result);
    return rate;
}

static bool repeat_for_gate(const Heat *heat, const Query *query, int64_t rate, Error *error)
{
    LiveSampler samplers[MAX_ENGINES] = {0};
    bool ok = true, again = true, sustained;
    while (ok && again) {
        again = false;
        for (size_t i = 0; i < heat->count; i++)
            again |= assay_sampler_wants_live(&samplers[i], &heat->bench->gate, heat->entries[i].result);
        ok = !again || run_at(heat, query, rate, true, &sustained, error);
    }
    for (size_t i = 0; i < heat->count; i++)
        assay_sampler_free_live(&samplers[i]);
    return ok;
}

static bool measure(const Heat *heat, Error *error)
{
    if (!assay_json_text(heat->query->trigger, "kind") && !assay_query_uses_clock(heat->query)) {
        assay_warn("%s has no @trigger line, so its latency is not measured", heat->query->name);
        return true;
    }
    OWNED_JSON *params = json_object_new_object();
    assay_json_merge(params, heat->query->params);
    assay_json_merge(params, heat->query->live_params);
    Query shortened = *heat->query;
    shortened.params = params;
    int64_t fixed = fixed_rate(heat), rate = fixed ? fixed : first_rate(heat);
    for (int attempt = 1;; attempt++, rate /= 2) {
        bool sustained, final = fixed || attempt == MAX_ATTEMPTS || rate == 1;
        if (!run_at(heat, &shortened, rate, final, &sustained, error))
            return false;
        if (sustained || final)
            return repeat_for_gate(heat, &shortened, rate, error);
        assay_say("%s: %s events/s was not sustained; trying half of that", heat->query->name,
                  assay_figure_count((double)rate).text);
    }
}

bool assay_heat_measure_latency(Heat *heat, Error *error)
{
    Heat live = assay_heat_for(heat, &(Job){.kind = JOB_LIVE, .query = heat->query, .input = heat->input});
    return live.count == 0 || measure(&live, error);
}
