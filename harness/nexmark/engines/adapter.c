/* Runs jobs on a user's engine, with the commands and the signals that its YAML file gives. */
#include "harness/core/claims.h"
#include "harness/core/cleanup.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/footprint.h"
#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/nexmark/engines/adapter_job.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_MS 100
#define EXIT_GRACE_MS 10000
#define SLACK_BYTES (4 << 20) /* by which the kernel's counts of pages may be off */

typedef struct {
    Engine engine;
    EngineType type;
    Description file;
    char *log, *server_log, *metrics;
    Cleanup *stop; /* set from `start` until `stop` has run */
    Process *server, *process;
    Footprint *footprint;
    double began_ms, inherited_bytes;
    bool starts_early;
} Adapter;

static int64_t timeout_of(const Adapter *adapter)
{
    return adapter->file.timeout_ms ? adapter->file.timeout_ms : adapter->engine.settings->suite.timeout_ms;
}

/* `job` is NULL for the commands that belong to none. A program is also looked for beside `assay`. */
static Strings expand(const Adapter *adapter, const Strings *command, const Job *job)
{
    OWNED_JSON *values = assay_adapter_values(&adapter->engine, &adapter->file, job);
    Strings argv = {0};
    assay_command_expand(command, values, &argv);
    OWNED char *name = argv.count && !strchr(argv.items[0], '/') ? argv.items[0] : NULL;
    char *found = name ? assay_program_find(name) : NULL;
    if (name)
        argv.items[0] = found ? found : assay_copy(name);
    return argv;
}

static bool run_command(const Adapter *adapter, const Strings *command, char **output, Error *error)
{
    OWNED_STRINGS argv = expand(adapter, command, NULL);
    unlink(adapter->log);
    return assay_process_run(&(ProcessSpec){.argv = argv.items, .log_path = adapter->log},
                             timeout_of(adapter), output, error);
}

/* Its scripts and their data are among the words of its commands. */
static bool claim_files(const Adapter *adapter, Error *error)
{
    const Description *file = &adapter->file;
    const Strings *commands[] = {&file->version, &file->start, &file->run, &file->live, &file->stop};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        OWNED_STRINGS argv = expand(adapter, commands[i], NULL);
        for (size_t word = 0; word < argv.count; word++) {
            const char *equals = strchr(argv.items[word], '=');
            const char *path = equals && argv.items[word][0] == '-' ? equals + 1 : argv.items[word];
            if (assay_file_exists(path) && !assay_file_is_stream(path) &&
                !assay_claim_input(path, "the engine's file", error))
                return false;
        }
    }
    return true;
}

static void record_start_up(const Adapter *adapter, bool timed)
{
    json_object *record =
        assay_json_child(assay_engine_environment(&adapter->engine, "settings"), "adapters");
    assay_json_set_bool(assay_json_child(record, adapter->file.name), "start_up_timed", timed);
}

static bool open_adapter(Engine *engine, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    const Description *file = &adapter->file;
    OWNED char *work = assay_format("%s/work", engine->dir);
    adapter->log = KEEP_FORMAT("%s/log", engine->dir);
    adapter->server_log = KEEP_FORMAT("%s/server.log", engine->dir);
    adapter->metrics = KEEP_FORMAT("%s/metrics.json", engine->dir);
    if (!assay_dir_make(work, error) || !claim_files(adapter, error))
        return false;
    if (!file->ready)
        assay_warn("%s gives no \"ready\" signal, so its times include its start-up", file->name);
    record_start_up(adapter, !file->ready);
    if (file->version.count == 0)
        return true;
    OWNED char *version = NULL;
    if (!run_command(adapter, &file->version, &version, error))
        return assay_fail_within(error, "the version of %s", file->name);
    version[strcspn(version, "\n")] = '\0';
    assay_json_set_text(assay_engine_environment(engine, "versions"), file->name, version);
    return true;
}

/* An empty list allows everything. */
static bool allows(const Strings *list, const char *name)
{
    return list->count == 0 || assay_strings_has(list, name);
}

static const char *declines(const Engine *engine, const Query *query)
{
    const Description *file = &((const Adapter *)engine)->file;
    bool on_kafka = engine->bench->input.cluster;
    if (!allows(&file->sources, on_kafka ? "kafka" : "files"))
        return on_kafka ? "it does not read Kafka" : "it does not read files";
    return allows(&file->queries, query->file.name) || allows(&file->queries, query->base.name)
               ? NULL
               : "it does not have this query";
}

static void run_stop_command(void *argument)
{
    const Adapter *adapter = argument;
    Error error;
    if (adapter->file.stop.count && !run_command(adapter, &adapter->file.stop, NULL, &error))
        assay_warn("stopping %s: %s", adapter->file.name, error.text);
}

/* Gives the job's peak memory; NaN if it was too short to be seen. */
static double stop_watching(Adapter *adapter)
{
    double seen = adapter->footprint ? assay_footprint_end(adapter->footprint) : 0;
    adapter->footprint = NULL;
    double reported = adapter->process ? (double)adapter->process->peak_rss_bytes : 0;
    seen = reported > adapter->inherited_bytes + SLACK_BYTES ? fmax(seen, reported) : seen;
    return seen > 0 ? seen : NAN;
}

static void shut_down(Adapter *adapter)
{
    stop_watching(adapter);
    assay_process_stop(adapter->process);
    assay_cleanup_run(adapter->stop);
    assay_process_stop(adapter->server);
    adapter->process = adapter->server = NULL;
    adapter->stop = NULL;
}

static bool await_server(Adapter *adapter, Error *error)
{
    for (double deadline = assay_clock_ms() + (double)timeout_of(adapter); assay_clock_ms() < deadline;) {
        bool ended = assay_process_wait(adapter->server, LOOK_MS);
        OWNED char *said = assay_file_read(adapter->server_log, error);
        if (said && strstr(said, adapter->file.started))
            return true;
        if (ended)
            return assay_process_blame(adapter->server, "ended without its \"started\" signal", error);
    }
    return assay_process_blame(adapter->server, "timed out before its \"started\" signal", error);
}

static bool start_up(Adapter *adapter, Error *error)
{
    const Description *file = &adapter->file;
    if (file->start.count) {
        OWNED_STRINGS argv = expand(adapter, &file->start, NULL);
        unlink(adapter->server_log);
        ProcessSpec spec = {.argv = argv.items,
                            .log_path = adapter->server_log,
                            .cores = (int)adapter->engine.settings->threads};
        if (!(adapter->server = assay_process_start(&spec, error)))
            return false;
    }
    adapter->stop = assay_cleanup_add(run_stop_command, adapter);
    if (!adapter->server)
        return true;
    return file->started ? await_server(adapter, error)
                         : assay_process_finish(adapter->server, timeout_of(adapter), error);
}

/* Waits for a line of output that holds `text`; or, if that is NULL, for a clean exit. */
static bool await_signal(const Adapter *adapter, const char *text, Error *error)
{
    Process *process = adapter->process;
    for (double deadline = assay_clock_ms() + (double)timeout_of(adapter); assay_clock_ms() < deadline;) {
        /* Looked at first, so that its last lines are still read. */
        bool ended = assay_process_wait(process, 0);
        const char *line = assay_process_read_line(process, LOOK_MS, &(Error){0});
        if (line && text && strstr(line, text))
            return true;
        if (assay_process_is_stranded(process))
            break;
        if (line || !ended)
            continue;
        if (!assay_process_finish(process, 0, error))
            return false;
        OWNED char *what = assay_format("exited without printing \"%s\"", text ? text : "");
        return !text || assay_process_blame(process, what, error);
    }
    return assay_process_blame_timeout(process, timeout_of(adapter), error);
}

/* An engine need not listen, so a closed pipe is no fault. */
static void tell(const Adapter *adapter, const char *line)
{
    assay_process_write(adapter->process, line, &(Error){0});
}

/* Whatever a broken job left behind must not touch the next, which therefore gets a fresh start. */
static bool broke(Adapter *adapter)
{
    shut_down(adapter);
    return false;
}

static bool check_program(const Adapter *adapter, const Strings *command, const Job *job, Error *error)
{
    OWNED_STRINGS argv = expand(adapter, command, job);
    return (strchr(argv.items[0], '/') && access(argv.items[0], X_OK) == 0) ||
           assay_fail(error, "cannot start %s: there is no such program", argv.items[0]);
}

static bool rehearse(Engine *engine, Query *query, Error *error)
{
    const Job *job = &(Job){.kind = JOB_VERIFIED, query};
    Adapter *adapter = (Adapter *)engine;
    const Description *file = &adapter->file;
    bool goes_live = engine->bench->input.cluster && file->live.count &&
                     !assay_settings_skips(engine->settings, "latency");
    return ((adapter->stop || start_up(adapter, error)) && check_program(adapter, &file->run, job, error) &&
            (!goes_live || check_program(adapter, &file->live, job, error))) ||
           broke(adapter);
}

static bool has_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

/* A job that has results before it is told to go, as when its signal was not flushed, is timed from its
 * start. */
static bool starts_early(Adapter *adapter)
{
    if (!has_bytes(adapter->engine.output))
        return false;
    if (!adapter->starts_early)
        assay_warn(
            "%s wrote results before \"go\", so such jobs are timed with their start-up; flush the \"ready\" "
            "signal, then wait for that line",
            adapter->file.name);
    record_start_up(adapter, true);
    adapter->starts_early = true;
    return true;
}

/* An engine that stops at SQL which was not written for it has given no wrong answer. */
static bool blame_job(Adapter *adapter, const Job *job, Error *error)
{
    const Description *file = &adapter->file;
    const Query *query = job->query;
    OWNED char *own = file->query ? assay_adapter_own_text(file, query) : NULL;
    if (file->query && !own && job->kind == JOB_VERIFIED && error->code == ERROR_EXITED) {
        OWNED char *place =
            query->file.is_users ? assay_format("%s/%s", query->file.dir, file->name) : assay_copy(file->dir);
        assay_error_prefix(error, "it cannot run the query as Flink spells it; give it %s/%s" QUERY_ENDING,
                           place, query->file.name);
        error->code = ERROR_DECLINED;
    }
    return broke(adapter);
}

static bool start(Engine *engine, const Job *job, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    const Description *file = &adapter->file;
    OWNED_BUFFER setup = {0};
    OWNED_BUFFER timed = {0};
    if ((file->query && !assay_adapter_sql(engine, file, job, &setup, &timed, error)) ||
        (!adapter->stop && !start_up(adapter, error)))
        return broke(adapter);
    unlink(adapter->log);
    unlink(adapter->metrics);
    OWNED_STRINGS argv = expand(adapter, job->kind == JOB_LIVE ? &file->live : &file->run, job);
    ProcessSpec spec = {.argv = argv.items,
                        .log_path = adapter->log,
                        .pipe_in = true,
                        .pipe_out = true,
                        .cores = (int)engine->settings->threads,
                        .needs = engine->bench->input.broker};
    adapter->inherited_bytes = assay_footprint_inherited();
    if (!(adapter->process = assay_process_start(&spec, error)))
        return broke(adapter);
    adapter->footprint = assay_footprint_watch(adapter->process->pid);
    tell(adapter, file->query ? setup.bytes : "");
    if (file->ready && !await_signal(adapter, file->ready, error))
        return blame_job(adapter, job, error);
    adapter->began_ms =
        file->ready && !starts_early(adapter) ? assay_clock_ms() : adapter->process->started_ms;
    tell(adapter, file->query ? timed.bytes : "go\n");
    if (file->query)
        assay_process_close_input(adapter->process);
    return true;
}

static bool read_metrics(Adapter *adapter, const Job *job, Measurement *measurement, Error *error)
{
    OWNED_JSON *metrics = json_object_from_file(adapter->metrics);
    if (assay_file_exists(adapter->metrics) && !json_object_is_type(metrics, json_type_object))
        return assay_fail(error, "its {metrics} file is not a JSON object");
    assay_measurement_read(measurement, metrics);
    Sample *sample = &measurement->sample;
    double peak_bytes = stop_watching(adapter);
    /* With a server, the command is only a client, and its own use of the machine says nothing. */
    if (!adapter->server && isnan(sample->cpu_seconds))
        sample->cpu_seconds = adapter->process->cpu_seconds;
    if (!adapter->server && isnan(sample->peak_bytes))
        sample->peak_bytes = peak_bytes;
    if (job->writes && !assay_file_exists(adapter->engine.output))
        return assay_fail(error, "it wrote nothing to {output}");
    /* An engine's own digest is trusted only for jobs that write nothing. */
    if (adapter->engine.has_file_sink)
        *sample->digest = '\0';
    return job->kind == JOB_LIVE || adapter->engine.has_file_sink || adapter->type.always_writes ||
           *sample->digest || assay_fail(error, "its {metrics} file has no \"digest\"");
}

static bool finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    if (job->kind == JOB_LIVE)
        tell(adapter, "end\n");
    if (!await_signal(adapter, adapter->file.done, error))
        return blame_job(adapter, job, error);
    double elapsed_ms = assay_clock_ms() - adapter->began_ms;
    if (!adapter->process->ended)
        kill(-adapter->process->pid, SIGTERM);
    if (!assay_process_wait(adapter->process, EXIT_GRACE_MS)) {
        assay_process_blame(adapter->process, "did not exit on SIGTERM after its \"done\" signal", error);
        return broke(adapter);
    }
    if (!read_metrics(adapter, job, measurement, error))
        return broke(adapter);
    measurement->sample.elapsed_ms = elapsed_ms;
    assay_process_stop(adapter->process);
    adapter->process = NULL;
    return true;
}

static void close_adapter(Engine *engine)
{
    shut_down((Adapter *)engine);
}

Engine *assay_adapter_new(const char *path, Error *error)
{
    Adapter *adapter = KEEP_NEW(1, Adapter);
    const Description *file = &adapter->file;
    if (!assay_description_read(&adapter->file, path, error))
        return NULL;
    adapter->type = (EngineType){
        .has_live_mode = file->live.count > 0,
        .is_batch = file->kind && strcmp(file->kind, "batch") == 0,
        .always_writes = !file->digest && !file->digest_query,
        .open = open_adapter,
        .declines = declines,
        .rehearse = rehearse,
        .start = start,
        .finish = finish,
        .close = close_adapter,
    };
    adapter->engine = (Engine){.system.name = file->name, .type = &adapter->type};
    return &adapter->engine;
}
