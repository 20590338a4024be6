/* Writes rows as CSV, with quotes wherever Flink puts them. */
#include "csv/encode.h"

#include <utf8proc.h>

#include "csv/settings.h"
#include "format/field_text.h"
#include "value/base64.h"
#include "value/nested.h"

/* Flink quotes a text of more UTF-16 units without looking at it. */
#define LONGEST_BARE 24

typedef struct {
    Encoder base;
    const CsvFormat *format;
    int *columns;
    Buffer cell; /* before it gets its quotes */
} CsvEncoder;

static bool needs_quotes(const CsvFormat *format, Text text, bool starts_line)
{
    size_t units = 0;

    if (format->quote == NO_CHARACTER || text.length == 0)
        return false;
    if (starts_line && format->has_comments && *text.bytes == '#')
        return true;
    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t code = (uint8_t)text.bytes[at];
        utf8proc_ssize_t length = code < 0x80 ? 1
                                              : utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + at,
                                                                 (utf8proc_ssize_t)(text.length - at), &code);

        units += 1 + (code > 0xffff);
        if (code < format->first_safe || code == format->escape || units > LONGEST_BARE)
            return true;
        at += length;
    }
    return false;
}

static void append_text(const CsvFormat *format, Text text, bool starts_line, Buffer *out)
{
    if (!needs_quotes(format, text, starts_line)) {
        iso_buffer_append(out, text.bytes, text.length);
        return;
    }

    char *at = iso_buffer_reserve(out, 2 * text.length + 2);
    *at++ = (char)format->quote;
    for (size_t i = 0; i < text.length; i++) {
        if ((uint8_t)text.bytes[i] == format->quote || (uint8_t)text.bytes[i] == format->escape)
            *at++ = text.bytes[i];
        *at++ = text.bytes[i];
    }
    *at++ = (char)format->quote;
    out->length = at - out->bytes;
}

/* Without quotes. */
static void append_value(const CsvFormat *format, Type type, Value value, Buffer *out)
{
    if (value.null || type.kind == TYPE_STRING) {
        Text text = value.null ? format->null_literal : value.cell.text;

        iso_buffer_append(out, text.bytes, text.length);
    } else if (iso_type_is_nested(type)) {
        for (NestedReader items = iso_nested_open(type, value.cell.text); items.position < items.count;) {
            Type item = iso_nested_type(&items);

            iso_buffer_append(out, format->item_delimiter.bytes,
                              items.position ? format->item_delimiter.length : 0);
            append_value(format, item, iso_nested_next(&items), out);
        }
    } else {
        char *end = type.kind == TYPE_BYTES
                        ? iso_base64_write(iso_buffer_reserve(out, BASE64_MAX(value.cell.text.length)),
                                           value.cell.text)
                        : iso_field_write(iso_buffer_reserve(out, NUMBER_TEXT_MAX), type, value.cell,
                                          DIALECT_CSV, format->plain_decimals);

        out->length = end - out->bytes;
    }
}

static bool write_row(Encoder *base, const Batch *batch, int row, bool retraction, Buffer *out)
{
    CsvEncoder *encoder = (CsvEncoder *)base;
    const CsvFormat *format = encoder->format;

    (void)retraction;
    for (int f = 0; f < format->base.field_count; f++) {
        Type type = format->base.fields[f].type;
        Value value = iso_vector_get(batch->columns[encoder->columns[f]], type, row);

        iso_buffer_append(out, format->delimiter.bytes, f ? format->delimiter.length : 0);
        if (value.null || type.kind == TYPE_BOOLEAN || iso_type_is_number(type)) {
            append_value(format, type, value, out);
        } else if (type.kind == TYPE_STRING) {
            append_text(format, value.cell.text, f == 0, out);
        } else {
            encoder->cell.length = 0;
            append_value(format, type, value, &encoder->cell);
            append_text(format, (Text){encoder->cell.bytes, encoder->cell.length}, f == 0, out);
        }
    }
    iso_buffer_append(out, "\n", 1);
    return true;
}

Encoder *iso_csv_encoder(const Format *format, const int *columns)
{
    CsvEncoder *encoder = ISO_NEW(CsvEncoder);

    *encoder = (CsvEncoder){
        {write_row}, (const CsvFormat *)format, .columns = ISO_NEW_ARRAY(int, format->field_count)};
    for (int f = 0; f < format->field_count; f++)
        encoder->columns[f] = columns[f];
    return &encoder->base;
}
