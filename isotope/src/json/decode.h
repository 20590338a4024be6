/* Decodes JSON Lines into column batches. */
#pragma once

#include "value/batch.h"
#include "json/scan.h"

typedef struct {
    const char *name; /* NULL for a column that is not read */
    Type type;
    bool is_event_time;      /* must be there, and within the years 0000 to 9999 */
    const char *unread_name; /* the name of a column that is not read, whose key no other may take */
} JsonField;

typedef struct JsonDecoder JsonDecoder;

typedef struct {
    int count;
    Vector *columns;
} DecodedBatch;

typedef struct {
    uint64_t index; /* among the input's lines */
    Text text;      /* with its line feed */
    const char *problem;
} BadLine;

/* A line that is not one bare object, such as an array of them. */
typedef struct {
    const char *start;
    uint64_t rows;
} PackedLine;

/* Valid until the decoder's next call, and while the input is. */
typedef struct {
    const DecodedBatch *batches;
    size_t batch_count;
    uint64_t lines;
    const BadLine *bad_lines; /* they give no row */
    size_t bad_count;
    const PackedLine *packed_lines;
    size_t packed_count;
    const char *input;
} Decoded;

/* One per thread. Column i of its batches is fields[i]. */
JsonDecoder *iso_decoder_new(const JsonField *fields, int count, const JsonScanner *scanner);

/* `lines` ends with a line feed and has JSON_PADDING around it. Blank lines give no row. */
Decoded iso_decoder_run(JsonDecoder *decoder, Text lines);

typedef struct {
    uint64_t line;   /* among the input's, from 0 */
    uint64_t object; /* among those of a packed line, from 1; or 0 */
} RowPosition;

/* Where a row was read, counting rows over all batches. It reads the input again, so rows carry nothing. */
RowPosition iso_decoded_position(const Decoded *decoded, uint64_t row);
