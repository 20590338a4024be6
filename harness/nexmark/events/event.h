/* Events, and the timestamps in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t table; /* its place among the tables of its origin */
    int64_t time_ms;
    const char *json; /* one line, followed by a NUL */
    size_t length;
} Event;

#define TIMESTAMP_EXAMPLE "2026-01-01 00:00:00.123"
#define TIMESTAMP_LENGTH (sizeof TIMESTAMP_EXAMPLE - 1)

/* Writes TIMESTAMP_LENGTH bytes, in UTC, with no NUL. The time must not be before 1970. */
void assay_timestamp_spell(int64_t time_ms, char *out);

/* Takes 0 to 9 digits of fraction, and drops those past the millisecond. */
bool assay_timestamp_parse(const char *text, int64_t *time_ms);
