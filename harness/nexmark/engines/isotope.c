/* Runs a query's pipeline on Isotope, as a child process for each job. */
#include "harness/core/files.h"
#include "harness/core/process.h"
#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/nexmark/engines/engine.h"
#include "harness/nexmark/profile/perf.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPILE_TIMEOUT_MS 120000

typedef struct {
    Engine engine;
    char *program, *plan, *stats, *log, *state_dir;
    char *compiler; /* the command that turns a query into a plan */
    char *compiled; /* the command that made the plan */
    Process *process;
} Isotope;

static bool open_isotope(Engine *engine, Error *error)
{
    Isotope *isotope = (Isotope *)engine;
    isotope->plan = assay_format("%s/plan.json", engine->dir);
    isotope->stats = assay_format("%s/stats.json", engine->dir);
    isotope->log = assay_format("%s/log", engine->dir);
    isotope->state_dir = assay_format("%s/state", engine->dir);
    isotope->program = assay_program_find("isotope");
    if (!isotope->program)
        return assay_fail(error, "cannot find the isotope command beside assay or in PATH; run `make`");
    isotope->compiler = assay_program_find(engine->settings->api == API_GO ? "nexmark-go" : "isotope");
    if (!isotope->compiler)
        return assay_fail(error, "--api go needs the nexmark-go command beside assay or in PATH; run `make`");
    assay_json_set_text(assay_json_child(engine->environment, "versions"), "isotope", ASSAY_VERSION);
    return !engine->settings->profile || assay_perf_check(engine->dir, error);
}

static void add_params(const Engine *engine, const Job *job, Strings *argv)
{
    const Input *input = job->input;
    char *const *places = input->cluster ? input->topics.names : input->paths;
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++)
        if (job->query->reads[stream])
            assay_strings_add(argv, "--set=%s=%s", assay_stream_names[stream], places[stream]);
    if (input->cluster)
        assay_strings_add(argv, "--set=kafka=%s", input->cluster->address);
    if (job->kind == JOB_LIVE) {
        assay_strings_add(argv, "--set=bounded=false");
        assay_strings_add(argv, "--set=out_topic=%s", input->topics.names[RESULTS_TOPIC]);
    } else {
        assay_strings_add(argv, "--set=out=%s", engine->output);
    }
    assay_strings_add(argv, "--set=disorder=%" PRId64 "ms", job->input->watermark_ms);
    json_object_object_foreach (job->query->params, name, value)
        assay_strings_add(argv, "--set=%s=%s", name, json_object_get_string(value));
}

/* In a step of its own, so that the SDK's time and memory are not counted as the engine's. */
static bool compile(Isotope *isotope, const Job *job, Error *error)
{
    OWNED_STRINGS argv = {0};
    bool in_go = isotope->engine.settings->api == API_GO && !job->query->is_users;
    assay_strings_add(&argv, "%s", in_go ? isotope->compiler : isotope->program);
    assay_strings_add(&argv, "compile");
    assay_strings_add(&argv, "%s", in_go ? job->query->file : job->query->pipeline);
    add_params(&isotope->engine, job, &argv);
    OWNED_BUFFER command = {0};
    for (size_t i = 0; i < argv.count; i++)
        assay_buffer_print(&command, "%s\n", argv.items[i]);
    if (isotope->compiled && command.bytes && strcmp(isotope->compiled, command.bytes) == 0)
        return true;
    OWNED char *plan = NULL;
    /* Lets a pipeline in any folder import from "nexmark". */
    OWNED char *packages = assay_format("NODE_PATH=%s/..", isotope->engine.suite_dir);
    ProcessSpec spec = {.argv = argv.items, .env = (char *[]){packages, NULL}, .log_path = isotope->log};
    if (!assay_process_run(&spec, COMPILE_TIMEOUT_MS, &plan, error) ||
        !assay_file_write(isotope->plan, plan, error))
        return false;
    free(isotope->compiled);
    isotope->compiled = assay_buffer_take(&command);
    return true;
}

/* The suite's own pipelines are known to be sound, so of those only the first is tried, to find a missing
 * SDK. */
static bool rehearse(Engine *engine, const Job *job, Error *error)
{
    Isotope *isotope = (Isotope *)engine;
    if (!assay_query_is_custom(job->query) && isotope->compiled)
        return true;
    unlink(isotope->log);
    ProcessSpec check = {.argv = (char *[]){isotope->program, "check", isotope->plan, NULL},
                         .log_path = isotope->log};
    return compile(isotope, job, error) && assay_process_run(&check, COMPILE_TIMEOUT_MS, NULL, error);
}

static void add_flags(const Isotope *isotope, const Job *job, Strings *argv)
{
    const NexmarkSettings *settings = isotope->engine.settings;
    assay_strings_add(argv, "--threads=%" PRId64, settings->threads);
    assay_strings_add(argv, "--stats=%s", isotope->stats);
    assay_strings_add(argv, "--digest");
    if (job->kind != JOB_LIVE && !assay_engine_writes(&isotope->engine, job))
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
    unlink(engine->output);
    assay_dir_remove(isotope->state_dir);
    if (!compile(isotope, job, error))
        return false;
    OWNED_STRINGS argv = {0};
    if (job->profile)
        assay_perf_record(engine->dir, &argv);
    assay_strings_add(&argv, "%s", isotope->program);
    assay_strings_add(&argv, "run");
    assay_strings_add(&argv, "%s", isotope->plan);
    add_flags(isotope, job, &argv);
    ProcessSpec spec = {.argv = argv.items,
                        .log_path = isotope->log,
                        .cores = (int)engine->settings->threads,
                        .needs = engine->broker};
    isotope->process = assay_process_start(&spec, error);
    return isotope->process != NULL;
}

static bool read_stats(const Isotope *isotope, Measurement *measurement, Error *error)
{
    OWNED_JSON *stats = json_object_from_file(isotope->stats);
    if (!assay_json_text(stats, "digest"))
        return assay_process_blame(isotope->process, "left no statistics", error);
    assay_measurement_read(measurement, stats);
    json_object *settings =
        assay_json_child(assay_json_child(isotope->engine.environment, "settings"), "isotope");
    assay_json_set_text(settings, "simd", assay_json_text(stats, "simd"));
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
        assay_warn("%s on isotope has no profile: %s", job->query->name, error->text);
    assay_process_stop(isotope->process);
    isotope->process = NULL;
    return ok;
}

static void close_isotope(Engine *engine)
{
    Isotope *isotope = (Isotope *)engine;
    assay_process_stop(isotope->process);
    free(isotope->program);
    free(isotope->compiler);
    free(isotope->plan);
    free(isotope->stats);
    free(isotope->log);
    free(isotope->state_dir);
    free(isotope->compiled);
}

const EngineType assay_isotope_engine = {
    .name = "isotope",
    .size = sizeof(Isotope),
    .work = assay_isotope_work,
    .open = open_isotope,
    .rehearse = rehearse,
    .start = start,
    .finish = finish,
    .close = close_isotope,
};
