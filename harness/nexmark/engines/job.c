/* What running a job has in common on every engine. */
#include "harness/nexmark/engines/job.h"

#include "harness/compare/jsonl.h"
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/runner/entry.h"

#include <math.h>
#include <string.h>

#define NEARLY_FULL_BYTES 65536

const char *assay_engine_declines(const Engine *engine, const Query *query)
{
    if (engine->type->is_batch && query->base.varies)
        return "a batch engine has no processing time";
    return engine->type->declines ? engine->type->declines(engine, query) : NULL;
}

/* An engine may free its files as it fails, or be unable even to log why. So the disk is blamed if it no
 * longer has the room for an answer that it had at the start. */
static bool explain(const Engine *engine, const Job *job, Error *error)
{
    const Input *input = &engine->bench->input;
    if (input->cluster)
        assay_cluster_redact(input->cluster, error);
    double needed = NEARLY_FULL_BYTES;
    FOR_EACH_TABLE (job->query)
        needed += job->writes ? (double)table->bytes : 0;
    if (error->code == ERROR_NO_SPACE || !assay_dir_check_space(engine->dir, needed, "", &(Error){0}))
        return assay_fail_as(ERROR_NO_SPACE, error,
                             "%s on %s ran out of disk in %s; free some, or give another --work-dir",
                             job->query->base.name, engine->system.name, engine->dir);
    return false;
}

bool assay_engine_start(Engine *engine, Job *job, Error *error)
{
    job->writes = job->kind == JOB_VERIFIED || job->kind == JOB_BATCH ||
                  ((job->kind == JOB_TIMED || job->kind == JOB_FRUGAL) && engine->has_file_sink);
    assay_dir_remove(engine->output);
    return engine->type->start(engine, job, error) || explain(engine, job, error);
}

bool assay_engine_finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    Sample *sample = &measurement->sample;
    *sample = assay_sample_none();
    if (!engine->type->finish(engine, job, measurement, error))
        return explain(engine, job, error);
    if (engine->type->always_writes || (job->query->needs_rows && engine->has_file_sink))
        *sample->digest = '\0';
    if (!job->writes || (*sample->digest && job->kind != JOB_VERIFIED && job->kind != JOB_BATCH))
        return true;
    sample->answer = assay_answer_new(engine->dir, 0);
    if (assay_jsonl_load_output(sample->answer, engine->output, &job->query->base.rules, error))
        return true;
    assay_answer_free(sample->answer);
    sample->answer = NULL;
    return false;
}

bool assay_engine_run(Engine *engine, Job job, Measurement *measurement, Error *error)
{
    measurement->sample = assay_sample_none();
    return assay_engine_start(engine, &job, error) && assay_engine_finish(engine, &job, measurement, error);
}

bool assay_entry_run(Entry *entry, Job job, const char *activity, Measurement *measurement)
{
    if (!assay_entry_stands(entry))
        return false;
    assay_entry_announce(entry, activity);
    Error fault;
    if (!assay_engine_run(assay_engine_of(entry), job, measurement, &fault))
        return assay_entry_blame(entry, &fault);
    return job.kind != JOB_TIMED || assay_entry_confirm(entry, &measurement->sample);
}

/* An engine that only the baseline names fails its own queries instead, and the check goes on. */
static bool rehearse(Run *run, System *system, Workload *workload, Error *error)
{
    (void)run;
    Engine *engine = (Engine *)system;
    Query *query = (Query *)workload;
    if (assay_engine_declines(engine, query) || engine->type->rehearse(engine, query, error) ||
        engine->is_implied)
        return true;
    if (engine->bench->input.cluster)
        assay_cluster_redact(engine->bench->input.cluster, error);
    return false;
}

static void set_sink(Engine *engine, Result *result, bool to_file)
{
    engine->has_file_sink = to_file;
    assay_json_set_text(result->fields, "sink", to_file ? "file" : "digest");
}

/* A check compares an engine with its own past, so unless --sink says otherwise it keeps the sink that it
 * had. */
static void choose_sink(Engine *engine, Query *query, Result *result)
{
    FOR_EACH_TABLE (query)
        for (size_t i = 0; !query->base.rules.typed && i < table->count; i++)
            query->needs_rows |= table->columns[i].kind == COLUMN_FLOAT;
    const Gate *gate = &engine->bench->run.gate;
    bool usual = engine->bench->has_file_sink || engine->type->always_writes || query->needs_rows;
    set_sink(engine, result, usual);
    if (engine->settings->sink != SINK_UNSTATED || engine->type->always_writes ||
        assay_gate_target(gate, result))
        return;
    set_sink(engine, result, !usual);
    if (!assay_gate_target(gate, result))
        set_sink(engine, result, usual);
}

static bool begin(Entry *entry, Error *error)
{
    Engine *engine = assay_engine_of(entry);
    Query *query = (Query *)entry->trial->workload;
    assay_json_set_bool(entry->result->fields, "batch", engine->type->is_batch);
    if (engine->type->describe)
        engine->type->describe(engine, query, entry->result->fields);
    choose_sink(engine, query, entry->result);
    const char *reason = assay_engine_declines(engine, query);
    return !reason || assay_fail_as(ERROR_DECLINED, error, "%s", reason);
}

static bool sample(Entry *entry, SampleKind kind, Sample *sample, Error *error)
{
    Engine *engine = assay_engine_of(entry);
    const Query *query = assay_query_of(entry->trial);
    Measurement measurement;
    if (!assay_engine_run(engine, (Job){.kind = kind == SAMPLE_VERIFIED ? JOB_VERIFIED : JOB_TIMED, query},
                          &measurement, error))
        return false;
    *sample = measurement.sample;
    if (kind != SAMPLE_VERIFIED)
        return true;
    engine->reported_state_bytes = measurement.state_bytes;
    assay_json_set_number(entry->result->fields, "rows_out", (double)assay_answer_total(sample->answer));
    assay_json_set_number(entry->result->fields, "late_rows", sample->late_rows);
    if (sample->late_rows > 0)
        assay_warn("%s on %s: %.0f rows came too late and were dropped; %s", query->base.name,
                   engine->system.name, sample->late_rows,
                   query->origin.tables[0]->is_auction ? "raise --disorder" : "widen the table's watermark");
    return true;
}

const SystemType assay_engine_system = {.rehearse = rehearse, .begin = begin, .sample = sample};
