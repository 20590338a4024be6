/* The front end for JSON plans, which the TSX and Go SDKs write. */
#pragma once

#include "pipeline/property.h"
#include "plan/plan.h"

/* The plan as JSON, which lives as long as the heap. */
Json *iso_pipeline_parse(Text text);

/* Fills in the settings and parameters; then the job. */
void iso_pipeline_read_settings(Json *json, LogicalPlan *plan);
void iso_pipeline_build(Json *json, LogicalPlan *plan);

/* A JSON plan that holds a script, and its parameters. */
const char *iso_pipeline_wrap_script(const LogicalPlan *plan);
