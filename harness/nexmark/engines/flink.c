/* Runs a query's SQL on Flink, in one JVM that stays warm from job to job. */
#include "harness/core/process.h"
#include "harness/core/progress.h"
#include "harness/nexmark/engines/flink_request.h"
#include "harness/nexmark/engines/java.h"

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

/* Each collection copies the state that is new, so a large young generation makes joins faster. */
static const char *const generous_heap[] = {"-Xms2g", "-XX:MaxRAMPercentage=60", "-XX:NewRatio=1",
                                            "-XX:+UseTransparentHugePages", NULL};

/* Samples that fall in the right inlined method, and keep their whole stack. */
static const char *const for_profiles[] = {"-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
                                           "-XX:FlightRecorderOptions=stackdepth=512", NULL};

typedef struct {
    Engine engine;
    Strings command; /* up to the flags of the heap */
    Process *jvm;
    /* Of that JVM: */
    const char *heap, *first_query;
    bool shared; /* it has run another query too, whose pages are still resident */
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

static bool open_flink(Engine *engine, Error *error)
{
    Flink *flink = (Flink *)engine;
    if (!assay_java_command(&flink->command, "flink", "flink-launcher.jar", engine->dir, error))
        return false;
    size_t first_tuning = flink->command.count;
    add_flags(jvm_flags, &flink->command);
    if (engine->settings->profile)
        add_flags(for_profiles, &flink->command);
    json_object *settings = assay_json_child(assay_json_child(engine->environment, "settings"), "flink");
    record_flags(settings, "jvm", (const char *const *)flink->command.items + first_tuning);
    record_flags(settings, "default_heap", generous_heap);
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
        assay_strings_add(&argv, "-XX:MaxDirectMemorySize=1g"); /* It would otherwise shrink with the heap. */
    } else {
        add_flags(generous_heap, &argv);
    }
    assay_strings_add(&argv, "assay.flink.Launcher");
    OWNED char *log = assay_format("%s/log", engine->dir);
    flink->jvm = assay_process_start(
        &(ProcessSpec){
            .argv = argv.items,
            .env = (char *[]){JAVA_LOCALE, NULL},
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
    if (flink->jvm && strcmp(flink->first_query, query->name) != 0) {
        flink->shared = true;
        if (heap || flink->heap)
            stop_jvm(flink);
    }
    if (flink->jvm)
        return true;
    flink->heap = heap;
    flink->first_query = query->name;
    flink->shared = false;
    return start_jvm(flink, error);
}

static Outcome start(Engine *engine, const Job *job, Error *error)
{
    Flink *flink = (Flink *)engine;
    OWNED_JSON *request = assay_flink_request(engine, job, error);
    if (!request || !have_jvm(flink, job->query, error))
        return OUTCOME_REFUSED;
    OWNED char *line = assay_format("%s\n", json_object_to_json_string_ext(request, JSON_C_TO_STRING_PLAIN));
    if (!assay_process_write(flink->jvm, line, error)) {
        stop_jvm(flink);
        return OUTCOME_BROKE;
    }
    OWNED_JSON *reply = await_reply(flink, START_TIMEOUT_MS, error);
    if (!assay_json_text(reply, "error"))
        return reply ? OUTCOME_DONE : OUTCOME_BROKE;
    assay_error_set(error, "Flink refuses the query: %s", assay_json_text(reply, "error"));
    return OUTCOME_REFUSED;
}

static Outcome finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    int64_t window_ms =
        job->kind == JOB_VERIFIED || job->kind == JOB_LIVE ? assay_query_clock_ms(job->query) : 0;
    if (window_ms > LONG_WAIT_MS)
        assay_say("%s: waiting up to %" PRId64 " s for Flink's last window to close", job->query->name,
                  window_ms / 1000);
    OWNED_JSON *reply = await_reply((Flink *)engine, engine->settings->suite.timeout_ms + window_ms, error);
    if (!reply)
        return OUTCOME_BROKE;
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
        return !job->profile || assay_profile_load(job->profile, stacks, error) ? OUTCOME_DONE
                                                                                : OUTCOME_REFUSED;
    }
    return OUTCOME_BROKE;
}

static void close_flink(Engine *engine)
{
    Flink *flink = (Flink *)engine;
    stop_jvm(flink);
    assay_strings_free(&flink->command);
}

const EngineType assay_flink_engine = {
    .name = "flink",
    .size = sizeof(Flink),
    .work = assay_flink_work,
    .open = open_flink,
    .start = start,
    .finish = finish,
    .close = close_flink,
};
