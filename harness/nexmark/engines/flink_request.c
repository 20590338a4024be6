/* Turns a job into the request that the Flink launcher reads: settings, tables, query and sink. */
#include "harness/nexmark/engines/flink_request.h"

#include "harness/core/files.h"
#include "harness/core/lines.h"
#include "harness/nexmark/engines/flink_kafka.h"
#include "harness/nexmark/engines/sql.h"
#include "harness/nexmark/properties.h"

#include <inttypes.h>

/* For rows to get from the sources to the last window of a live job. */
#define LIVE_LINGER_MS 1000

bool assay_flink_settings(const Engine *engine, const char *name, json_object *settings, Error *error)
{
    OWNED char *path = assay_format("%s/flink/settings/%s.properties", engine->suite_dir, name);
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
           (job->kind == JOB_VERIFIED && assay_query_uses_clock(job->query));
}

/* Flink parses one file on one core, so it gets a file for each thread. */
static bool describe_files(const Engine *engine, const Job *job, Stream stream, json_object *options,
                           Error *error)
{
    int64_t rows = job->input->census.rows[stream], threads = engine->settings->threads;
    int64_t files = rows == 0 ? 1 : rows < threads ? rows : threads;
    OWNED char *dir = assay_format("%s/%s", engine->dir, assay_stream_names[stream]);
    assay_json_set_text(options, "connector", "filesystem");
    assay_json_set_text(options, "format", "assay-json");
    assay_json_set_text(options, "path", dir);
    assay_json_set_number(options, "assay-json.files", (double)files);
    if (is_held(job))
        assay_json_set_text(options, "source.monitor-interval", "1d");
    return assay_file_exists(dir) || deal_lines(job->input->paths[stream], dir, files, error);
}

static bool describe_topic(const Engine *engine, const Job *job, Stream stream, json_object *options,
                           Error *error)
{
    if (!is_held(job))
        assay_json_set_text(options, "scan.bounded.mode", "latest-offset");
    /* A reader with no partition would hold the watermark back for ever. */
    if (job->input->partitions < engine->settings->threads)
        assay_json_set_number(options, "scan.parallelism", job->input->partitions);
    return assay_flink_settings(engine, "kafka-source", options, error) &&
           assay_flink_kafka_options(engine, job->input, stream, options, error);
}

static bool add_table(const Engine *engine, const Job *job, Stream stream, json_object *tables, Error *error)
{
    OWNED char *path = assay_format("%s/flink/streams/%s.sql", engine->suite_dir, assay_stream_names[stream]);
    OWNED char *definition = assay_file_read(path, error);
    OWNED char *watermark = assay_format("%" PRId64 "ms", job->input->watermark_ms);
    OWNED_JSON *params = json_object_new_object();
    assay_json_set_text(params, "watermark", watermark);
    OWNED char *columns = definition ? assay_sql_expand(definition, params, error) : NULL;
    OWNED_JSON *options = json_object_new_object();
    if (!columns ||
        !(job->input->cluster ? describe_topic : describe_files)(engine, job, stream, options, error))
        return false;
    OWNED_BUFFER statement = {0};
    assay_buffer_print(&statement, "%s", columns);
    assay_sql_options(options, &statement);
    json_object_array_add(tables, json_object_new_string(statement.bytes));
    return true;
}

static bool add_sink(const Engine *engine, const Job *job, json_object *sink, Error *error)
{
    if (job->kind == JOB_LIVE)
        return assay_flink_settings(engine, "kafka-sink", sink, error) &&
               assay_flink_kafka_options(engine, job->input, RESULTS_TOPIC, sink, error);
    assay_json_set_text(sink, "connector", "assay-digest");
    assay_dir_remove(engine->output);
    if (!assay_engine_writes(engine, job))
        return true;
    assay_json_set_text(sink, "path", engine->output);
    return assay_dir_make(engine->output, error);
}

static void add_hold(const Job *job, const char *state_dir, json_object *hold)
{
    const Query *query = job->query;
    assay_json_set_text(hold, "dir", state_dir);
    assay_json_set_number(hold, "rows", (double)assay_input_events(job->input, query));
    assay_json_set_bool(hold, "drain", job->kind != JOB_STATE);
    if (job->kind == JOB_STATE || !assay_query_uses_clock(query))
        return;
    /* The last processing-time window must fire first. The launcher sees that only in a sink of its own. */
    if (job->kind == JOB_VERIFIED)
        assay_json_set_text(hold, "column", assay_json_text(query->clock, "count"));
    else
        assay_json_set_number(hold, "linger_ms", (double)assay_query_clock_ms(query) + LIVE_LINGER_MS);
}

static bool add_settings(const Engine *engine, const Job *job, const char *state_dir, json_object *settings,
                         Error *error)
{
    assay_json_set_number(settings, "parallelism.default", (double)engine->settings->threads);
    if (!assay_flink_settings(engine, "common", settings, error))
        return false;
    assay_json_merge(settings, job->query->settings);
    /* Without a folder, even a savepoint passes through Flink's memory, which takes 5 MiB at most. */
    OWNED char *url = assay_format("file://%s", state_dir);
    if (job->checkpoint_ms || is_held(job))
        assay_json_set_text(settings, "execution.checkpointing.dir", url);
    if (job->checkpoint_ms)
        assay_json_set_number(settings, "execution.checkpointing.interval", (double)job->checkpoint_ms);
    return job->kind != JOB_LIVE || assay_flink_settings(engine, "live", settings, error);
}

json_object *assay_flink_request(const Engine *engine, const Job *job, Error *error)
{
    OWNED char *state_dir = assay_format("%s/state", engine->dir);
    assay_dir_remove(state_dir);
    OWNED_JSON *request = json_object_new_object();
    json_object *tables = json_object_new_array();
    json_object_object_add(request, "tables", tables);
    OWNED char *query = assay_sql_expand(job->query->sql, job->query->params, error);
    assay_json_set_text(request, "query", query);
    bool ok = query && add_settings(engine, job, state_dir, assay_json_child(request, "settings"), error) &&
              add_sink(engine, job, assay_json_child(request, "sink"), error);
    for (Stream stream = PERSON; ok && stream < STREAM_COUNT; stream++)
        ok = !job->query->reads[stream] || add_table(engine, job, stream, tables, error);
    if (job->profile)
        assay_json_set_text(request, "profile", FLINK_STACKS);
    if (is_held(job))
        add_hold(job, state_dir, assay_json_child(request, "hold"));
    return ok ? json_object_get(request) : NULL;
}
