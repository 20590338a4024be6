/* Measures a query's latency: the engines take turns on identical events, at a rate that all of them sustain.
 */
#include "harness/core/progress.h"
#include "harness/gate/sampler.h"
#include "harness/nexmark/measure/sustained.h"
#include "harness/runner/judge.h"

#include <math.h>

#define MAX_ATTEMPTS 4
#define MAX_WARMUPS 3
#define FIRST_WARMUPS 5 /* a JVM keeps up long before it has compiled its way through Kafka */

/* The entries that run live, the slowest first. */
typedef struct {
    Trial *trial;
    Entry *entries[MAX_SYSTEMS];
    double idle_ms[MAX_SYSTEMS];
    int64_t held[MAX_SYSTEMS],
        missed[MAX_SYSTEMS]; /* the highest rate that each sustained, and the lowest that it did not */
    size_t count;
} Field;

static void record_turn(Entry *entry, const Load *load, const Turn *turn, bool verified)
{
    const Latency *latency = &turn->latency;
    json_object *fields = entry->result->fields, *facts = assay_json_child(fields, "live");
    assay_metric_set(fields, METRIC_P50, turn->sustained ? latency->p50 : NAN);
    assay_metric_set(fields, METRIC_P95, turn->sustained ? latency->p95 : NAN);
    assay_metric_set(fields, METRIC_P99, turn->sustained ? latency->p99 : NAN);
    size_t parts = turn->sustained && !isnan(latency->p99) ? LATENCY_PARTS : 0;
    json_object_object_add(facts, "p99_parts_ms",
                           assay_samples_to_json(&(Samples){(double *)latency->tails, parts, parts}));
    assay_json_set_number(facts, "rate", (double)load->rate);
    assay_json_set_number(facts, "achieved_rate", round(turn->pace.achieved_rate));
    assay_json_set_number(facts, "events", (double)assay_origin_events(&load->query.origin));
    assay_json_set_number(facts, "rows_out", (double)assay_answer_total(turn->sample.answer));
    assay_json_set_number(facts, "triggers", (double)latency->triggers);
    assay_json_set_bool(facts, "sustained", turn->sustained);
    assay_json_set_bool(facts, "verified", verified);
    assay_json_merge(assay_json_child(facts, "shortened"), load->query.live_params);
    assay_json_set_text(facts, "note",
                        !turn->kept_pace      ? "not sustained by the generator or the broker"
                        : !turn->sustained    ? "not sustained: it fell behind"
                        : isnan(latency->p99) ? "p99 needs 100 triggers: raise --live, or shorten the window"
                                              : NULL);
}

/* Live answers are judged like any other, on results of their own, so that only a failure carries over. */
static void judge_and_record(const Field *field, Load *load, Turn *turns)
{
    Results verdicts = {0};
    Trial live = {field->trial->run, &load->query.base, .count = field->count};
    for (size_t i = 0; i < field->count; i++) {
        bool stands =
            assay_entry_stands(field->entries[i]) && assay_turn_read_answer(field->entries[i], &turns[i]);
        live.entries[i] = (Entry){&live,
                                  field->entries[i]->system,
                                  assay_results_add(&verdicts, "", ""),
                                  .verified = turns[i].sample,
                                  .started_ms = turns[i].started_ms,
                                  .ended_ms = turns[i].ended_ms};
        if (!stands)
            assay_result_judge(live.entries[i].result, STATUS_SKIPPED, NULL);
    }
    assay_trial_judge(&live, false);
    for (size_t i = 0; i < field->count; i++) {
        const Result *verdict = live.entries[i].result;
        OWNED char *reason =
            verdict->status == STATUS_FAILED ? assay_format("in the live run, %s", verdict->reason) : NULL;
        if (reason)
            assay_result_judge(field->entries[i]->result, STATUS_FAILED, reason);
        else if (assay_entry_stands(field->entries[i]))
            record_turn(field->entries[i], load, &turns[i], verdict->status == STATUS_OK);
    }
    assay_results_free(&verdicts);
}

/* Unless the rate is `final`, the first engine to fall behind ends the attempt, and nothing is recorded. */
static bool run_at(Field *field, int64_t rate, bool final)
{
    Load *load = assay_load_open(field->trial, rate);
    Turn turns[MAX_SYSTEMS] = {0};
    bool sustained = true;
    for (size_t i = 0; load && (final || sustained) && i < field->count; i++) {
        if (assay_turn_take(field->entries[i], load, true, &field->idle_ms[i], &turns[i]) &&
            !turns[i].sustained) {
            sustained = false;
            field->missed[i] = turns[i].kept_pace ? rate : field->missed[i];
        } else if (!isnan(turns[i].latency.p50) && rate > field->held[i]) {
            field->held[i] = rate;
        }
        assay_topics_close(&turns[i].topics);
    }
    if (load && (final || sustained))
        judge_and_record(field, load, turns);
    for (size_t i = 0; i < field->count; i++)
        assay_turn_close(&turns[i]);
    assay_load_close(load);
    return sustained;
}

/* A drain leaves the path to a topic cold, in a JVM and in the broker. */
static void warm(Field *field, int64_t rate)
{
    Load *load = field->trial->run->settings->warmups ? assay_load_open(field->trial, rate) : NULL;
    Bench *bench = (Bench *)field->trial->run;
    int least = bench->has_run_live ? 1 : FIRST_WARMUPS;
    bench->has_run_live = true;
    for (size_t i = 0; load && i < field->count; i++) {
        bool done = false;
        for (int turns = 1; turns < least + MAX_WARMUPS && !done; turns++) {
            Turn turn = {0};
            done = !assay_turn_take(field->entries[i], load, false, &field->idle_ms[i], &turn) ||
                   (turn.sustained && turns >= least);
            assay_turn_close(&turn);
        }
    }
    assay_load_close(load);
}

/* No engine sustains live more than it drains, so the search starts no higher. */
static int64_t first_rate(const Field *field, const NexmarkSettings *settings)
{
    const Origin *origin = &assay_query_of(field->trial)->origin;
    double rate = fmin(LIVE_RATE, assay_drain_rate(field->entries[0]));
    if (!origin->model)
        rate = fmin(rate, (double)assay_origin_events(origin) * 1000 / (double)settings->live_ms);
    return assay_rate_round(rate);
}

static int64_t find_common_rate(Field *field, int64_t rate)
{
    for (int attempt = 1;; attempt++, rate /= 2) {
        bool final = attempt == MAX_ATTEMPTS || rate == 1;
        if (run_at(field, rate, final) || final)
            return rate;
        assay_say("%s: %s events/s was not sustained; trying half of that", field->trial->workload->name,
                  assay_figure_count((double)rate).text);
    }
}

static void repeat_for_gate(Field *field, int64_t rate)
{
    LiveSampler samplers[MAX_SYSTEMS] = {0};
    for (bool again = true; again && !field->trial->run->stopped;) {
        again = false;
        for (size_t i = 0; i < field->count; i++)
            again |=
                assay_sampler_wants_live(&samplers[i], &field->trial->run->gate, field->entries[i]->result);
        if (again)
            run_at(field, rate, true);
    }
    for (size_t i = 0; i < field->count; i++)
        assay_sampler_free_live(&samplers[i]);
}

/* What no engine can get under, and so what a comparison of two must allow for. */
static void measure_round_trip(const Field *field, int64_t rate)
{
    Load *load = field->count > 1 && !field->trial->run->stopped ? assay_load_open(field->trial, rate) : NULL;
    Latency trip = load ? assay_load_round_trip(field->trial, load) : (Latency){0};
    for (size_t i = 0; load && i < field->count; i++) {
        json_object *live = assay_json_object(field->entries[i]->result->fields, "live");
        if (!live)
            continue;
        assay_json_set_number(assay_json_child(live, "round_trip_ms"), "p50", trip.p50);
        assay_json_set_number(assay_json_child(live, "round_trip_ms"), "p99", trip.p99);
    }
    assay_load_close(load);
}

void assay_measure_live(Trial *trial)
{
    const NexmarkSettings *settings = ((Bench *)trial->run)->input.settings;
    const Query *query = assay_query_of(trial);
    Field field = {.trial = trial};
    int64_t fixed = settings->rate; /* or else that of the baseline which is being checked against */
    FOR_EACH_STANDING (trial) {
        if (settings->source != SOURCE_KAFKA || assay_settings_skips(settings, "latency") ||
            !assay_engine_of(entry)->type->has_live_mode)
            continue;
        size_t place = field.count;
        for (field.idle_ms[field.count++] = NAN;
             place > 0 && assay_drain_rate(field.entries[place - 1]) > assay_drain_rate(entry); place--)
            field.entries[place] = field.entries[place - 1];
        field.entries[place] = entry;
        fixed = fixed ? fixed : assay_sampler_live_rate(&trial->run->gate, entry->result);
    }
    if (field.count == 0)
        return;
    if (!assay_json_text(query->trigger, "kind") && !query->base.varies) {
        assay_warn("%s has no @trigger line, so its latency is not measured", query->base.name);
        return;
    }
    int64_t rate = fixed ? fixed : first_rate(&field, settings);
    warm(&field, rate);
    if (fixed)
        run_at(&field, rate, true);
    else
        rate = find_common_rate(&field, rate);
    repeat_for_gate(&field, rate);
    measure_round_trip(&field, rate);
    for (size_t i = 0; !fixed && !assay_settings_skips(settings, "sustained") && i < field.count; i++)
        if (field.held[i] && assay_entry_stands(field.entries[i]))
            assay_sustained_search(field.entries[i], field.held[i],
                                   field.missed[i] > field.held[i] ? field.missed[i] : 0, &field.idle_ms[i]);
}
