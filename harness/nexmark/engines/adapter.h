/* An engine that a YAML file describes. */
#pragma once

#include "harness/nexmark/engines/engine.h"

/* Gives an engine with only its `type` set, or NULL on error. The type's `close` must follow. */
Engine *assay_adapter_new(const char *path, bool is_users, Error *error);
