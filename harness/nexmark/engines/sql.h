/* Puts values into Flink SQL as literals. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/memory.h"

/* Replaces each ${name} with that parameter as an interval, a number or a string. NULL on error. */
char *assay_sql_expand(const char *sql, json_object *params, Error *error);

/* Appends " WITH ('key' = 'value', ...)". */
void assay_sql_options(json_object *options, Buffer *out);
