/* Runs one engine live, and measures its latency from outside. */
#include "harness/nexmark/measure/turn.h"

#include "harness/compare/jsonl.h"
#include "harness/core/clock.h"
#include "harness/nexmark/kafka/consumer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For the engine's clients to connect. Any longer delay falls in the warm-up that percentiles leave out. */
#define CONNECT_MS 1000
#define PROBES_PER_SECOND 50
#define SAMPLED_RESULTS 50000
#define IDLE_DIVISOR 10

static SourceTable *copy_of(const Load *load, const Query *query, SourceTable *table)
{
    for (size_t i = 0; i < query->origin.count; i++)
        if (query->origin.tables[i] == table)
            return load->query.origin.tables[i];
    return table;
}

static void copy_tables(Load *load, const Query *query)
{
    load->query.origin.tables = KEEP_NEW(query->origin.count, SourceTable *);
    for (size_t i = 0; i < query->origin.count; i++)
        *(load->query.origin.tables[i] = KEEP_NEW(1, SourceTable)) = *query->origin.tables[i];
    load->query.tables = KEEP_NEW(query->table_count, SourceTable *);
    for (size_t i = 0; i < query->table_count; i++)
        load->query.tables[i] = copy_of(load, query, query->tables[i]);
}

Load *assay_load_open(Trial *trial, int64_t rate)
{
    const Query *query = assay_query_of(trial);
    Load *load = KEEP_NEW(1, Load);
    *load = (Load){*query, .rate = rate};
    load->query.params = assay_json_lasting();
    assay_json_merge(load->query.params, query->params);
    assay_json_merge(load->query.params, query->live_params);
    copy_tables(load, query);
    Origin *origin = &load->query.origin;
    if (origin->model) {
        /* At least one round of the mix, so that no stream is empty. */
        const int64_t *mix = origin->model->mix;
        load->model = *origin->model;
        load->model.rate = rate;
        load->model.events =
            (int64_t)fmax(ceil((double)rate * (double)((Bench *)trial->run)->input.settings->live_ms / 1000),
                          (double)(mix[PERSON] + mix[AUCTION] + mix[BID]));
        origin->model = &load->model;
    }
    if (assay_json_is(query->trigger, "kind", "probe") && origin->tables[0]->is_auction)
        origin->probe_every = rate / PROBES_PER_SECOND + 1;
    Error error;
    load->triggers = assay_triggers_index(&load->query, &error);
    if (!load->triggers)
        assay_run_stop(trial->run, &error);
    return load->triggers ? load : NULL;
}

void assay_load_close(Load *load)
{
    if (load)
        assay_triggers_free(load->triggers);
}

/* Live events come without transactions, which would hold each back until its commit. */
static bool send_load(const Input *input, const Load *load, Pace *pace, Error *error)
{
    return assay_topics_fill(input->cluster, &load->query.origin,
                             (Packing){.codec = assay_settings_packing(input->settings).codec}, pace, NULL,
                             error);
}

/* False for an error of the harness's own. */
static bool run_job(Entry *entry, const Load *load, Turn *turn, Error *error)
{
    Engine *engine = assay_engine_of(entry);
    Job job = {.kind = JOB_LIVE, &load->query, .results = turn->topics.results};
    Measurement measurement;
    Error fault;
    assay_entry_announce(entry, "starting live");
    turn->started_ms = assay_clock_wall_ms();
    bool ok = assay_engine_start(engine, &job, &fault);
    if (ok) {
        assay_clock_sleep(CONNECT_MS);
        if (!send_load(&engine->bench->input, load, &turn->pace, error))
            return false;
        assay_entry_announce(entry, "draining");
        ok = assay_engine_finish(engine, &job, &measurement, &fault);
        turn->sample = measurement.sample;
    }
    turn->ended_ms = assay_clock_wall_ms();
    if (!ok)
        assay_entry_blame(entry, &fault);
    return true;
}

static Latency latency_of(const Load *load, Deliveries *deliveries, const Pace *pace)
{
    double length_ms = assay_pace_due(pace, assay_origin_events(&load->query.origin)) - pace->start_ms;
    Latency latency = assay_latency_of(deliveries, pace->start_ms, length_ms);
    free(deliveries->items);
    return latency;
}

/* A line that is no result is passed over here, and fails the entry when its answer is read. */
static bool trace_results(const Load *load, const Samples *arrivals, size_t step, Turn *turn, Error *error)
{
    OWNED_LINES lines = {0};
    OWNED_RECORD record = {0};
    Deliveries deliveries = {0};
    if (!assay_lines_open(&lines, turn->results_path, error))
        return false;
    while (arrivals->count && assay_lines_next(&lines) && lines.number <= (int64_t)arrivals->count) {
        if (lines.number % step != 0)
            continue;
        if (!assay_record_parse(&record, lines.text, lines.length, &(Error){0}))
            assay_record_free(&record);
        else if (!record.retraction)
            assay_deliveries_add(&deliveries, assay_triggers_due(load->triggers, &record, &turn->pace),
                                 arrivals->values[lines.number - 1]);
    }
    turn->latency = latency_of(load, &deliveries, &turn->pace);
    return assay_lines_check(&lines, error);
}

static bool take(Entry *entry, Load *load, bool in_full, Turn *turn)
{
    static unsigned taken;
    const Input *input = &assay_engine_of(entry)->bench->input;
    *turn = (Turn){.pace.rate = load->rate,
                   .results_path = KEEP_FORMAT("%s/live-%u.jsonl", assay_engine_of(entry)->dir, taken++)};
    Samples arrivals = {0};
    Error error;
    Collector *collector = assay_topics_borrow(&turn->topics, input->cluster, input->settings->topic_prefix,
                                               &load->query.origin, input->partitions, true, &error)
                               ? assay_collector_start(&turn->topics, turn->results_path, &error)
                               : NULL;
    bool ok = collector && run_job(entry, load, turn, &error) &&
              (!assay_entry_stands(entry) || assay_collector_finish(collector, &arrivals, &error));
    assay_collector_free(collector);
    assay_entry_announce(entry, "reading the live results");
    if (!(ok &&
          trace_results(load, &arrivals, in_full ? 1 : 1 + arrivals.count / SAMPLED_RESULTS, turn, &error)))
        assay_run_stop(entry->trial->run, &error);
    assay_samples_free(&arrivals);
    turn->kept_pace = assay_pace_kept(&turn->pace, assay_origin_events(&load->query.origin));
    return assay_entry_stands(entry);
}

/* An engine may hold every result for a time of its own choosing. Only a run with little to do tells that
 * from a backlog which stays level. A user's events are replayed whole, so for them that would take ten times
 * as long. */
static double measure_idle_ms(Entry *entry, const Load *busy)
{
    Load *load =
        busy->query.origin.model ? assay_load_open(entry->trial, busy->rate / IDLE_DIVISOR + 1) : NULL;
    Turn turn = {0};
    double idle_ms = load && take(entry, load, false, &turn) ? turn.latency.floors[LATENCY_PARTS - 1] : NAN;
    assay_turn_close(&turn);
    assay_load_close(load);
    return assay_latency_is_level(&turn.latency) && !isnan(idle_ms) ? idle_ms : 0;
}

bool assay_turn_take(Entry *entry, Load *load, bool in_full, double *idle_ms, Turn *turn)
{
    if (!assay_entry_stands(entry) || !take(entry, load, in_full, turn))
        return false;
    if (turn->kept_pace && isnan(*idle_ms) && !assay_latency_is_sustained(&turn->latency, 0) &&
        assay_latency_is_level(&turn->latency))
        *idle_ms = measure_idle_ms(entry, load);
    turn->sustained =
        turn->kept_pace && assay_latency_is_sustained(&turn->latency, isnan(*idle_ms) ? 0 : *idle_ms);
    return assay_entry_stands(entry);
}

/* All go to the one partition of the results, so the nth to be read is the nth that was due. */
Latency assay_load_round_trip(Trial *trial, Load *load)
{
    const Input *input = &((Bench *)trial->run)->input;
    const Origin *origin = &load->query.origin;
    Topics topics = {0};
    Pace pace = {.rate = load->rate};
    Samples arrivals = {0};
    Deliveries deliveries = {0};
    Error error;
    Collector *collector = assay_topics_borrow(&topics, input->cluster, input->settings->topic_prefix,
                                               &(Origin){0}, 1, true, &error)
                               ? assay_collector_start(&topics, "/dev/null", &error)
                               : NULL;
    for (size_t i = 0; i < origin->count; i++) {
        origin->tables[i]->topic = topics.results;
        origin->tables[i]->partitions = 1;
    }
    bool ok = collector && send_load(input, load, &pace, &error) &&
              assay_collector_finish(collector, &arrivals, &error);
    assay_collector_free(collector);
    assay_topics_close(&topics);
    if (!ok)
        assay_run_stop(trial->run, &error);
    bool counts = ok && assay_pace_kept(&pace, assay_origin_events(origin));
    for (size_t i = 0; counts && i < arrivals.count; i++)
        assay_deliveries_add(&deliveries, assay_pace_due(&pace, (int64_t)i), arrivals.values[i]);
    assay_samples_free(&arrivals);
    return latency_of(load, &deliveries, &pace);
}

bool assay_turn_read_answer(Entry *entry, Turn *turn)
{
    turn->sample.answer = assay_answer_new(assay_engine_of(entry)->dir, 0);
    Error fault;
    if (assay_jsonl_load(turn->sample.answer, turn->results_path, &entry->trial->workload->rules, &fault))
        return true;
    assay_error_prefix(&fault, "a live result");
    return assay_entry_blame(entry, &fault);
}

void assay_turn_close(Turn *turn)
{
    assay_topics_close(&turn->topics);
    assay_answer_free(turn->sample.answer);
    turn->sample.answer = NULL;
    if (turn->results_path)
        unlink(turn->results_path);
}
