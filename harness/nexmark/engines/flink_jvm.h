/* A JVM with the Flink launcher in it, which takes requests and gives replies as lines of JSON. */
#pragma once

#include "harness/nexmark/engines/engine.h"
#include "harness/nexmark/engines/jvm_memory.h"

/* Starts zeroed, apart from `engine`. */
typedef struct {
    Engine *engine;
    Process *process; /* NULL unless it runs */
} FlinkJvm;

/* `flags` end with NULL, and choose its collector and its heap. */
bool assay_flink_jvm_start(FlinkJvm *jvm, char *const *flags, Error *error);
void assay_flink_jvm_stop(FlinkJvm *jvm);

/* Each gives the launcher's next reply, or NULL. If there was none, the JVM has been stopped. */
json_object *assay_flink_jvm_submit(FlinkJvm *jvm, json_object *request, Error *error);
json_object *assay_flink_jvm_await(FlinkJvm *jvm, int64_t timeout_ms, Error *error);
