/* The CSV decoder's fast path. A plain record is one line with a cell for each field, and has no escape and
 * no doubled quote. Runs of them are split by an index of their marks, and then read a column at a time. */
#pragma once

#include "csv/settings.h"
#include "format/decoded.h"
#include "format/fields.h"

/* Its offsets fit 16 bits, and it stays in the first-level cache. */
#define CSV_SEGMENT_BYTES 16384

typedef struct {
    uint16_t start, end;
} CellSpan;

typedef struct {
    const CsvFormat *format;
    const Field *record;
    Text segment;
    uint16_t marks[CSV_SEGMENT_BYTES + 128]; /* where delimiters, quotes, escapes and line breaks are */
    const uint16_t *mark, *marks_end;
    CellSpan cells[CSV_SEGMENT_BYTES + 1]; /* of the current run, record by record */
    uint16_t starts[BATCH_ROWS + 1];       /* of its records, and of the one after */
} PlainReader;

/* `segment` is whole lines. */
void iso_plain_index(PlainReader *reader, Text segment);

/* Splits up to `most` plain records from `at` on, and returns how many. */
int iso_plain_split(PlainReader *reader, const char *at, int most);

/* Fills in a column for the run's first `count` records, from `slot` on. Lists the records whose cell has no
 * usual spelling in `others`, and returns how many those are. */
int iso_plain_read(const PlainReader *reader, const Field *field, RowSlot slot, int count, RowIndex *others);

static inline Text iso_plain_cell(const PlainReader *reader, int record, int field)
{
    CellSpan cell = reader->cells[record * reader->record->child_count + field];

    return (Text){reader->segment.bytes + cell.start, cell.end - cell.start};
}
