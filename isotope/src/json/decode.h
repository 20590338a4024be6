/* Decodes JSON Lines into column batches. */
#pragma once

#include "format/format.h"
#include "json/scan.h"

typedef struct {
    const char *name; /* NULL for a column that is not read */
    Type type;
    bool is_event_time;      /* must be there, and within the years 0000 to 9999 */
    const char *unread_name; /* the name of a column that is not read, whose key no other may take */
} JsonField;

typedef struct JsonDecoder JsonDecoder;

/* One per thread. Column i of its batches is fields[i]. */
JsonDecoder *iso_decoder_new(const JsonField *fields, int count, const JsonScanner *scanner);

/* `lines` ends with a line feed and has JSON_PADDING around it. Blank lines give no row. */
Decoded iso_decoder_run(JsonDecoder *decoder, Text lines);

const RowOrigin *iso_decoder_origins(JsonDecoder *decoder);
