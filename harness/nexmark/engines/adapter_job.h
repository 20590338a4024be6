/* What a user's engine is told of a job: in the placeholders of its commands, or as SQL. */
#pragma once

#include "harness/nexmark/engines/description.h"
#include "harness/nexmark/engines/engine.h"

/* The values of the placeholders, for the caller to release. `job` is NULL for commands that belong to none.
 */
json_object *assay_adapter_values(const Engine *engine, const Description *file, const Job *job);

/* The query's text in the engine's own dialect, or NULL if it must make do with Flink's. The caller frees it.
 */
char *assay_adapter_own_text(const Description *file, const Query *query);

/* For an engine with "sql": what it gets before the clock starts, and what is timed. */
bool assay_adapter_sql(const Engine *engine, const Description *file, const Job *job, Buffer *setup,
                       Buffer *timed, Error *error);
