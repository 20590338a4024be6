/* A pipeline takes its sources as parameters. A script has them in its tables. */
#include "harness/nexmark/engines/isotope_job.h"

#include "harness/core/files.h"
#include "harness/core/resources.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COMPILE_TIMEOUT_MS 120000

bool assay_isotope_runs_sql(const Engine *engine, const Query *query)
{
    return engine->settings->api == API_SQL || !query->pipeline;
}

static void add_params(const Engine *engine, const Job *job, Strings *argv)
{
    const Cluster *cluster = engine->bench->input.cluster;
    FOR_EACH_TABLE (job->query)
        assay_strings_add(argv, "--set=%s=%s", table->name, table->topic ? table->topic : table->path);
    if (cluster)
        assay_strings_add(argv, "--set=kafka=%s", cluster->address);
    if (job->kind == JOB_LIVE) {
        assay_strings_add(argv, "--set=bounded=false");
        assay_strings_add(argv, "--set=out_topic=%s", job->results);
    } else {
        assay_strings_add(argv, "--set=out=%s", engine->output);
    }
    /* SQL closes a window when its watermark is 1 ms short of the end, and a pipeline at the end. */
    if (job->query->origin.tables[0]->is_auction)
        assay_strings_add(argv, "--set=disorder=%" PRId64 "ms", job->query->origin.tables[0]->delay_ms - 1);
    json_object_object_foreach (job->query->params, name, value)
        assay_strings_add(argv, "--set=%s=%s", name, json_object_get_string(value));
}

/* In a step of its own, so that the SDK's time and memory are not counted as the engine's. */
static bool compile(const Engine *engine, const Job *job, const char *program, const char *path,
                    CompiledPlan *last, Error *error)
{
    bool in_go = engine->settings->api == API_GO && !job->query->file.is_users;
    OWNED char *compiler = in_go ? assay_program_find("nexmark-go") : assay_copy(program);
    if (!compiler)
        return assay_fail(error, "--api go needs the nexmark-go command beside assay or in PATH; run `make`");
    OWNED_STRINGS argv = {0};
    assay_strings_add(&argv, "%s", compiler);
    assay_strings_add(&argv, "compile");
    assay_strings_add(&argv, "%s", in_go ? job->query->file.name : job->query->pipeline);
    add_params(engine, job, &argv);
    OWNED_BUFFER command = {0};
    for (size_t i = 0; i < argv.count; i++)
        assay_buffer_print(&command, "%s\n", argv.items[i]);
    if (last->command && command.bytes && strcmp(last->command, command.bytes) == 0)
        return true;
    OWNED char *plan = NULL;
    OWNED char *log = assay_format("%s/log", engine->dir);
    /* Lets a pipeline in any folder import from "nexmark". */
    OWNED char *packages = assay_format("NODE_PATH=%s/..", engine->bench->suite_dir);
    ProcessSpec spec = {.argv = argv.items, .env = (char *[]){packages, NULL}, .log_path = log};
    if (!assay_process_run(&spec, COMPILE_TIMEOUT_MS, &plan, error) || !assay_file_write(path, plan, error))
        return false;
    free(last->command);
    last->command = assay_buffer_take(&command);
    return true;
}

static json_object *connector_for(const Engine *engine, const char *topic, const char *path)
{
    json_object *options = json_object_new_object();
    assay_json_set_text(options, "connector", topic ? "kafka" : "filesystem");
    assay_json_set_text(options, "format", "json");
    assay_json_set_text(options, topic ? "topic" : "path", topic ? topic : path);
    if (topic)
        assay_json_set_text(options, "properties.bootstrap.servers", engine->bench->input.cluster->address);
    return options;
}

/* The query is a bare SELECT, whose rows go to standard output, unless the job is live. */
static bool write_script(const Engine *engine, const Job *job, const char *path, Error *error)
{
    const Query *query = job->query;
    const Script *script = assay_job_script(job);
    OWNED_BUFFER sql = {0};
    bool ok = true;
    FOR_EACH_TABLE (query) {
        OWNED_JSON *options = connector_for(engine, table->topic, table->path);
        if (table->topic)
            assay_json_set_text(options, "scan.startup.mode", "earliest-offset");
        if (table->topic && job->kind != JOB_LIVE)
            assay_json_set_text(options, "scan.bounded.mode", "latest-offset");
        ok = ok && assay_query_define(query, table, options, &sql, error);
        assay_buffer_print(&sql, ";\n");
    }
    for (const SqlStatement *statement = script->items; ok && statement < script->items + script->count;
         statement++) {
        OWNED_BUFFER setting = {0};
        assay_buffer_print(&setting, "SET ");
        assay_sql_quote(statement->name, '\'', &setting);
        assay_buffer_print(&setting, " = ");
        assay_sql_quote(statement->text, '\'', &setting);
        ok = assay_query_expand(query, statement->kind == SQL_SET ? setting.bytes : statement->text,
                                DIALECT_FLINK, &sql, error);
        assay_buffer_print(&sql, ";\n");
    }
    if (job->kind == JOB_LIVE) {
        OWNED_JSON *options = connector_for(engine, job->results, NULL);
        assay_json_set_text(options, "json.encode.retractions", "true");
        assay_buffer_print(&sql, "CREATE TABLE assay_results");
        assay_sql_options(options, &sql);
        assay_buffer_print(&sql, " AS\n");
    }
    return ok && assay_query_expand(query, script->query, DIALECT_FLINK, &sql, error) &&
           assay_file_write(path, sql.bytes, error);
}

const char *assay_isotope_job_write(const Engine *engine, const Job *job, const char *program,
                                    CompiledPlan *last, Error *error)
{
    bool is_sql = assay_isotope_runs_sql(engine, job->query);
    const char *path = KEEP_FORMAT("%s/%s", engine->dir, is_sql ? "job.sql" : "plan.json");
    return (is_sql ? write_script(engine, job, path, error)
                   : compile(engine, job, program, path, last, error))
               ? path
               : NULL;
}
