/* Turns a job into the request that the Flink launcher reads. */
#pragma once

#include "harness/nexmark/engines/engine.h"

/* Where, in the engine's folder, the launcher writes a profile. */
#define FLINK_STACKS "stacks.folded"

/* Adds the lines of suites/nexmark/flink/settings/NAME.properties to `settings`. */
bool assay_flink_settings(const Engine *engine, const char *name, json_object *settings, Error *error);

/* Also lays out the job's input and output folders. NULL on error. */
json_object *assay_flink_request(const Engine *engine, const Job *job, Error *error);
