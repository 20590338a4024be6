/* Splits and reads plain records. */
#include "csv/plain.h"

#include "format/usual.h"

typedef uint8_t Bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t Words __attribute__((vector_size(16)));

void iso_plain_index(PlainReader *reader, Text segment)
{
    const CsvFormat *format = reader->format;
    uint8_t delimiter = *format->delimiter.bytes,
            quote = format->quote == NO_CHARACTER ? '\n' : format->quote;
    uint8_t escape = format->escape == NO_CHARACTER ? '\n' : format->escape;
    uint16_t *out = reader->marks;

    for (size_t at = 0; at < segment.length; at += 64) {
        uint64_t marks = 0;

        for (size_t part = 0; part < 64; part += sizeof(Bytes)) {
            Bytes bytes = *(const Bytes *)(segment.bytes + at + part);
            Words tops = (Words)((bytes == delimiter) | (bytes == quote) | (bytes == escape) |
                                 (bytes == '\n') | (bytes == '\r')) &
                         EACH_BYTE(0x80);

            marks |= (iso_word_pack(tops[0]) | iso_word_pack(tops[1]) << 8) << part;
        }
        if (segment.length - at < 64)
            marks &= (UINT64_C(1) << (segment.length - at)) - 1;
        iso_word_list_bits(marks, at, out);
        out += __builtin_popcountll(marks);
    }
    reader->segment = segment;
    reader->mark = reader->marks;
    reader->marks_end = out;
}

/* `mark` is the quote that opens `cell`. Returns the mark right after its closing quote, or NULL. */
static const uint16_t *split_quoted(const PlainReader *reader, const uint16_t *mark, CellSpan *cell)
{
    const char *bytes = reader->segment.bytes;

    if (*mark != cell->start || (uint8_t)bytes[*mark] != reader->format->quote)
        return NULL;
    while (bytes[*++mark] == *reader->format->delimiter.bytes)
        continue;
    *cell = (CellSpan){cell->start + 1, *mark};
    return (uint8_t)bytes[*mark] == reader->format->quote && mark[1] == *mark + 1 ? mark + 1 : NULL;
}

/* Returns the mark after the record's line feed, or NULL if it is not plain. */
static inline const uint16_t *split_record(const PlainReader *reader, const uint16_t *mark, uint16_t start,
                                           CellSpan *cell)
{
    const char *bytes = reader->segment.bytes, delimiter = *reader->format->delimiter.bytes;

    for (const CellSpan *last = cell + reader->record->child_count - 1; cell < last;
         cell++, start = *mark++ + 1) {
        *cell = (CellSpan){start, *mark};
        if (__builtin_expect(bytes[*mark] != delimiter, 0) &&
            (!(mark = split_quoted(reader, mark, cell)) || bytes[*mark] != delimiter))
            return NULL;
    }
    *cell = (CellSpan){start, *mark};
    if ((uint8_t)bytes[*mark] == reader->format->quote && !(mark = split_quoted(reader, mark, cell)))
        return NULL;
    mark += bytes[*mark] == '\r' && bytes[*mark + 1] == '\n';
    return bytes[*mark] == '\n' ? mark + 1 : NULL;
}

/* A blank line, a comment or a byte-order mark. */
static bool may_be_skipped(char first)
{
    return first == '\n' || first == '\r' || first == ' ' || first == '#' || first == '\xef';
}

int iso_plain_split(PlainReader *reader, const char *at, int most)
{
    uint16_t start = (uint16_t)(at - reader->segment.bytes);
    CellSpan *cells = reader->cells;
    int count = 0;

    while (*reader->mark < start)
        reader->mark++;
    for (; count < most && reader->mark < reader->marks_end && !may_be_skipped(reader->segment.bytes[start]);
         count++) {
        const uint16_t *next = split_record(reader, reader->mark, start, cells);

        if (!next)
            break;
        reader->starts[count] = start;
        reader->mark = next;
        start = next[-1] + 1;
        cells += reader->record->child_count;
    }
    reader->starts[count] = start;
    return count;
}

typedef enum {
    USUAL_STRING,
    USUAL_INTEGER,
    USUAL_DOUBLE,
    USUAL_DECIMAL,
    USUAL_BOOLEAN,
    USUAL_TIMESTAMP
} Usual;

static inline __attribute__((always_inline)) bool read_cell(Usual kind, Type type, Text text,
                                                            TimeReader *times, Vector column, int row)
{
    const char *start = text.bytes, *end = start + text.length;
    bool negative = *start == '-';
    PlainNumber number;
    uint64_t size = 0;
    int truth;

    switch (kind) {
    case USUAL_STRING:
        column.texts[row] = text;
        return true;
    case USUAL_INTEGER:
        if (!read_digits(end, text.length - negative, &size) || size > largest_integer(type.kind))
            return false;
        column.integers[row] = negative ? -(int64_t)size : (int64_t)size;
        return true;
    case USUAL_DOUBLE:
        if (!read_plain_number(start, end, &number))
            return false;
        column.reals[row] = make_double(number);
        return true;
    case USUAL_DECIMAL:
        return read_plain_number(start, end, &number) &&
               iso_decimal_rescale((Scaled){number.digits, number.scale}, type, &column.decimals[row]);
    case USUAL_BOOLEAN:
        column.integers[row] = truth = read_truth(start, end);
        return truth >= 0;
    default:
        return read_usual_time(times, start, end, &column.integers[row]);
    }
}

static inline __attribute__((always_inline)) int read_cells(Usual kind, const PlainReader *reader,
                                                            const Field *field, RowSlot slot, int count,
                                                            RowIndex *others)
{
    Type type = field->type;
    TimeReader times =
        new_time_reader(' ', type.kind == TYPE_TIMESTAMP ? PLAIN_SECONDS : ZONED_SECONDS, true);
    Vector column = slot.columns[field->column];
    Text null = reader->format->null_literal;
    const char *bytes = reader->segment.bytes;
    const CellSpan *cell = reader->cells + (field - reader->record->children);
    int other_count = 0, stride = reader->record->child_count;

    for (int record = 0; record < count; record++, cell += stride) {
        Text text = {bytes + cell->start, cell->end - cell->start};

        if (null.bytes && text.length == null.length && memcmp(text.bytes, null.bytes, null.length) == 0)
            continue;
        if (__builtin_expect(read_cell(kind, type, text, &times, column, slot.row + record), 1))
            column.nulls[slot.row + record] = false;
        else
            others[other_count++] = (RowIndex)record;
    }
    return other_count;
}

int iso_plain_read(const PlainReader *reader, const Field *field, RowSlot slot, int count, RowIndex *others)
{
    Type type = field->type;

    if (type.kind == TYPE_STRING)
        return read_cells(USUAL_STRING, reader, field, slot, count, others);
    if (iso_type_is_integer(type))
        return read_cells(USUAL_INTEGER, reader, field, slot, count, others);
    if (type.kind == TYPE_DOUBLE)
        return read_cells(USUAL_DOUBLE, reader, field, slot, count, others);
    if (type.kind == TYPE_DECIMAL)
        return read_cells(USUAL_DECIMAL, reader, field, slot, count, others);
    if (type.kind == TYPE_BOOLEAN)
        return read_cells(USUAL_BOOLEAN, reader, field, slot, count, others);
    if (iso_type_is_timestamp(type) && !iso_type_is_wide(type))
        return read_cells(USUAL_TIMESTAMP, reader, field, slot, count, others);
    for (int record = 0; record < count; record++)
        others[record] = (RowIndex)record;
    return count;
}
