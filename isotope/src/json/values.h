/* Reads values that the fast paths have found, a column at a time. */
#pragma once

#include "json/row_reader.h"
#include "json/scan.h"

typedef uint64_t Sixteen __attribute__((vector_size(16), aligned(1), may_alias));

/* The text between two values is compared from a token on, and must stay within the input's padding. */
#define LONGEST_GLUE (JSON_PADDING - 64)

/* An indexed run of lines, and the batch that its rows go to. */
typedef struct {
    const char *bytes;
    const JsonIndex *index;
    const JsonScanner *scanner;
    const Vector *columns;
    RowReader *general;
    uint8_t *refused; /* per row: set when a value needs the general parser */
} ValueReader;

/* One value: which of a lane's offsets it has, and its row in the batch. */
typedef struct {
    uint16_t at;
    RowIndex row;
} Spot;

/* Values of one field and one kind. Each runs from `starts + start_offsets[spot.at]` to the same of `ends`.
 */
typedef struct {
    const char *starts, *ends;
    const uint16_t *start_offsets, *end_offsets;
    const Field *field; /* NULL: they are scalars, and are only checked */
    JsonKind kind;
    Vector column; /* for the reader's own use */
} Lane;

/* Strings and containers must be well formed. Scalars are checked here. */
void iso_values_read(Lane lane, const ValueReader *reader, const Spot *spots, int count);
