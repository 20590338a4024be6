/* A table for tests of formats, and what its decoder makes of some bytes. */
#pragma once

#include "format/format.h"

typedef struct {
    const Format *format;
    DecodedColumn *columns; /* the retraction, the fields, each field of a ROW, and the metadata */
    int count;
    Encoder *shown; /* writes the needed columns as JSON */
} FormatTable;

/* `schema` is a ROW type. `options` are keys and values in turn, up to NULL. The columns that `unread` names
 * between spaces are not needed. */
FormatTable format_table_bind(bool sql, const char *schema, const char *unread, const char *const *options);

Decoder *format_table_decoder(const FormatTable *table, const char *simd);

/* A padded copy, with a line feed after it. Each `separator` ends a message; -1 makes it a whole file. */
Records format_table_records(Text bytes, int separator);

/* Appends a line for each row, after its record's index, and then one for each bad record. */
void format_table_show(const FormatTable *table, Decoded decoded, const RowOrigin *origins, Buffer *out);

/* The rows in the table's own format. All fields must be needed. */
Buffer format_table_encode(const FormatTable *table, Decoded decoded);

/* Runs `body` on the input in a heap of its own, and aborts if it raises. */
int format_table_fuzz(void (*body)(Text input), const uint8_t *data, size_t size);

/* Aborts, and prints both, unless they are equal. */
void format_table_require_same(Buffer expected, Buffer actual);
