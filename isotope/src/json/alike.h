/* The keys that a pipeline takes for a column's name. */
#pragma once

#include "value/type.h"

/* keys.c: whether they differ at most in case, underscores and hyphens. */
bool iso_json_keys_alike(Text a, Text b);
