/* The decoder's general path: fills one row from any parsed object, or says what is wrong with it. */
#pragma once

#include "format/decoded.h"
#include "json/keys.h"
#include "json/settings.h"

typedef struct {
    DecodedRows *output; /* has the arena, and takes the messages */
    JsonSettings settings;
    const FieldTree *fields;
    JsonLine parsed;
    ISO_LIST(const Field *) targets; /* after iso_row_read: the field that took each parsed value, or NULL */
    bool has_retract_key;            /* no shape may vouch for such an object */

    /* By the number of a field. */
    Member *members;
    Value *values;
    ISO_LIST(Value) items; /* a stack, for arrays and maps */
} RowReader;

void iso_row_reader_init(RowReader *reader, DecodedRows *output, JsonSettings settings,
                         const FieldTree *fields);

/* Before each run of records. */
void iso_row_start_run(RowReader *reader, Records records);

static inline void iso_row_start_line(RowReader *reader, const char *line)
{
    reader->output->message.length = 0;
    iso_json_start_line(&reader->parsed, line);
}

/* These fill in a row's columns, or fail with a message. The first parses the object that `parsed` has found.
 */
bool iso_row_read(RowReader *reader, RowSlot slot);
bool iso_row_read_field(RowReader *reader, const Field *field, const JsonValue *value, RowSlot slot);

/* The fields that the object `changes` has are read from there. It may be NULL. */
bool iso_row_read_object(RowReader *reader, const JsonValue *object, const JsonValue *changes, RowSlot slot);

/* Whether something is wrong with the line so far. It completes the message, so ask once. */
bool iso_row_has_problem(RowReader *reader);
