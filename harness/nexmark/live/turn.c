/* Runs one engine live, and measures its latency from outside. */
#include "harness/nexmark/live/turn.h"

#include "harness/core/clock.h"
#include "harness/core/lines.h"
#include "harness/core/progress.h"
#include "harness/nexmark/kafka/consumer.h"

#include <stdlib.h>
#include <unistd.h>

/* For the engine's clients to connect. Any longer delay falls in the warm-up that percentiles leave out. */
#define CONNECT_MS 1000

static bool run_job(const Job *job, Entry *entry, Pace *pace, Error *error)
{
    Engine *engine = entry->engine;
    assay_progress("%s on %s: starting live", job->query->name, engine->type->name);
    Error fault;
    entry->started_ms = assay_clock_wall_ms();
    bool ok = engine->type->start(engine, job, &fault);
    if (ok) {
        assay_clock_sleep(CONNECT_MS);
        Census sent;
        if (!assay_topics_fill(&job->input->topics, &job->input->origin, pace, &sent, error))
            return false;
        assay_progress("%s on %s: draining", job->query->name, engine->type->name);
        ok = engine->type->finish(engine, job, &entry->verified, &fault);
    }
    entry->ended_ms = assay_clock_wall_ms();
    return ok || assay_entry_blame(entry, job, &fault, error);
}

static bool read_results(const char *path, const Samples *arrivals, const Triggers *triggers,
                         const Pace *pace, Entry *entry, Deliveries *deliveries, Error *error)
{
    OWNED_LINES lines = {0};
    OWNED_RECORD record = {0};
    if (!assay_lines_open(&lines, path, error))
        return false;
    entry->answer = assay_answer_new(entry->engine->dir, 0);
    while (assay_lines_next(&lines) && lines.number <= (int64_t)arrivals->count) {
        Error fault;
        if (!assay_record_parse(&record, lines.text, lines.length, &fault)) {
            assay_error_prefix(&fault, "a live result");
            assay_result_judge(entry->result, STATUS_FAILED, fault.text);
            break;
        }
        if (!assay_answer_add(entry->answer, &record, 0, error))
            return false;
        if (!record.retraction)
            assay_deliveries_add(deliveries, assay_triggers_due(triggers, &record, pace),
                                 arrivals->values[lines.number - 1]);
    }
    return assay_lines_check(&lines, error);
}

bool assay_turn_take(const Heat *live, Entry *entry, const Triggers *triggers, Turn *turn, Error *error)
{
    Input input = *live->input;
    input.topics = (Topics){0};
    Job job = {.kind = JOB_LIVE, .query = live->query, .input = &input};
    OWNED char *path = assay_format("%s/live.jsonl", entry->engine->dir);
    Collector *collector = NULL;
    Samples arrivals = {0};
    bool ok = assay_topics_borrow(&input.topics, input.cluster, live->bench->settings->topic_prefix,
                                  input.partitions, true, error);
    if (ok)
        collector = assay_collector_start(&input.topics, path, error);
    ok = collector && run_job(&job, entry, &turn->pace, error) &&
         assay_collector_finish(collector, &arrivals, error);
    assay_collector_free(collector);
    assay_topics_close(&input.topics);

    Deliveries deliveries = {0};
    assay_progress("%s on %s: reading the live results", live->query->name, entry->engine->type->name);
    ok = ok && (assay_entry_failed(entry) ||
                read_results(path, &arrivals, triggers, &turn->pace, entry, &deliveries, error));
    double length_ms = assay_pace_due(&turn->pace, assay_census_total(&input.census)) - turn->pace.start_ms;
    turn->latency = assay_latency_of(&deliveries, turn->pace.start_ms, length_ms);
    free(deliveries.items);
    assay_samples_free(&arrivals);
    unlink(path);
    return ok;
}
