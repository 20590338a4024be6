/* Runs jobs on a user's engine, with the commands and the signals that its YAML file gives. */
#include "harness/nexmark/engines/adapter.h"

#include "common/count.h"
#include "common/duration.h"
#include "harness/compare/jsonl.h"
#include "harness/core/claims.h"
#include "harness/core/cleanup.h"
#include "harness/core/clock.h"
#include "harness/core/files.h"
#include "harness/core/process.h"
#include "harness/core/progress.h"
#include "harness/core/resources.h"
#include "harness/gate/gate.h"
#include "harness/nexmark/engines/description.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOOK_MS 100
#define EXIT_GRACE_MS 10000

typedef struct {
    Engine engine;
    EngineType type;
    Description file;
    char *work, *log, *server_log, *metrics;
    Cleanup *stop; /* set from `start` until `stop` has run */
    Process *server, *process;
    double began_ms;
    bool starts_early;
} Adapter;

static int64_t timeout_of(const Adapter *adapter)
{
    return adapter->file.timeout_ms ? adapter->file.timeout_ms : adapter->engine.settings->suite.timeout_ms;
}

static void set_count(json_object *values, const char *name, int64_t count)
{
    OWNED char *text = assay_format("%" PRId64, count);
    assay_json_set_text(values, name, text);
}

/* As JSON, with durations in milliseconds, so that an adapter need parse nothing else. */
static void set_params(json_object *values, const Query *query)
{
    OWNED_JSON *params = json_object_new_object();
    json_object_object_foreach (query->params, name, value) {
        const char *text = json_object_get_string(value);
        int64_t number;
        bool numeric = common_duration_parse(text, &number) || common_count_parse(text, &number);
        json_object_object_add(params, name,
                               numeric ? json_object_new_int64(number) : json_object_new_string(text));
    }
    assay_json_set_text(values, "params", json_object_to_json_string_ext(params, JSON_C_TO_STRING_PLAIN));
}

static void set_job(json_object *values, const Engine *engine, const Job *job)
{
    const Input *input = job->input;
    assay_json_set_text(values, "mode",
                        job->kind == JOB_VERIFIED ? "verify"
                        : job->kind == JOB_LIVE   ? "live"
                                                  : "time");
    assay_json_set_text(values, "query", job->query->file);
    set_params(values, job->query);
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++)
        assay_json_set_text(values, assay_stream_names[stream],
                            input->cluster ? input->topics.names[stream] : input->paths[stream]);
    set_count(values, "events", assay_input_events(input, job->query));
    set_count(values, "watermark_ms", input->watermark_ms);
    assay_json_set_text(values, "kafka", input->cluster ? input->cluster->address : NULL);
    if (job->kind == JOB_LIVE)
        assay_json_set_text(values, "output", input->topics.names[RESULTS_TOPIC]);
    else if (assay_engine_writes(engine, job))
        assay_json_set_text(values, "output", engine->output);
}

/* `job` is NULL for the commands that belong to none. */
static Strings expand(const Adapter *adapter, const Strings *command, const Job *job)
{
    const NexmarkSettings *settings = adapter->engine.settings;
    OWNED_JSON *values = json_object_new_object();
    assay_json_set_text(values, "dir", adapter->file.dir);
    assay_json_set_text(values, "work", adapter->work);
    assay_json_set_text(values, "metrics", adapter->metrics);
    assay_json_set_text(values, "kafka_config", settings->kafka_config);
    set_count(values, "threads", settings->threads);
    if (job)
        set_job(values, &adapter->engine, job);
    Strings argv = {0};
    assay_command_expand(command, values, &argv);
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
        assay_json_child(assay_json_child(adapter->engine.environment, "settings"), "adapters");
    assay_json_set_bool(assay_json_child(record, adapter->file.name), "start_up_timed", timed);
}

static bool open_adapter(Engine *engine, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    const Description *file = &adapter->file;
    adapter->work = assay_format("%s/work", engine->dir);
    adapter->log = assay_format("%s/log", engine->dir);
    adapter->server_log = assay_format("%s/server.log", engine->dir);
    adapter->metrics = assay_format("%s/metrics.json", engine->dir);
    if (!assay_dir_make(adapter->work, error) || !claim_files(adapter, error))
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
    assay_json_set_text(assay_json_child(engine->environment, "versions"), file->name, version);
    return true;
}

/* An empty list allows everything. */
static bool allows(const Strings *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], name) == 0)
            return true;
    return list->count == 0;
}

static const char *declines(const Engine *engine, const Job *job)
{
    const Description *file = &((const Adapter *)engine)->file;
    if (!allows(&file->sources, job->input->cluster ? "kafka" : "files"))
        return job->input->cluster ? "it does not read Kafka" : "it does not read files";
    if (!allows(&file->queries, job->query->file))
        return "it does not have this query";
    if (job->kind == JOB_LIVE && file->live.count == 0)
        return "it has no live command";
    return job->kind == JOB_STATE || job->checkpoint_ms || job->profile ? "the harness cannot look inside it"
                                                                        : NULL;
}

static void run_stop_command(void *argument)
{
    const Adapter *adapter = argument;
    Error error;
    if (adapter->file.stop.count && !run_command(adapter, &adapter->file.stop, NULL, &error))
        assay_warn("stopping %s: %s", adapter->file.name, error.text);
}

static void shut_down(Adapter *adapter)
{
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
        const char *line = assay_process_read_line(process, LOOK_MS, &(Error){""});
        if (line && text && strstr(line, text))
            return true;
        if (assay_process_is_stranded(process))
            return assay_process_blame(process, "lost its broker", error);
        if (line || !ended)
            continue;
        if (!assay_process_finish(process, 0, error))
            return false;
        OWNED char *what = assay_format("exited without printing \"%s\"", text ? text : "");
        return !text || assay_process_blame(process, what, error);
    }
    OWNED char *what = assay_format("timed out after %.3g s", (double)timeout_of(adapter) / 1000);
    return assay_process_blame(process, what, error);
}

/* An engine need not listen, so a closed pipe is no fault. */
static void tell(const Adapter *adapter, const char *line)
{
    assay_process_write(adapter->process, line, &(Error){""});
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
    const char *name = argv.items[0];
    OWNED char *found = strchr(name, '/') ? assay_copy(name) : assay_program_find(name);
    return (found && access(found, X_OK) == 0) || assay_fail(error, "cannot start %s: %m", name);
}

static bool rehearse(Engine *engine, const Job *job, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    const Description *file = &adapter->file;
    bool goes_live =
        job->input->cluster && file->live.count && !assay_settings_skips(engine->settings, "latency");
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

static bool start(Engine *engine, const Job *job, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    const Description *file = &adapter->file;
    if (!adapter->stop && !start_up(adapter, error))
        return broke(adapter);
    unlink(adapter->log);
    unlink(adapter->metrics);
    assay_dir_remove(engine->output);
    OWNED_STRINGS argv = expand(adapter, job->kind == JOB_LIVE ? &file->live : &file->run, job);
    ProcessSpec spec = {.argv = argv.items,
                        .log_path = adapter->log,
                        .pipe_in = true,
                        .pipe_out = true,
                        .cores = (int)engine->settings->threads,
                        .needs = engine->broker};
    if (!(adapter->process = assay_process_start(&spec, error)) ||
        (file->ready && !await_signal(adapter, file->ready, error)))
        return broke(adapter);
    adapter->began_ms =
        file->ready && !starts_early(adapter) ? assay_clock_ms() : adapter->process->started_ms;
    tell(adapter, "go\n");
    return true;
}

static bool read_metrics(const Adapter *adapter, Measurement *measurement, Error *error)
{
    OWNED_JSON *metrics = json_object_from_file(adapter->metrics);
    if (assay_file_exists(adapter->metrics) && !json_object_is_type(metrics, json_type_object))
        return assay_fail(error, "its {metrics} file is not a JSON object");
    assay_measurement_read(measurement, metrics);
    /* With a server, the command is only a client, and its own use of the machine says nothing. */
    if (!adapter->server && isnan(measurement->cpu_seconds))
        measurement->cpu_seconds = adapter->process->cpu_seconds;
    if (!adapter->server && isnan(measurement->peak_rss_bytes))
        measurement->peak_rss_bytes = (double)adapter->process->peak_rss_bytes;
    return true;
}

/* What a job wrote is digested here, so an engine's own digest is trusted only for jobs that write nothing.
 */
static bool read_digest(const Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    bool writes = assay_engine_writes(engine, job);
    if (writes && !assay_file_exists(engine->output))
        return assay_fail(error, "it wrote nothing to {output}");
    if (!assay_engine_writes(engine, &(Job){.kind = JOB_TIMED}))
        return *measurement->digest || assay_fail(error, "its {metrics} file has no \"digest\"");
    Answer *answer = assay_answer_new(engine->dir, 0);
    bool ok = assay_jsonl_load(answer, engine->output, NUMBERS_EXACT, error);
    OWNED char *digest = assay_answer_digest(assay_answer_sum(answer));
    snprintf(measurement->digest, sizeof measurement->digest, "%s", digest);
    assay_answer_free(answer);
    return ok;
}

static bool finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    Adapter *adapter = (Adapter *)engine;
    if (job->kind == JOB_LIVE)
        tell(adapter, "end\n");
    if (!await_signal(adapter, adapter->file.done, error))
        return broke(adapter);
    double elapsed_ms = assay_clock_ms() - adapter->began_ms;
    if (!adapter->process->ended)
        kill(-adapter->process->pid, SIGTERM);
    if (!assay_process_wait(adapter->process, EXIT_GRACE_MS)) {
        assay_process_blame(adapter->process, "did not exit on SIGTERM after its \"done\" signal", error);
        return broke(adapter);
    }
    if (!read_metrics(adapter, measurement, error) ||
        (job->kind != JOB_LIVE && !read_digest(engine, job, measurement, error)))
        return broke(adapter);
    measurement->elapsed_ms = elapsed_ms;
    assay_process_stop(adapter->process);
    adapter->process = NULL;
    return true;
}

static void close_adapter(Engine *engine)
{
    Adapter *adapter = (Adapter *)engine;
    shut_down(adapter);
    assay_description_free(&adapter->file);
    free(adapter->work);
    free(adapter->log);
    free(adapter->server_log);
    free(adapter->metrics);
}

Engine *assay_adapter_new(const char *path, bool is_users, Error *error)
{
    Adapter *adapter = assay_alloc(1, sizeof *adapter);
    const Description *file = &adapter->file;
    if (!assay_description_read(&adapter->file, path, error)) {
        close_adapter(&adapter->engine);
        free(adapter);
        return NULL;
    }
    adapter->type = (EngineType){
        .name = file->name,
        .is_batch = file->kind && strcmp(file->kind, "batch") == 0,
        .always_writes = !file->digest,
        .file = is_users ? file->path : NULL,
        .open = open_adapter,
        .declines = declines,
        .rehearse = rehearse,
        .start = start,
        .finish = finish,
        .close = close_adapter,
    };
    adapter->engine.type = &adapter->type;
    return &adapter->engine;
}
