/* Starts the launcher, and talks to it. */
#include "harness/nexmark/engines/flink_jvm.h"

#include "harness/core/progress.h"
#include "harness/nexmark/engines/java.h"

#include <signal.h>

/* For what --timeout does not cover: starting the JVM, planning a job, and deploying it. */
#define START_TIMEOUT_MS 300000

void assay_flink_jvm_stop(FlinkJvm *jvm)
{
    assay_process_stop(jvm->process);
    jvm->process = NULL;
}

json_object *assay_flink_jvm_await(FlinkJvm *jvm, int64_t timeout_ms, Error *error)
{
    const char *line = assay_process_read_line(jvm->process, timeout_ms, error);
    json_object *reply = line ? json_tokener_parse(line) : NULL;
    if (line && !reply)
        assay_error_set(error, "the Flink launcher said \"%s\"", line);
    if (!reply)
        assay_flink_jvm_stop(jvm);
    return reply;
}

bool assay_flink_jvm_start(FlinkJvm *jvm, char *const *flags, Error *error)
{
    const Engine *engine = jvm->engine;
    assay_progress("starting Flink");
    OWNED_STRINGS argv = {0};
    if (!assay_java_command(&argv, "flink", "flink-launcher.jar", engine->dir, error))
        return false;
    assay_strings_add(&argv, "--add-opens=java.base/java.lang=ALL-UNNAMED");
    assay_strings_add(&argv, "--add-opens=java.base/java.util=ALL-UNNAMED");
    assay_strings_add(&argv, "-XX:MaxDirectMemorySize=1g"); /* It would otherwise shrink with the heap. */
    for (; *flags; flags++)
        assay_strings_add(&argv, "%s", *flags);
    assay_strings_add(&argv, "assay.flink.Launcher");
    OWNED char *log = assay_format("%s/log", engine->dir);
    ProcessSpec spec = {
        .argv = argv.items,
        .env = assay_java_environment(),
        .dir = engine->dir,
        .log_path = log,
        .pipe_in = true,
        .pipe_out = true,
        .cores = (int)engine->settings->threads,
        .stop_signal = SIGKILL, /* It holds nothing outside the scratch folder. */
        .needs = engine->bench->input.broker,
    };
    jvm->process = assay_process_start(&spec, error);
    OWNED_JSON *versions = jvm->process ? assay_flink_jvm_await(jvm, START_TIMEOUT_MS, error) : NULL;
    if (versions)
        assay_json_merge(assay_engine_environment(engine, "versions"), versions);
    return versions != NULL;
}

json_object *assay_flink_jvm_submit(FlinkJvm *jvm, json_object *request, Error *error)
{
    OWNED char *line = assay_format("%s\n", json_object_to_json_string_ext(request, JSON_C_TO_STRING_PLAIN));
    if (assay_process_write(jvm->process, line, error))
        return assay_flink_jvm_await(jvm, START_TIMEOUT_MS, error);
    assay_flink_jvm_stop(jvm);
    return NULL;
}
