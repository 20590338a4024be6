/* Decodes CSV: splits a record into cells, and converts those that are wanted. Only this refuses a record;
 * plain.c is a faster way for most. */
#include "csv/decode.h"

#include <sys/param.h>

#include "csv/plain.h"
#include "csv/split.h"
#include "format/decoded.h"
#include "format/field_text.h"
#include "format/fields.h"
#include "value/escape.h"
#include "value/nested.h"

typedef struct {
    DecodedRows rows;
    const CsvFormat *format;
    const Field *record;
    int wanted_count;
    CsvCell *cells;        /* one per field */
    ISO_LIST(Value) items; /* of an ARRAY or a ROW */
    const char *input_end;
    bool is_utf8;      /* the whole run is */
    bool maybe_header; /* the record is a file's first */

    bool may_be_plain;
    PlainReader plain;
    const char *plain_from; /* the rest of a segment with a bad value is read record by record */
} CsvDecoder;

static bool same_text(Text a, Text b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static bool refuse_value(CsvDecoder *decoder, const Field *field, Text text)
{
    Buffer *message = &decoder->rows.message;
    const char *prefix = decoder->format->prefix;

    iso_field_mismatch(message, field, text, "\"");
    if (text.length == 0)
        iso_buffer_printf(message, "; to read an empty field as NULL, set '%snull-literal' = ''", prefix);
    else if (decoder->maybe_header && (*text.bytes | 0x20) >= 'a' && (*text.bytes | 0x20) <= 'z')
        iso_buffer_printf(
            message,
            "; this format has no header, so remove that line, or set '%signore-parse-errors' = "
            "'true' and filter out the row that it gives",
            prefix);
    else
        iso_buffer_printf(message, "%s", iso_field_example(field->type, DIALECT_CSV));
    return false;
}

static bool read_simple(CsvDecoder *decoder, const Field *field, Text text, Value *value)
{
    const CsvFormat *format = decoder->format;
    bool is_null = !field->wanted || (format->null_literal.bytes && same_text(text, format->null_literal));

    if (!is_null && iso_field_parse(text, field->type, DIALECT_CSV, &decoder->rows.arena, value))
        return true;
    *value = NULL_VALUE;
    return is_null || format->ignores_errors || refuse_value(decoder, field, text);
}

/* An empty text has no items. A ROW's surplus ones are not read. */
static bool read_items(CsvDecoder *decoder, const Field *field, Text text)
{
    Text delimiter = decoder->format->item_delimiter;
    const char *at = text.length ? text.bytes : NULL, *end = text.bytes + text.length;
    bool is_row = field->type.kind == TYPE_ROW;

    decoder->items.count = 0;
    while (at && !(is_row && (int)decoder->items.count == field->child_count)) {
        const char *next = memmem(at, end - at, delimiter.bytes, delimiter.length);
        Value item;

        if (!read_simple(decoder, &field->children[is_row ? decoder->items.count : 0],
                         (Text){at, (next ? next : end) - at}, &item))
            return false;
        ISO_APPEND(decoder->items, item);
        at = next ? next + delimiter.length : NULL;
    }
    return true;
}

static bool complete_row(CsvDecoder *decoder, const Field *field, RowSlot slot)
{
    if ((int)decoder->items.count < field->child_count && !decoder->format->ignores_errors) {
        iso_field_name(&decoder->rows.message, field);
        iso_buffer_printf(&decoder->rows.message, "expected %d values with '%s' between them, and found %zu",
                          field->child_count, decoder->format->item_delimiter.bytes, decoder->items.count);
        return false;
    }
    while ((int)decoder->items.count < field->child_count)
        ISO_APPEND(decoder->items, NULL_VALUE);
    for (int i = 0; i < field->child_count; i++)
        if (field->children[i].column >= 0)
            iso_vector_set(slot.columns[field->children[i].column], field->children[i].type, slot.row,
                           decoder->items.items[i]);
    return true;
}

static bool read_field(CsvDecoder *decoder, const Field *field, Text text, RowSlot slot)
{
    Value value = {.cell.decimal = 0};

    if (field->type.kind == TYPE_ROW && text.length == 0)
        return true;
    if (!iso_type_is_nested(field->type)) {
        if (!read_simple(decoder, field, text, &value))
            return false;
    } else {
        if (!read_items(decoder, field, text) ||
            (field->type.kind == TYPE_ROW && !complete_row(decoder, field, slot)))
            return false;
        if (field->whole)
            value.cell.text = iso_nested_pack(field->type, decoder->items.items, decoder->items.count,
                                              &decoder->rows.arena);
    }
    if (field->column >= 0)
        iso_vector_set(slot.columns[field->column], field->type, slot.row, value);
    return true;
}

static void describe_length(CsvDecoder *decoder, Text record, size_t count)
{
    Buffer *message = &decoder->rows.message;
    const char *prefix = decoder->format->prefix;

    iso_buffer_printf(message, "expected %d fields, and found ", decoder->record->child_count);
    iso_buffer_printf(message, "%zu", count);
    for (const char *other = ",;\t|"; *other; other++) {
        if (*other != *decoder->format->delimiter.bytes && memchr(record.bytes, *other, record.length) &&
            (int)count < decoder->record->child_count) {
            iso_buffer_printf(message, "; if '%s' is between them, set '%sfield-delimiter' to it",
                              *other == '\t' ? "\\t" : (char[]){*other, '\0'}, prefix);
            return;
        }
    }
}

/* Keeps the cells of the fields, and returns how many there are; or -1, with a message. */
static int split_record(CsvDecoder *decoder, CsvSplitter *splitter)
{
    const char *start = splitter->at, *problem = NULL;
    size_t count = 0, sound = 0, fields = decoder->record->child_count;
    CsvCell cell = {0};

    for (; splitter->in_record; count++) {
        cell = iso_csv_next_cell(splitter);
        if (count < fields)
            decoder->cells[count] = cell;
        problem = problem ? problem : splitter->problem;
        sound += !problem;
    }
    /* A delimiter may follow the last field. */
    count -= count == fields + 1 && iso_field_trim(cell.written).length == 0;

    Text record = {start, splitter->at - start};
    Buffer *message = &decoder->rows.message;
    size_t valid = decoder->is_utf8 ? record.length : iso_utf8_valid_prefix(record);
    if (valid < record.length) {
        iso_buffer_printf(message, "the text is not UTF-8, at column %zu", valid + 1);
    } else if (problem && sound < fields) {
        iso_field_name(message, &decoder->record->children[sound]);
        iso_buffer_printf(message, "%s", problem);
    } else if (problem || count > fields ||
               ((int)count < decoder->wanted_count && !decoder->format->ignores_errors)) {
        /* Flink only misses fields if there are fewer than its query reads. */
        describe_length(decoder, record, count + (problem && count == fields));
    }
    return message->length ? -1 : (int)count;
}

static bool read_cells(CsvDecoder *decoder, int count, RowSlot slot)
{
    for (int f = 0; f < count; f++) {
        const Field *field = &decoder->record->children[f];

        if (field->wanted &&
            !read_field(decoder, field,
                        iso_csv_cell_text(decoder->format, decoder->cells[f], &decoder->rows.arena), slot))
            return false;
    }
    return iso_decoded_check_time(&decoder->rows, slot);
}

/* `message` is the whole of a message, or empty in a file. */
static void read_record(CsvDecoder *decoder, CsvSplitter *splitter, Text message)
{
    DecodedRows *rows = &decoder->rows;
    const char *start = splitter->at;
    size_t before = iso_decoded_rows(rows);

    rows->message.length = 0;
    int count = split_record(decoder, splitter);
    if (count < 0 && decoder->format->ignores_errors) {
        rows->ignored++;
    } else if (count < 0 ||
               !read_cells(decoder, count,
                           iso_decoded_add_row(rows, decoder->input_end - start,
                                               (RowOrigin){.record = (uint32_t)rows->records}))) {
        iso_decoded_keep(rows, before);
        iso_decoded_reject(rows, rows->records,
                           message.length ? message : (Text){start, splitter->at - start});
    }
    decoder->maybe_header = false;
}

/* Returns how many of the records that have been split have good values, up to the first that has not. */
static int read_columns(CsvDecoder *decoder, RowSlot slot, int count)
{
    RowIndex others[BATCH_ROWS];

    for (int f = 0; f < decoder->record->child_count; f++) {
        const Field *field = &decoder->record->children[f];
        int other_count = field->wanted ? iso_plain_read(&decoder->plain, field, slot, count, others) : 0;

        for (int i = 0; i < other_count && others[i] < count; i++)
            if (!read_field(decoder, field, iso_plain_cell(&decoder->plain, others[i], f),
                            (RowSlot){slot.columns, slot.row + others[i]}))
                count = others[i];
        for (int row = 0;
             field->column >= 0 && decoder->rows.columns[field->column].is_event_time && row < count; row++)
            count = iso_is_bad_event_time(slot.columns[field->column], slot.row + row) ? row : count;
    }
    return count;
}

/* False if no line that starts at `at` can be plain. */
static bool index_from(CsvDecoder *decoder, const char *at)
{
    Text segment = decoder->plain.segment;

    if (at < decoder->plain_from || at == decoder->input_end)
        return false;
    if (at < segment.bytes + segment.length)
        return true;

    const char *last = memrchr(at, '\n', MIN(decoder->input_end - at, CSV_SEGMENT_BYTES));

    if (last)
        iso_plain_index(&decoder->plain, (Text){at, last + 1 - at});
    return last;
}

/* Reads the plain records from `at` on, and returns their end. Each must be one of `messages`, if there are
 * any. */
static const char *read_plain(CsvDecoder *decoder, const char *at, Records records)
{
    DecodedRows *rows = &decoder->rows;
    PlainReader *plain = &decoder->plain;

    while (index_from(decoder, at)) {
        DecodedBatch *batch = iso_decoded_batch(rows, decoder->input_end - at);
        RowSlot slot = {batch->columns, batch->count};
        size_t before = iso_decoded_rows(rows), base = plain->segment.bytes - records.bytes.bytes;
        int split = iso_plain_split(plain, at, BATCH_ROWS - batch->count),
            whole = records.messages ? 0 : split;

        if (split == 0)
            break;
        while (whole < split &&
               records.messages[rows->records + whole].end + 1 == base + plain->starts[whole + 1])
            whole++;

        int good = read_columns(decoder, slot, whole);

        for (int row = 0; row < good; row++)
            ISO_APPEND(rows->origins, (RowOrigin){.record = (uint32_t)rows->records++});
        batch->count += whole;
        iso_decoded_keep(rows, before + good);
        at = plain->segment.bytes + plain->starts[good];
        decoder->maybe_header &= good == 0;
        if (good < split)
            decoder->plain_from = plain->segment.bytes + plain->segment.length;
    }
    return at;
}

static const char *count_lines(uint64_t *lines, const char *from, const char *to)
{
    for (; (from = memchr(from, '\n', to - from)); from++)
        ++*lines;
    return to;
}

/* As in Flink, it is a row in a table of one field, and where errors are ignored. */
static bool skip_blank_line(const CsvDecoder *decoder, CsvSplitter *splitter)
{
    CsvSplitter after = *splitter;

    if (decoder->record->child_count < 2 || decoder->format->ignores_errors ||
        !strchr(" \t\r\n", *splitter->at) || iso_field_trim(iso_csv_next_cell(&after).written).length ||
        after.in_record)
        return false;
    *splitter = after;
    return true;
}

static void read_file(CsvDecoder *decoder, Records records)
{
    for (const char *at = records.bytes.bytes;
         (at = read_plain(decoder, at, records)) < decoder->input_end;) {
        CsvSplitter splitter = {decoder->format, at, .end = decoder->input_end};
        bool found = iso_csv_find_record(&splitter);

        at = count_lines(&decoder->rows.records, at, found ? splitter.at : splitter.end);
        if (!found)
            return;
        if (!skip_blank_line(decoder, &splitter))
            read_record(decoder, &splitter, (Text){0});
        at = count_lines(&decoder->rows.records, at, splitter.at);
    }
}

/* Flink reads only a message's first record. */
static void read_messages(CsvDecoder *decoder, Records records)
{
    for (const char *at = records.bytes.bytes; (at = read_plain(decoder, at, records)) < decoder->input_end;
         decoder->rows.records++) {
        const char *end = records.bytes.bytes + records.messages[decoder->rows.records].end + 1;
        CsvSplitter splitter = {decoder->format, at, .end = end};

        if (end - at > 1 && iso_csv_find_record(&splitter))
            read_record(decoder, &splitter, (Text){at, end - at});
        at = end;
    }
}

static Decoded run(Decoder *base, Records records)
{
    CsvDecoder *decoder = (CsvDecoder *)base;

    iso_decoded_start(&decoder->rows);
    decoder->input_end = records.bytes.bytes + records.bytes.length;
    decoder->is_utf8 = iso_utf8_valid_prefix(records.bytes) == records.bytes.length;
    decoder->maybe_header = records.starts_file;
    decoder->plain.segment = (Text){records.bytes.bytes, 0};
    decoder->plain_from =
        decoder->is_utf8 && decoder->may_be_plain ? records.bytes.bytes : decoder->input_end;
    if (records.messages)
        read_messages(decoder, records);
    else
        read_file(decoder, records);
    return iso_decoded_finish(&decoder->rows);
}

static bool has_distinct_marks(const CsvFormat *format)
{
    const int marks[] = {'\n', '\r', (uint8_t)*format->delimiter.bytes, format->quote, format->escape};
    bool distinct = format->delimiter.length == 1;

    for (size_t i = 0; i < ISO_LENGTH(marks); i++)
        for (size_t j = 0; j < i; j++)
            distinct &= marks[i] != marks[j] || marks[i] == NO_CHARACTER;
    return distinct;
}

Decoder *iso_csv_decoder(const Format *format, const DecodedColumn *columns, int count, const char *simd)
{
    CsvDecoder *decoder = ISO_NEW(CsvDecoder);

    (void)simd;
    iso_decoded_init(&decoder->rows, run, columns, count);
    decoder->format = (const CsvFormat *)format;
    decoder->record = &iso_fields_build(columns, count)->record;
    decoder->cells = ISO_NEW_ARRAY(CsvCell, decoder->record->child_count);
    for (int f = 0; f < decoder->record->child_count; f++)
        decoder->wanted_count += decoder->record->children[f].wanted;
    decoder->plain.format = decoder->format;
    decoder->plain.record = decoder->record;
    decoder->may_be_plain = has_distinct_marks(decoder->format) && decoder->record->child_count > 0;
    for (int c = 0; c < count; c++)
        decoder->may_be_plain &= !columns[c].is_event_time || columns[c].role == ROLE_FIELD;
    return &decoder->rows.base;
}
