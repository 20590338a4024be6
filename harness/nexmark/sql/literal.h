/* Puts values into SQL as literals. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/memory.h"

typedef enum {
    DIALECT_FLINK,
    DIALECT_STANDARD, /* has double quotes around names, and shorter intervals */
} Dialect;

/* Appends the SQL with each ${name} as an interval, a number or a string. Inside quotes it stays text. */
bool assay_sql_expand(const char *sql, json_object *values, Dialect dialect, Buffer *out, Error *error);

/* Adds the name of each ${name} in the SQL, outside its comments. */
void assay_sql_variables(const char *sql, Strings *names);

/* Appends " WITH ('key' = 'value', ...)". */
void assay_sql_options(json_object *options, Buffer *out);
