/* What all decoders share: the batches that a run fills, and its bad records. */
#pragma once

#include "format/format.h"
#include "value/timestamp.h"

/* A decoder starts with this. */
typedef struct {
    Decoder base;
    const DecodedColumn *columns;
    int column_count;
    Arena arena;
    ISO_LIST(DecodedBatch) batches; /* all but the last are full */
    ISO_LIST(RowOrigin) origins;    /* of the rows from iso_decoded_add_row */
    ISO_LIST(BadRecord) bad;
    uint64_t records, ignored;
    Buffer message; /* what is wrong with the current record */
} DecodedRows;

/* One row of a batch. */
typedef struct {
    const Vector *columns;
    int row;
} RowSlot;

void iso_decoded_init(DecodedRows *output, Decoded (*run)(Decoder *, Records), const DecodedColumn *columns,
                      int count);
void iso_decoded_start(DecodedRows *output);
Decoded iso_decoded_finish(const DecodedRows *output);

static inline bool iso_column_is_decoded(const DecodedColumn *column)
{
    return column->needed && column->role != ROLE_NONE;
}

/* The batch that takes the next row. The run has at most `most` more. Rows start as nulls. */
DecodedBatch *iso_decoded_batch(DecodedRows *output, size_t most);
RowSlot iso_decoded_add_row(DecodedRows *output, size_t most, RowOrigin origin);

size_t iso_decoded_rows(const DecodedRows *output);

/* Takes back all rows but the first `count`. */
void iso_decoded_keep(DecodedRows *output, size_t count);

/* Lists a record as bad, with `message`. */
void iso_decoded_reject(DecodedRows *output, uint64_t index, Text record);

/* False, with a message, if the row's event time is bad. No option makes Flink ignore that. */
bool iso_decoded_check_time(DecodedRows *output, RowSlot slot);

static inline bool iso_is_bad_event_time(Vector column, int row)
{
    return column.nulls[row] | (column.integers[row] < TIMESTAMP_MIN) |
           (column.integers[row] > TIMESTAMP_MAX);
}
