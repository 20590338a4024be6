/* Takes one query through every engine: first the proof of its answer, then its speed. */
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/nexmark/bench.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define NEARLY_FULL_BYTES 65536

/* Every result has these. They stay null unless they are measured. */
static const char *const figures[] = {"events_per_second", "cpu_seconds", "peak_memory_bytes", "state_bytes",
                                      "checkpoint_overhead"};
static const char *const percentiles[] = {"p50", "p95", "p99"};

bool assay_entry_failed(const Entry *entry)
{
    return entry->result->status == STATUS_FAILED;
}

/* An engine may free its files as it fails, or be unable even to log why. */
static bool ran_out_of_disk(const Engine *engine, const Error *fault)
{
    return strstr(fault->text, strerror(ENOSPC)) ||
           !assay_dir_check_space(engine->dir, NEARLY_FULL_BYTES, "", &(Error){""});
}

bool assay_entry_blame(Entry *entry, const Job *job, Error *fault, Error *error)
{
    if (job->input->cluster)
        assay_cluster_redact(job->input->cluster, fault);
    if (ran_out_of_disk(entry->engine, fault))
        return assay_fail(error, "%s on %s ran out of disk in %s; free some, or give another --work-dir",
                          job->query->name, entry->engine->type->name, entry->engine->dir);
    Process *broker = entry->engine->broker;
    if (broker && assay_process_wait(broker, 0))
        return assay_fail(error, "%s on %s: %s", job->query->name, entry->engine->type->name, fault->text);
    assay_result_judge(entry->result, STATUS_FAILED, fault->text);
    return true;
}

bool assay_entry_run(Entry *entry, const Job *job, const char *activity, Measurement *measurement,
                     Error *error)
{
    if (assay_entry_failed(entry))
        return true;
    assay_progress("%s on %s: %s", job->query->name, entry->engine->type->name, activity);
    Error fault;
    return assay_engine_run(entry->engine, job, measurement, &fault) ||
           assay_entry_blame(entry, job, &fault, error);
}

static void clear_figures(Result *result)
{
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        assay_json_set_number(result->fields, figures[i], NAN);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        assay_json_set_number(assay_json_child(result->fields, "latency_ms"), percentiles[i], NAN);
    json_object_object_del(result->fields, "checkpoints");
    json_object_object_del(result->fields, "gc_share");
    json_object_object_del(result->fields, "live");
    json_object_object_del(result->fields, "profile");
}

static void set_sink(Engine *engine, Result *result, bool to_file)
{
    engine->has_file_sink = to_file;
    assay_json_set_text(result->fields, "sink", to_file ? "file" : "digest");
}

/* A check compares an engine with its own past, so unless --sink says otherwise it keeps the sink that it
 * had. */
static void choose_sink(const Bench *bench, Engine *engine, Result *result)
{
    set_sink(engine, result, bench->has_file_sink || engine->type->always_writes);
    if (bench->settings->sink != SINK_UNSTATED || engine->type->always_writes ||
        assay_gate_target(&bench->gate, result))
        return;
    set_sink(engine, result, !bench->has_file_sink);
    if (!assay_gate_target(&bench->gate, result))
        set_sink(engine, result, bench->has_file_sink);
}

static Result *new_result(const Heat *heat, Engine *engine)
{
    Result *result = assay_results_add(&heat->bench->results, heat->query->name, engine->type->name);
    json_object *fields = result->fields;
    assay_json_set_text(fields, "source", heat->input->cluster ? "kafka" : "files");
    assay_json_merge(assay_json_child(fields, "params"), heat->query->params);
    assay_json_set_bool(fields, "batch", engine->type->is_batch);
    if (engine->type == &assay_flink_engine) {
        assay_json_merge(assay_json_child(fields, "settings"), heat->query->settings);
        assay_json_set_text(fields, "flink_heap",
                            assay_settings_flink_heap(engine->settings, heat->query->name));
    }
    assay_json_set_number(fields, "threads", (double)heat->bench->settings->threads);
    assay_json_set_bool(fields, "variant", heat->query->is_variant);
    assay_json_set_bool(fields, "uses_clock", assay_query_uses_clock(heat->query));
    assay_json_set_number(fields, "events", (double)assay_input_events(heat->input, heat->query));
    assay_json_set_number(fields, "rows_out", NAN);
    assay_json_set_number(fields, "late_rows", NAN);
    clear_figures(result);
    choose_sink(heat->bench, engine, result);
    result->engine_file = engine->type->file;
    return result;
}

Heat assay_heat_for(const Heat *heat, const Job *job)
{
    Heat willing = *heat;
    willing.count = 0;
    for (size_t i = 0; i < heat->count; i++)
        if (!assay_engine_declines(heat->entries[i].engine, job))
            willing.entries[willing.count++] = heat->entries[i];
    return willing;
}

static bool measure_state(Heat *heat, Error *error)
{
    Job job = {.kind = JOB_STATE, .query = heat->query, .input = heat->input};
    for (Entry *entry = heat->entries; entry < heat->entries + heat->count; entry++) {
        Measurement measurement = entry->verified; /* A user's engine may report its state there. */
        if (!assay_engine_declines(entry->engine, &job) &&
            !assay_entry_run(entry, &job, "sizing its state", &measurement, error))
            return false;
        assay_json_set_number(entry->result->fields, "state_bytes", measurement.state_bytes);
    }
    return true;
}

static bool measure(Heat *heat, Error *error)
{
    const NexmarkSettings *settings = heat->bench->settings;
    bool on_kafka = heat->input->cluster != NULL;
    bool state = !assay_settings_skips(settings, "state");
    bool checkpoints = settings->checkpoint_ms && !assay_settings_skips(settings, "checkpoints");
    bool latency = on_kafka && !assay_settings_skips(settings, "latency");
    return (!state || measure_state(heat, error)) && assay_heat_time(heat, error) &&
           assay_heat_measure_limit(heat, error) && (!settings->profile || assay_heat_profile(heat, error)) &&
           (!checkpoints || assay_heat_measure_checkpoints(heat, error)) &&
           (!latency || assay_heat_measure_latency(heat, error));
}

static bool all_failed(const Heat *heat)
{
    for (size_t i = 0; i < heat->count; i++)
        if (!assay_entry_failed(&heat->entries[i]))
            return false;
    return true;
}

bool assay_heat_run(Bench *bench, const Query *query, Error *error)
{
    Heat heat = {.bench = bench, .query = query, .input = &bench->input};
    Job job = {.kind = JOB_VERIFIED, .query = query, .input = heat.input};
    const char *idle = assay_input_events(heat.input, query) ? NULL : "the streams that it reads are empty";
    for (size_t i = 0; i < bench->engine_count; i++) {
        Entry entry = {.engine = bench->engines[i], .result = new_result(&heat, bench->engines[i])};
        const char *reason = idle ? idle : assay_engine_declines(entry.engine, &job);
        if (reason)
            assay_result_judge(entry.result, STATUS_SKIPPED, reason);
        else
            heat.entries[heat.count++] = entry;
    }
    if (idle)
        assay_warn("%s is skipped: %s", query->name, idle);
    if (heat.count == 0)
        return true;
    bool ok = assay_heat_verify(&heat, error) && (all_failed(&heat) || measure(&heat, error));
    /* An entry may fail at any step, and then keeps no figure from an earlier one. */
    for (size_t i = 0; i < heat.count; i++)
        if (assay_entry_failed(&heat.entries[i]))
            clear_figures(heat.entries[i].result);
    return ok;
}
