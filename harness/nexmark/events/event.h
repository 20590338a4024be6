/* NEXMark's three streams, their events, and the timestamps in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    PERSON,
    AUCTION,
    BID,
    STREAM_COUNT,
} Stream;

extern const char *const assay_stream_names[STREAM_COUNT];

/* STREAM_COUNT if there is none of that name. */
Stream assay_stream_named(const char *name);

typedef struct {
    Stream stream;
    int64_t time_ms;
    const char *json; /* one line, followed by a NUL */
    size_t length;
} Event;

#define TIME_COLUMN "dateTime"
#define TIMESTAMP_EXAMPLE "2026-01-01 00:00:00.123"
#define TIMESTAMP_LENGTH (sizeof TIMESTAMP_EXAMPLE - 1)

/* Writes TIMESTAMP_LENGTH bytes, in UTC, with no NUL. The time must not be before 1970. */
void assay_timestamp_spell(int64_t time_ms, char *out);

/* Takes 0 to 9 digits of fraction, and drops those past the millisecond. */
bool assay_timestamp_parse(const char *text, int64_t *time_ms);
