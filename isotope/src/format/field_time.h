/* Dates, times and timestamps as the text that Flink's JSON and CSV formats read and write. */
#pragma once

#include "value/type.h"

typedef enum {
    DIALECT_JSON,     /* 2026-01-01 00:00:00 */
    DIALECT_JSON_ISO, /* 2026-01-01T00:00:00 */
    DIALECT_CSV,
} Dialect;

bool iso_field_parse_time(Text text, Type type, Dialect dialect, Cell *cell);

/* Writes at most TIMESTAMP_TEXT_MAX bytes, and returns the end. */
char *iso_field_write_time(char *out, Type type, Cell cell, Dialect dialect);
