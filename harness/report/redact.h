/* Takes the names of users and hosts out of text that came from error messages and settings. */
#pragma once

#include "harness/core/json.h"

/* Changes a string in place, or every string within an object. Accepts NULL. */
void assay_redact(json_object *value);
