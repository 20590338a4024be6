/* Takes one query through every engine: first the proof of its answer, then its speed. */
#include "harness/core/progress.h"
#include "harness/nexmark/bench.h"

#include <math.h>

/* Every result has these. They stay null unless they are measured. */
static const char *const figures[] = {"rows_out",          "late_rows",   "events_per_second",  "cpu_seconds",
                                      "peak_memory_bytes", "state_bytes", "checkpoint_overhead"};
static const char *const percentiles[] = {"p50", "p95", "p99"};

bool assay_entry_failed(const Entry *entry)
{
    return entry->result->status == STATUS_FAILED;
}

bool assay_entry_run(Entry *entry, const Job *job, const char *activity, Measurement *measurement,
                     Error *error)
{
    if (assay_entry_failed(entry))
        return true;
    const char *engine = entry->engine->type->name;
    assay_progress("%s on %s: %s", job->query->name, engine, activity);
    Error fault;
    Outcome outcome = assay_engine_run(entry->engine, job, measurement, &fault);
    if (outcome == OUTCOME_BROKE)
        assay_result_judge(entry->result, STATUS_FAILED, fault.text);
    return outcome != OUTCOME_REFUSED ||
           assay_fail(error, "%s on %s: %s", job->query->name, engine, fault.text);
}

static Result *new_result(const Heat *heat, const Engine *engine)
{
    Result *result = assay_results_add(&heat->bench->results, heat->query->name, engine->type->name);
    json_object *fields = result->fields;
    assay_json_merge(assay_json_child(fields, "params"), heat->query->params);
    if (engine->type == &assay_flink_engine)
        assay_json_merge(assay_json_child(fields, "settings"), heat->query->settings);
    assay_json_set_number(fields, "threads", (double)heat->bench->settings->threads);
    assay_json_set_number(fields, "events", (double)assay_input_events(heat->input, heat->query));
    assay_json_set_bool(fields, "uses_clock", assay_query_uses_clock(heat->query));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assay_json_set_number(fields, figures[i], NAN);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        assay_json_set_number(assay_json_child(fields, "latency_ms"), percentiles[i], NAN);
    return result;
}

bool assay_heat_run(Bench *bench, const Query *query, Error *error)
{
    Heat heat = {.bench = bench, .query = query, .input = &bench->input, .count = bench->engine_count};
    bool idle = assay_input_events(heat.input, query) == 0;
    for (size_t i = 0; i < heat.count; i++) {
        heat.entries[i] =
            (Entry){.engine = bench->engines[i], .result = new_result(&heat, bench->engines[i])};
        if (idle)
            assay_result_judge(heat.entries[i].result, STATUS_SKIPPED, "the streams that it reads are empty");
    }
    if (idle)
        assay_warn("%s is skipped: the streams that it reads are empty", query->name);
    return idle || (assay_heat_verify(&heat, error) && assay_heat_time(&heat, error));
}
