/* Turns a job into the request that the Flink launcher reads: settings, tables, query and sink. */
#include "harness/nexmark/engines/flink_request.h"

#include "harness/core/files.h"
#include "harness/core/lines.h"
#include "harness/nexmark/engines/flink_kafka.h"

#include "harness/nexmark/properties.h"

#include <inttypes.h>
#include <string.h>

/* For rows to get from the sources to the last window of a live job. */
#define LIVE_LINGER_MS 1000
#define SINK_PREFIX "kafka-sink."

bool assay_flink_settings(const Engine *engine, const char *name, json_object *settings, Error *error)
{
    OWNED char *path = assay_format("%s/flink/settings/%s.properties", engine->bench->suite_dir, name);
    return assay_properties_read(path, settings, error);
}

/* Line i goes to file i % count, so each file covers all of event time and no row becomes late. */
static bool deal_lines(const char *from, const char *dir, int64_t count, Error *error)
{
    OWNED_LINES lines = {0};
    OWNED AtomicFile *files = assay_alloc(count, sizeof *files);
    bool ok = assay_lines_open(&lines, from, error) && assay_dir_make(dir, error);
    for (int64_t i = 0; ok && i < count; i++) {
        OWNED char *path = assay_format("%s/part-%" PRId64 ".jsonl", dir, i);
        ok = assay_atomic_open(&files[i], path, error);
        files[i].unsynced = true;
    }
    for (int64_t line = 0; ok && assay_lines_next(&lines); line++) {
        fwrite(lines.text, 1, lines.length, files[line % count].stream);
        putc('\n', files[line % count].stream);
    }
    ok = ok && assay_lines_check(&lines, error);
    for (int64_t i = 0; i < count; i++) {
        ok = ok && assay_atomic_commit(&files[i], error);
        assay_atomic_discard(&files[i]);
    }
    return ok;
}

/* A job that must outlast its input has sources that never end, and the launcher ends it. */
static bool is_held(const Job *job)
{
    return job->kind == JOB_STATE || job->kind == JOB_LIVE ||
           (job->kind == JOB_VERIFIED && job->query->base.varies);
}

/* Flink parses one file on one core, so it gets a file for each thread. Which rows are late depends on the
 * order of the lines, so a table that may have some stays in one. */
static bool describe_files(const Engine *engine, const Job *job, const SourceTable *table,
                           json_object *options, Error *error)
{
    bool keeps_order =
        !table->is_auction && table->has_watermark && (!table->time || table->disorder_ms > table->delay_ms);
    int64_t threads = keeps_order ? 1 : engine->settings->threads, files = table->rows == 0 ? 1
                                                                           : table->rows < threads
                                                                               ? table->rows
                                                                               : threads;
    OWNED char *dir = assay_format("%s/table-%zu", engine->dir, table->number);
    assay_json_set_text(options, "connector", "filesystem");
    assay_json_set_text(options, "format", "assay-json");
    assay_json_set_text(options, "path", dir);
    assay_json_set_number(options, "assay-json.files", job->kind == JOB_BATCH ? 1 : (double)files);
    if (is_held(job))
        assay_json_set_text(options, "source.monitor-interval", "1d");
    return assay_file_exists(dir) || deal_lines(table->path, dir, files, error);
}

static bool describe_topic(const Engine *engine, const Job *job, const SourceTable *table,
                           json_object *options, Error *error)
{
    if (!is_held(job))
        assay_json_set_text(options, "scan.bounded.mode", "latest-offset");
    /* A reader with no partition would hold the watermark back for ever. */
    if (table->partitions < engine->settings->threads)
        assay_json_set_number(options, "scan.parallelism", table->partitions);
    return assay_flink_settings(engine, "kafka-source", options, error) &&
           assay_flink_kafka_options(engine, table->topic, options, error);
}

/* Flink's own connector for files cannot look a row up. */
static bool describe_source(const Engine *engine, const Job *job, const SourceTable *table,
                            json_object *options, Error *error)
{
    if (!table->is_lookup)
        return (table->topic ? describe_topic : describe_files)(engine, job, table, options, error);
    assay_json_set_text(options, "connector", "assay-lookup");
    assay_json_set_text(options, "format", "json");
    assay_json_set_text(options, "path", table->path);
    return true;
}

static bool add_sql(const Engine *engine, const Job *job, json_object *request, Error *error)
{
    const Script *script = assay_job_script(job);
    json_object *definitions = json_object_new_array();
    json_object_object_add(request, "definitions", definitions);
    FOR_EACH_TABLE (job->query) {
        OWNED_JSON *options = json_object_new_object();
        OWNED_BUFFER sql = {0};
        if (!describe_source(engine, job, table, options, error) ||
            !assay_query_define(job->query, table, options, &sql, error))
            return false;
        json_object_array_add(definitions, json_object_new_string(sql.bytes));
    }
    for (size_t i = 0; i <= script->count; i++) {
        OWNED_BUFFER sql = {0};
        if (!assay_query_expand(job->query, i < script->count ? script->items[i].text : script->query,
                                DIALECT_FLINK, &sql, error))
            return false;
        if (i == script->count)
            assay_json_set_text(request, "query", sql.bytes);
        else if (script->items[i].kind == SQL_SET)
            assay_json_set_text(assay_json_child(request, "settings"), script->items[i].name, sql.bytes);
        else
            json_object_array_add(definitions, json_object_new_string(sql.bytes));
    }
    return true;
}

static bool describe_results_topic(const Engine *engine, const Job *job, json_object *sink, Error *error)
{
    if (!assay_flink_settings(engine, "kafka-sink", sink, error))
        return false;
    json_object_object_foreach (job->query->settings, name, value)
        if (strncmp(name, SINK_PREFIX, strlen(SINK_PREFIX)) == 0)
            json_object_object_add(sink, name + strlen(SINK_PREFIX), json_object_get(value));
    return assay_flink_kafka_options(engine, job->results, sink, error);
}

static bool add_sink(const Engine *engine, const Job *job, json_object *sink, Error *error)
{
    if (job->kind == JOB_LIVE)
        return describe_results_topic(engine, job, sink, error);
    assay_json_set_text(sink, "connector", "assay-digest");
    if (job->writes)
        assay_json_set_text(sink, "path", engine->output);
    return !job->writes || assay_dir_make(engine->output, error);
}

static void add_hold(const Job *job, const char *state_dir, json_object *hold)
{
    const Query *query = job->query;
    assay_json_set_text(hold, "dir", state_dir);
    assay_json_set_number(hold, "rows", (double)assay_query_events(query));
    assay_json_set_bool(hold, "drain", job->kind != JOB_STATE);
    if (job->kind == JOB_STATE || !query->base.varies)
        return;
    /* The last processing-time window must fire first. The launcher sees that only in a sink of its own. */
    if (job->kind == JOB_VERIFIED)
        assay_json_set_text(hold, "column", assay_json_text(query->clock, "count"));
    else
        assay_json_set_number(hold, "linger_ms", (double)assay_query_clock_ms(query) + LIVE_LINGER_MS);
}

/* These come after the query's own, which cannot change them. */
static bool add_job_settings(const Engine *engine, const Job *job, const char *state_dir,
                             json_object *settings, Error *error)
{
    assay_json_set_number(settings, "parallelism.default", (double)engine->settings->threads);
    if (job->kind == JOB_BATCH)
        assay_json_set_text(settings, "execution.runtime-mode", "batch");
    /* Without a folder, even a savepoint passes through Flink's memory, which takes 5 MiB at most. */
    OWNED char *url = assay_format("file://%s", state_dir);
    if (job->checkpoint_ms || is_held(job))
        assay_json_set_text(settings, "execution.checkpointing.dir", url);
    json_object_object_del(settings, "execution.checkpointing.interval");
    if (job->checkpoint_ms)
        assay_json_set_number(settings, "execution.checkpointing.interval", (double)job->checkpoint_ms);
    return job->kind != JOB_LIVE || assay_flink_settings(engine, "live", settings, error);
}

json_object *assay_flink_request(const Engine *engine, const Job *job, Error *error)
{
    OWNED char *state_dir = assay_format("%s/state", engine->dir);
    assay_dir_remove(state_dir);
    OWNED_JSON *request = json_object_new_object();
    json_object *settings = assay_json_child(request, "settings");
    if (!assay_flink_settings(engine, "common", settings, error))
        return NULL;
    if (!job->is_lean)
        assay_json_merge(settings, job->query->settings);
    if (job->profile)
        assay_json_set_text(request, "profile", FLINK_STACKS);
    if (is_held(job))
        add_hold(job, state_dir, assay_json_child(request, "hold"));
    bool ok = add_sql(engine, job, request, error) &&
              add_job_settings(engine, job, state_dir, settings, error) &&
              add_sink(engine, job, assay_json_child(request, "sink"), error);
    return ok ? json_object_get(request) : NULL;
}
