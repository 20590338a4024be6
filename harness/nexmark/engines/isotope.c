/* Runs a query on Isotope, as a child process for each job. */
#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/nexmark/column_types.h"
#include "harness/nexmark/engines/isotope_job.h"
#include "harness/nexmark/profile/perf.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPLAIN_TIMEOUT_MS 120000
#define COLUMN_INDENT "      "

typedef struct {
    Engine engine;
    char *program, *stats, *log, *state_dir;
    CompiledPlan plan;
    Process *process;
} Isotope;

static bool open_isotope(Engine *engine, Error *error)
{
    Isotope *isotope = (Isotope *)engine;
    isotope->stats = KEEP_FORMAT("%s/stats.json", engine->dir);
    isotope->log = KEEP_FORMAT("%s/log", engine->dir);
    isotope->state_dir = KEEP_FORMAT("%s/state", engine->dir);
    isotope->program = assay_keep(assay_program_find("isotope"));
    if (!isotope->program)
        return assay_fail(error, "cannot find the isotope command beside assay or in PATH; run `make`");
    assay_json_set_text(assay_engine_environment(engine, "versions"), "isotope", ASSAY_VERSION);
    return !engine->settings->profile || assay_perf_check(engine->dir, error);
}

/* An explanation ends with the sink, whose columns are its most indented lines. A nested type has spaces too.
 */
static void declare_columns(Query *query, char *explanation)
{
    static const char *const openers[] = {" ROW<", " ARRAY<", " MAP<", " MULTISET<"};
    for (char *gap; (gap = strstr(explanation, "\n\n")) && gap[2];)
        explanation = gap + 2;
    for (char *line; (line = strsep(&explanation, "\n"));) {
        char *type = line + strlen(line);
        if (strspn(line, " ") != strlen(COLUMN_INDENT))
            continue;

        for (size_t i = 0; i < COUNT_OF(openers); i++)
            type =
                strstr(line, openers[i]) && strstr(line, openers[i]) < type ? strstr(line, openers[i]) : type;
        for (char *at = line + strlen(COLUMN_INDENT); (at = strchr(at + 1, ' ')) && at < type;)
            type = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") >= strlen("INT") ? at : type;
        if (*type) {
            *type = '\0';
            assay_column_declare(query, line + strlen(COLUMN_INDENT), type + 1);
        }
    }
}

/* The suite's own queries are known to be sound, so of its pipelines only the first is tried, to find a
 * missing SDK. */
static bool rehearse(Engine *engine, Query *query, Error *error)
{
    Isotope *isotope = (Isotope *)engine;
    if (!assay_query_is_custom(query) && (isotope->plan.command || assay_isotope_runs_sql(engine, query)))
        return true;
    unlink(isotope->log);
    char *path = (char *)assay_isotope_job_write(engine, &(Job){.kind = JOB_VERIFIED, query},
                                                 isotope->program, &isotope->plan, error);
    ProcessSpec spec = {.argv = (char *[]){isotope->program, "explain", path, NULL},
                        .log_path = isotope->log};
    OWNED char *explanation = NULL;
    if (!path || !assay_process_run(&spec, EXPLAIN_TIMEOUT_MS, &explanation, error))
        return false;
    declare_columns(query, explanation);
    return true;
}

static void add_flags(const Isotope *isotope, const Job *job, Strings *argv)
{
    const NexmarkSettings *settings = isotope->engine.settings;
    assay_strings_add(argv, "--threads=%" PRId64, settings->threads);
    assay_strings_add(argv, "--stats=%s", isotope->stats);
    assay_strings_add(argv, "--digest");
    if (job->kind != JOB_LIVE && !job->writes)
        assay_strings_add(argv, "--discard");
    if (job->kind == JOB_STATE)
        assay_strings_add(argv, "--measure-state");
    if (job->checkpoint_ms) {
        assay_strings_add(argv, "--checkpoint=%" PRId64 "ms", job->checkpoint_ms);
        assay_strings_add(argv, "--state-dir=%s", isotope->state_dir);
    }
    if (settings->kafka_config)
        assay_strings_add(argv, "--kafka-config=%s", settings->kafka_config);
}

static bool start(Engine *engine, const Job *job, Error *error)
{
    Isotope *isotope = (Isotope *)engine;
    unlink(isotope->log);
    unlink(isotope->stats);
    assay_dir_remove(isotope->state_dir);
    const char *path = assay_isotope_job_write(engine, job, isotope->program, &isotope->plan, error);
    if (!path)
        return false;
    OWNED_STRINGS argv = {0};
    if (job->profile)
        assay_perf_record(engine->dir, &argv);
    assay_strings_add(&argv, "%s", isotope->program);
    assay_strings_add(&argv, "run");
    assay_strings_add(&argv, "%s", path);
    add_flags(isotope, job, &argv);
    ProcessSpec spec = {.argv = argv.items,
                        .log_path = isotope->log,
                        .out_path =
                            job->writes && assay_isotope_runs_sql(engine, job->query) ? engine->output : NULL,
                        .cores = (int)engine->settings->threads,
                        .needs = engine->bench->input.broker};
    isotope->process = assay_process_start(&spec, error);
    return isotope->process != NULL;
}

static bool read_stats(const Isotope *isotope, Measurement *measurement, Error *error)
{
    OWNED_JSON *stats = json_object_from_file(isotope->stats);
    if (!assay_json_text(stats, "digest"))
        return assay_process_blame(isotope->process, "left no statistics", error);
    assay_measurement_read(measurement, stats);
    assay_json_set_text(assay_json_child(assay_engine_environment(&isotope->engine, "settings"), "isotope"),
                        "simd", assay_json_text(stats, "simd"));
    return true;
}

static bool finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    Isotope *isotope = (Isotope *)engine;
    if (job->kind == JOB_LIVE)
        kill(isotope->process->pid, SIGUSR1); /* Ends its sources at the topics' present ends. */
    bool ok = assay_process_finish(isotope->process, engine->settings->suite.timeout_ms, error) &&
              read_stats(isotope, measurement, error);
    if (ok && job->profile && !assay_perf_read(engine->dir, isotope->program, job->profile, error))
        assay_warn("%s on isotope has no profile: %s", job->query->base.name, error->text);
    assay_process_stop(isotope->process);
    isotope->process = NULL;
    return ok;
}

static void close_isotope(Engine *engine)
{
    Isotope *isotope = (Isotope *)engine;
    assay_process_stop(isotope->process);
    free(isotope->plan.command);
}

const EngineType assay_isotope_engine = {
    .size = sizeof(Isotope),
    .work = assay_isotope_work,
    .has_snapshots = true,
    .has_live_mode = true,
    .open = open_isotope,
    .runs_sql = assay_isotope_runs_sql,
    .rehearse = rehearse,
    .start = start,
    .finish = finish,
    .close = close_isotope,
};
