/* Runs a query's SQL on Flink: in one JVM that stays warm from job to job, or in a new one that is sparing
 * with memory. */
#include "harness/core/progress.h"
#include "harness/nexmark/column_types.h"
#include "harness/nexmark/engines/flink_jvm.h"
#include "harness/nexmark/engines/flink_request.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LONG_WAIT_MS 30000
/* A new JVM runs Flink at about half speed, for longer than one warm-up lasts. */
#define NEW_JVM_WARMUPS 6
#define MEBIBYTE 1048576.0

/* The collector with the best throughput. Each collection copies the state that is new, so a large young
 * generation makes joins faster. */
#define FOR_SPEED                                                                                            \
    "-XX:+UseParallelGC -XX:NewRatio=1 -XX:+UseTransparentHugePages -Xms%" PRId64 "m -Xmx%" PRId64 "m"
#define FOR_FIXED_HEAP "-XX:+UseParallelGC -Xms%s -Xmx%s"
/* This heap grows only when a full collection leaves under a fifth of it free. The optimising compiler is
 * off, since it takes up to 150 MiB for one method, in some runs and not in others. */
#define FOR_MEMORY                                                                                           \
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:MinHeapFreeRatio=20 -XX:MaxHeapFreeRatio=30 -Xmn32m "      \
    "-Xms64m -Xmx%" PRId64 "m"
/* Samples that fall in the right inlined method, and keep their whole stack. */
#define FOR_PROFILES                                                                                         \
    " -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -XX:FlightRecorderOptions=stackdepth=512"

typedef struct {
    Engine engine;
    JvmMemory memory;
    FlinkJvm warm, frugal;
    /* Of the warm one: */
    const char *heap, *query; /* its --flink-heap, and the query that it last ran */
    double resident_bytes;
} Flink;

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

/* Only where a setting's file or a query has not given them. */
static void set_sizes(const JvmMemory *memory, json_object *settings)
{
    static const char *const names[] = {"taskmanager.memory.managed.size", "taskmanager.memory.network.min",
                                        "taskmanager.memory.network.max"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        OWNED char *size = assay_format("%" PRId64 "m", i ? memory->network : memory->managed);
        if (!assay_json_text(settings, names[i]))
            assay_json_set_text(settings, names[i], size);
    }
}

static bool open_flink(Engine *engine, Error *error)
{
    static const char *const for_kafka[] = {"kafka-source", "kafka-sink", "live"};
    Flink *flink = (Flink *)engine;
    bool on_kafka = engine->settings->source == SOURCE_KAFKA;
    flink->warm.engine = flink->frugal.engine = engine;
    engine->system.late_rows_vary = true;
    if (!assay_memory_for_flink(assay_memory_limit(), on_kafka && !engine->settings->kafka, &flink->memory,
                                error) ||
        !check_heaps(flink, error))
        return false;
    json_object *settings = assay_json_child(assay_engine_environment(engine, "settings"), "flink");
    assay_json_set_text(settings, "jvm",
                        KEEP_FORMAT(FOR_SPEED, flink->memory.first_heap, flink->memory.heap));
    set_sizes(&flink->memory, settings);
    for (size_t i = 0; on_kafka && i < COUNT_OF(for_kafka); i++)
        if (!assay_flink_settings(engine, for_kafka[i], assay_json_child(settings, for_kafka[i]), error))
            return false;
    return assay_flink_settings(engine, "common", settings, error);
}

static bool start_jvm(FlinkJvm *jvm, const char *flags, Error *error)
{
    OWNED char *text = assay_format("%s%s", flags, jvm->engine->settings->profile ? FOR_PROFILES : "");
    OWNED_STRINGS words = {0};
    for (char *rest = text; rest;)
        assay_strings_add(&words, "%s", strsep(&rest, " "));
    return assay_flink_jvm_start(jvm, words.items, error);
}

/* A query with a heap of its own has the JVM to itself. `query` is NULL for one that is only planned. */
static bool have_warm_jvm(Flink *flink, const char *heap, const char *query, Error *error)
{
    if (query && (heap != flink->heap || (heap && flink->query && strcmp(flink->query, query) != 0)))
        assay_flink_jvm_stop(&flink->warm);
    flink->query = query;
    if (flink->warm.process)
        return true;
    flink->engine.system.owed_warmups = NEW_JVM_WARMUPS;
    flink->heap = heap;
    OWNED char *flags = heap ? assay_format(FOR_FIXED_HEAP, heap, heap)
                             : assay_format(FOR_SPEED, flink->memory.first_heap, flink->memory.heap);
    return start_jvm(&flink->warm, flags, error);
}

/* It needs no more than the warm one has taken, and that one goes if the two might not fit together. */
static bool have_frugal_jvm(Flink *flink, Error *error)
{
    if (2 * flink->resident_bytes / MEBIBYTE > (double)flink->memory.heap)
        assay_flink_jvm_stop(&flink->warm);
    OWNED char *flags = assay_format(FOR_MEMORY, flink->memory.heap);
    return start_jvm(&flink->frugal, flags, error);
}

static FlinkJvm *jvm_for(Flink *flink, const Job *job)
{
    return job->kind == JOB_FRUGAL &&
                   !assay_settings_flink_heap(flink->engine.settings, job->query->base.name)
               ? &flink->frugal
               : &flink->warm;
}

static json_object *submit(Flink *flink, const Job *job, bool only_plan, Error *error)
{
    FlinkJvm *jvm = jvm_for(flink, job);
    const char *name = job->query->base.name;
    OWNED_JSON *request = assay_flink_request(&flink->engine, job, error);
    if (!request || !(jvm == &flink->frugal
                          ? have_frugal_jvm(flink, error)
                          : have_warm_jvm(flink, assay_settings_flink_heap(flink->engine.settings, name),
                                          only_plan ? NULL : name, error)))
        return NULL;
    /* Flink takes its network buffers at the start, whether or not it fills them. */
    JvmMemory least = {.managed = 32 * flink->engine.settings->threads,
                       .network = 8 * flink->engine.settings->threads};
    set_sizes(jvm == &flink->frugal && least.managed < flink->memory.managed ? &least : &flink->memory,
              assay_json_child(request, "settings"));
    assay_json_set_bool(request, "only_plan", only_plan);
    if (only_plan && !assay_query_is_custom(job->query))
        return json_object_new_object();
    OWNED_JSON *reply = assay_flink_jvm_submit(jvm, request, error);
    const char *refusal = assay_json_text(reply, "error");
    if (!refusal)
        return json_object_get(reply);
    assay_flink_jvm_stop(&flink->frugal);
    assay_error_set(error, "Flink refuses the query: %s", refusal);
    return NULL;
}

/* The suite's own queries are known to be sound, so they are not planned. */
static bool rehearse(Engine *engine, Query *query, Error *error)
{
    OWNED_JSON *reply = submit((Flink *)engine, &(Job){.kind = JOB_TIMED, query}, true, error);
    json_object *columns = assay_json_object(reply, "columns");
    if (columns) {
        json_object_object_foreach (columns, name, type)
            assay_column_declare(query, name, json_object_get_string(type));
    }
    return reply != NULL;
}

static bool runs_sql(const Engine *engine, const Query *query)
{
    (void)engine, (void)query;
    return true;
}

static void describe(const Engine *engine, const Query *query, json_object *fields)
{
    json_object_object_add(fields, "settings", json_object_get(query->settings));
    assay_json_set_text(fields, "flink_heap", assay_settings_flink_heap(engine->settings, query->base.name));
}

static bool start(Engine *engine, const Job *job, Error *error)
{
    OWNED_JSON *reply = submit((Flink *)engine, job, false, error);
    return reply != NULL;
}

static bool finish(Engine *engine, const Job *job, Measurement *measurement, Error *error)
{
    Flink *flink = (Flink *)engine;
    FlinkJvm *jvm = jvm_for(flink, job);
    int64_t window_ms =
        job->kind == JOB_VERIFIED || job->kind == JOB_LIVE ? assay_query_clock_ms(job->query) : 0;
    if (window_ms > LONG_WAIT_MS)
        assay_say("%s: waiting up to %" PRId64 " s for Flink's last window to close", job->query->base.name,
                  window_ms / 1000);
    OWNED_JSON *reply = assay_flink_jvm_await(jvm, engine->settings->suite.timeout_ms + window_ms, error);
    assay_flink_jvm_stop(&flink->frugal);
    if (!reply)
        return false;
    if (assay_json_text(reply, "error"))
        return assay_fail(error, "the job failed: %s", assay_json_text(reply, "error"));
    /* The planner may read a user's table twice, or stop at a LIMIT. */
    int64_t events = assay_query_events(job->query);
    if (!job->query->file.is_users && job->kind != JOB_BATCH &&
        assay_json_number(reply, "rows_in") != (double)events)
        return assay_fail(error, "the job read %.0f rows, but its tables have %" PRId64,
                          assay_json_number(reply, "rows_in"), events);
    assay_measurement_read(measurement, reply);
    if (jvm == &flink->warm) {
        flink->resident_bytes = measurement->sample.peak_bytes;
        measurement->sample.peak_bytes = flink->heap ? flink->resident_bytes : NAN;
    }
    OWNED char *stacks = assay_format("%s/" FLINK_STACKS, engine->dir);
    return !job->profile || assay_profile_load(job->profile, stacks, error);
}

static void close_flink(Engine *engine)
{
    assay_flink_jvm_stop(&((Flink *)engine)->warm);
    assay_flink_jvm_stop(&((Flink *)engine)->frugal);
}

const EngineType assay_flink_engine = {
    .size = sizeof(Flink),
    .work = assay_flink_work,
    .has_snapshots = true,
    .has_batch_mode = true,
    .has_live_mode = true,
    .reserves_memory = true,
    .open = open_flink,
    .runs_sql = runs_sql,
    .rehearse = rehearse,
    .describe = describe,
    .start = start,
    .finish = finish,
    .close = close_flink,
};
