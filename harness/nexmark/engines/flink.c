/* Runs a query's SQL on Flink, in one JVM that stays warm from job to job. */
#include "harness/core/process.h"
#include "harness/core/progress.h"
#include "harness/nexmark/engines/flink_request.h"
#include "harness/nexmark/engines/java.h"
#include "harness/nexmark/engines/jvm_memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* For what --timeout does not cover: starting the JVM, planning a job, and deploying it. */
#define START_TIMEOUT_MS 300000
#define LONG_WAIT_MS 30000

/* The collector with the best throughput. */
static const char *const jvm_flags[] = {
    "-XX:+UseParallelGC",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
    NULL,
};

/* Samples that fall in the right inlined method, and keep their whole stack. */
static const char *const for_profiles[] = {"-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
                                           "-XX:FlightRecorderOptions=stackdepth=512", NULL};

typedef struct {
    Engine engine;
    Strings command; /* up to the flags of the heap */
    Strings usual_heap;
    JvmMemory memory;
    Process *jvm;
    /* Of that JVM: */
    const char *heap, *first_query; /* the second is NULL until it has run one */
    bool shared;                    /* it has run another query too, whose pages are still resident */
} Flink;

static void add_flags(const char *const *flags, Strings *argv)
{
    for (; *flags; flags++)
        assay_strings_add(argv, "%s", *flags);
}

static void record_flags(json_object *settings, const char *name, const char *const *flags)
{
    OWNED_BUFFER text = {0};
    for (; *flags; flags++)
        assay_buffer_print(&text, "%s%s", text.length ? " " : "", *flags);
    assay_json_set_text(settings, name, text.bytes);
}

static bool check_heaps(const Flink *flink, Error *error)
{
    const TextList *heaps = &flink->engine.settings->flink_heaps;
    for (int i = 0; i < heaps->count; i++) {
        const char *item = heaps->items[i], *equals = strchr(item, '=');
        char *unit;
        double size = strtod(equals ? equals + 1 : item, &unit);
        if (size * (tolower((unsigned char)*unit) == 'g' ? 1024 : 1) > (double)flink->memory.room)
            return assay_fail(
                error, "--flink-heap %s: the memory that this process may use leaves room for %" PRId64 "m",
                item, flink->memory.room);
    }
    return true;
}

static bool size_memory(Flink *flink, Error *error)
{
    const NexmarkSettings *settings = flink->engine.settings;
    if (!assay_memory_for_flink(assay_memory_limit(), settings->source == SOURCE_KAFKA && !settings->kafka,
                                &flink->memory, error))
        return false;
    assay_strings_add(&flink->usual_heap, "-Xms%" PRId64 "m", flink->memory.first_heap);
    assay_strings_add(&flink->usual_heap, "-Xmx%" PRId64 "m", flink->memory.heap);
    /* Each collection copies the state that is new, so a large young generation makes joins faster. */
    add_flags((const char *[]){"-XX:NewRatio=1", "-XX:+UseTransparentHugePages", NULL}, &flink->usual_heap);
    return check_heaps(flink, error);
}

/* Only where a setting's file or a query has not given it. */
static void set_size(json_object *settings, const char *name, int64_t mebibytes)
{
    OWNED char *text = assay_format("%" PRId64 "m", mebibytes);
    if (!assay_json_text(settings, name))
        assay_json_set_text(settings, name, text);
}

static void set_sizes(const Flink *flink, json_object *settings)
{
    set_size(settings, "taskmanager.memory.managed.size", flink->memory.managed);
    set_size(settings, "taskmanager.memory.network.min", flink->memory.network);
    set_size(settings, "taskmanager.memory.network.max", flink->memory.network);
}

static bool open_flink(Engine *engine, Error *error)
{
    Flink *flink = (Flink *)engine;
    if (!size_memory(flink, error) ||
        !assay_java_command(&flink->command, "flink", "flink-launcher.jar", engine->dir, error))
        return false;
    size_t first_tuning = flink->command.count;
    add_flags(jvm_flags, &flink->command);
    if (engine->settings->profile)
        add_flags(for_profiles, &flink->command);
    json_object *settings = assay_json_child(assay_json_child(engine->environment, "settings"), "flink");
    record_flags(settings, "jvm", (const char *const *)flink->command.items + first_tuning);
    record_flags(settings, "default_heap", (const char *const *)flink->usual_heap.items);
    set_sizes(flink, settings);
    static const char *const for_kafka[] = {"kafka-source", "kafka-sink", "live"};
    for (size_t i = 0; engine->settings->source == SOURCE_KAFKA && i < COUNT_OF(for_kafka); i++)
        if (!assay_flink_settings(engine, for_kafka[i], assay_json_child(settings, for_kafka[i]), error))
            return false;
    return assay_flink_settings(engine, "common", settings, error);
}

static void stop_jvm(Flink *flink)
{
    assay_process_stop(flink->jvm);
    flink->jvm = NULL;
}

/* The launcher's next line. If there is none, the JVM is stopped, and the next job gets a new one. */
static json_object *await_reply(Flink *flink, int64_t timeout_ms, Error *error)
{
    const char *line = assay_process_read_line(flink->jvm, timeout_ms, error);
    json_object *reply = line ? json_tokener_parse(line) : NULL;
    if (line && !reply)
        assay_error_set(error, "the Flink launcher said \"%s\"", line);
    if (!reply)
        stop_jvm(flink);
    return reply;
}

static bool start_jvm(Flink *flink, Error *error)
{
    const Engine *engine = &flink->engine;
    assay_progress("starting Flink");
    OWNED_STRINGS argv = {0};
    add_flags((const char *const *)flink->command.items, &argv);
    if (flink->heap) {
        assay_strings_add(&argv, "-Xms%s", flink->heap);
        assay_strings_add(&argv, "-Xmx%s", flink->heap);
    } else {
        add_flags((const char *const *)flink->usual_heap.items, &argv);
    }
    if (flink->heap || flink->memory.heap < 1024) /* It would otherwise shrink with the heap. */
        assay_strings_add(&argv, "-XX:MaxDirectMemorySize=1g");
    assay_strings_add(&argv, "assay.flink.Launcher");
    OWNED char *log = assay_format("%s/log", engine->dir);
    flink->jvm = assay_process_start(
        &(ProcessSpec){
            .argv = argv.items,
            .env = assay_java_environment(),
            .dir = engine->dir,
            .log_path = log,
            .pipe_in = true,
            .pipe_out = true,
            .cores = (int)engine->settings->threads,
            .stop_signal = SIGKILL, /* It holds nothing outside the scratch folder. */
            .needs = engine->broker,
        },
        error);
    OWNED_JSON *versions = flink->jvm ? await_reply(flink, START_TIMEOUT_MS, error) : NULL;
    if (versions)
        assay_json_merge(assay_json_child(engine->environment, "versions"), versions);
    return versions != NULL;
}

/* A query with a heap of its own has the JVM to itself. */
static bool have_jvm(Flink *flink, const Query *query, Error *error)
{
    const char *heap = assay_settings_flink_heap(flink->engine.settings, query->name);
    if (flink->jvm && !(flink->first_query && strcmp(flink->first_query, query->name) == 0)) {
        flink->shared = flink->first_query != NULL;
        if (heap != flink->heap || (heap && flink->shared))
            stop_jvm(flink);
    }
    if (!flink->jvm)
        flink->shared = false;
    flink->heap = heap;
    flink->first_query = flink->shared ? flink->first_query : query->name;
    return flink->jvm || start_jvm(flink, error);
}

static bool submit(Flink *flink, json_object *request, bool only_plan, Error *error)
{
    set_sizes(flink, assay_json_child(request, "settings"));
    assay_json_set_bool(request, "only_plan", only_plan);
    OWNED char *line = assay_format("%s\n", json_object_to_json_string_ext(request, JSON_C_TO_STRING_PLAIN));
    if (!assay_process_write(flink->jvm, line, error)) {
        stop_jvm(flink);
        return false;
    }
    OWNED_JSON *reply = await_reply(flink, START_TIMEOUT_MS, error);
    const char *refusal = assay_json_text(reply, "error");
    return refusal ? assay_fail(error, "Flink refuses the query: %s", refusal) : reply != NULL;
}

/* The suite's own queries are known to be sound, so they are not planned. */
static bool rehearse(Engine *engine, const Job *job, Error *error)
{
    Flink *flink = (Flink *)engine;
    if (!flink->jvm)
        flink->heap = assay_settings_flink_heap(engine->settings, job->query->name);
    OWNED_JSON *request = assay_flink_request(engine, job, error);
    return request && (flink->jvm || start_jvm(flink, error)) &&
           (!assay_query_is_custom(job->query) || submit(flink, request, true, error));
}

static bool start(Engine *engine, const Job *job, Error *error)
{
    Flink *flink = (Flink *)engine;
    OWNED_JSON *request = assay_flink_request(engine, job, error);
    return request && have_jvm(flink, job->query, error) && submit(flink, request, false, error);
}

static bool finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    int64_t window_ms =
        job->kind == JOB_VERIFIED || job->kind == JOB_LIVE ? assay_query_clock_ms(job->query) : 0;
    if (window_ms > LONG_WAIT_MS)
        assay_say("%s: waiting up to %" PRId64 " s for Flink's last window to close", job->query->name,
                  window_ms / 1000);
    OWNED_JSON *reply = await_reply((Flink *)engine, engine->settings->suite.timeout_ms + window_ms, error);
    if (!reply)
        return false;
    int64_t events = assay_input_events(job->input, job->query);
    if (assay_json_text(reply, "error")) {
        assay_error_set(error, "the job failed: %s", assay_json_text(reply, "error"));
    } else if (assay_json_number(reply, "rows_in") != (double)events) {
        assay_error_set(error, "the job read %.0f rows, but the streams in its @streams have %" PRId64,
                        assay_json_number(reply, "rows_in"), events);
    } else {
        assay_measurement_read(measurement, reply);
        if (((Flink *)engine)->shared)
            measurement->peak_rss_bytes = NAN;
        OWNED char *stacks = assay_format("%s/" FLINK_STACKS, engine->dir);
        return !job->profile || assay_profile_load(job->profile, stacks, error);
    }
    return false;
}

static void close_flink(Engine *engine)
{
    Flink *flink = (Flink *)engine;
    stop_jvm(flink);
    assay_strings_free(&flink->command);
    assay_strings_free(&flink->usual_heap);
}

const EngineType assay_flink_engine = {
    .name = "flink",
    .size = sizeof(Flink),
    .work = assay_flink_work,
    .open = open_flink,
    .rehearse = rehearse,
    .start = start,
    .finish = finish,
    .close = close_flink,
};
