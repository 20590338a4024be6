/* Settings written as KEY = VALUE, read into a JSON object of texts. */
#pragma once

#include "harness/core/error.h"
#include "harness/core/json.h"

/* One on each line; a line that starts with # is a comment. */
bool assay_properties_read(const char *path, json_object *into, Error *error);
