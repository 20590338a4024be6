/* The decoder's general path: fills one row from any line, or says what is wrong with it. */
#pragma once

#include "base/buffer.h"
#include "value/timestamp.h"
#include "json/decode.h"
#include "json/line.h"

/* The keys that a line has for one column. */
typedef struct {
    bool exact;
    int loose_count;
    size_t loose[2]; /* the first two, among the line's values */
} ColumnKey;

typedef struct {
    const JsonField *fields;
    int field_count;
    Arena *arena;    /* for strings and complaints */
    ColumnKey *keys; /* per field */
    JsonLine parsed;
    ISO_LIST(int) columns; /* for each parsed value, its column or -1 */
    bool has_retract_key;  /* no shape may vouch for such an object */
    Buffer message;
} RowReader;

/* Fills a row from the object that `parsed` has found. If that fails, iso_row_problem says why. */
bool iso_row_read(RowReader *reader, const Vector *columns, int row);

static inline void iso_row_start_line(RowReader *reader, const char *line)
{
    reader->message.length = 0;
    iso_json_start_line(&reader->parsed, line);
}

/* What is wrong with the line so far, or NULL. */
const char *iso_row_problem(RowReader *reader);

static inline bool iso_is_bad_event_time(Vector column, int row)
{
    return column.nulls[row] | (column.integers[row] < TIMESTAMP_MIN) |
           (column.integers[row] > TIMESTAMP_MAX);
}
