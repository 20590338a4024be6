/* The engines of one run. */
#pragma once

#include "harness/nexmark/engines/engine.h"

/* `name` is a built-in engine, one under suites/nexmark/engines, or a YAML file. Only its `type` is set. */
Engine *assay_engine_new(const char *name, const char *suite_dir, Error *error);
void assay_engine_free(Engine *engine);
