/* Writes rows as JSON objects. */
#include "json/encode.h"

#include <math.h>

#include "format/field_text.h"
#include "value/base64.h"
#include "value/escape.h"
#include "value/nested.h"
#include "value/timestamp.h"

#define RETRACTION "{\"" JSON_RETRACT_KEY "\":true"
#define SHORT_KEY 32 /* keys are copied in pieces of this size */

typedef struct {
    const char *name;
    char *key; /* ,"name": */
    size_t key_length;
    Type type;
    int column;
    /* The text of the last timestamp's second, which the next row probably shares. */
    int64_t second;
    char second_text[TIMESTAMP_TEXT_MAX];
    size_t second_length;
    size_t nested_start, nested_length; /* of the current row's value */
} EncodedField;

typedef struct {
    Encoder base;
    JsonSettings settings;
    ISO_LIST(EncodedField) fields;
    ISO_LIST(int) text_columns;
    size_t fixed_bytes;
    /* Nested values are written ahead of their row, since nothing simple bounds their text. */
    ISO_LIST(int) nested_fields;
    Buffer nested;
} JsonEncoder;

/* The fraction loses its trailing zeros, and the point with them. */
static char *write_timestamp(char *out, EncodedField *field, int64_t millis, Dialect dialect)
{
    int64_t second = iso_floor_divide(millis, MILLIS_PER_SECOND);
    int fraction = (int)iso_floor_modulo(millis, MILLIS_PER_SECOND);
    if (second != field->second || field->second_length == 0) {
        Cell whole = {.integer = iso_saturating_add(millis, -fraction)};
        field->second = second;
        field->second_length =
            iso_field_write_time(field->second_text, TYPE_OF(TIMESTAMP), whole, dialect) - field->second_text;
    }
    *out++ = '"';
    memcpy(out, field->second_text, sizeof field->second_text);
    out += field->second_length;
    out[0] = '.';
    out[1] = (char)('0' + fraction / 100);
    out[2] = (char)('0' + fraction / 10 % 10);
    out[3] = (char)('0' + fraction % 10);
    out += 2 * (fraction != 0) + (fraction % 100 != 0) + (fraction % 10 != 0);
    *out = 'Z';
    out += field->type.kind == TYPE_TIMESTAMP_LTZ;
    *out = '"';
    return out + 1;
}

/* Any value that is not nested, in at most NUMBER_TEXT_MAX bytes beside what its text takes. */
static char *write_cell(char *out, const JsonSettings *settings, Type type, Cell cell, bool is_key)
{
    if (type.kind == TYPE_STRING)
        return iso_json_quote(out, cell.text, true);

    bool quoted = is_key || type.kind == TYPE_BYTES || iso_type_is_time(type) ||
                  (iso_type_is_real(type) && !isfinite(cell.real));
    *out = '"';
    out = type.kind == TYPE_BYTES
              ? iso_base64_write(out + quoted, cell.text)
              : iso_field_write(out + quoted, type, cell, settings->dialect, settings->plain_decimals);
    *out = '"';
    return out + quoted;
}

static void append_cell(Buffer *out, const JsonSettings *settings, Type type, Cell cell, bool is_key)
{
    size_t most = NUMBER_TEXT_MAX + (iso_type_has_text(type) ? LONGEST_ESCAPE * cell.text.length : 0);
    char *start = iso_buffer_reserve(out, most);
    out->length += write_cell(start, settings, type, cell, is_key) - start;
}

static Value string_value(const char *text)
{
    return (Value){.cell.text = {text, strlen(text)}};
}

static bool append_value(Buffer *out, const JsonSettings *settings, Type type, Value value);

/* A key that is no STRING becomes its JSON text. */
static bool append_key(Buffer *out, const JsonSettings *settings, Type type, Value key)
{
    if (key.null) {
        key = string_value(settings->null_key ? settings->null_key : "null");
        append_cell(out, settings, TYPE_OF(STRING), key.cell, true);
        return settings->null_keys == NULL_KEYS_LITERAL;
    }
    if (!iso_type_is_nested(type)) {
        append_cell(out, settings, type, key.cell, true);
        return true;
    }
    Buffer text = {0};
    bool written = append_value(&text, settings, type, key);
    append_cell(out, settings, TYPE_OF(STRING), (Cell){.text = {text.bytes, text.length}}, true);
    iso_free(text.bytes);
    return written;
}

/* False at a null key that the settings do not allow. */
static bool append_value(Buffer *out, const JsonSettings *settings, Type type, Value value)
{
    if (value.null) {
        iso_buffer_append(out, "null", strlen("null"));
        return true;
    }
    if (!iso_type_is_nested(type)) {
        append_cell(out, settings, type, value.cell, false);
        return true;
    }
    bool is_array = type.kind == TYPE_ARRAY, is_row = type.kind == TYPE_ROW, written = true;
    iso_buffer_append(out, is_array ? "[" : "{", 1);
    size_t start = out->length;
    for (NestedReader items = iso_nested_open(type, value.cell.text);
         written && items.position < items.count;) {
        Type key_type = is_row ? TYPE_OF(STRING) : iso_type_child(type, 0);
        Value key = is_row     ? string_value(type.children->items[items.position].name)
                    : is_array ? string_value("")
                               : iso_nested_next(&items);
        Type item_type = iso_nested_type(&items);
        Value item = iso_nested_next(&items);
        if ((is_row && item.null && settings->omits_nulls) ||
            (key.null && settings->null_keys == NULL_KEYS_DROP))
            continue;
        iso_buffer_append(out, ",", out->length > start);
        written = is_array || append_key(out, settings, key_type, key);
        iso_buffer_append(out, ":", !is_array);
        written &= append_value(out, settings, item_type, item);
    }
    iso_buffer_append(out, is_array ? "]" : "}", 1);
    return written;
}

static __attribute__((noinline)) size_t write_nested_fields(JsonEncoder *encoder, const Batch *batch, int row)
{
    Buffer *nested = &encoder->nested;
    nested->length = 0;
    for (size_t i = 0; i < encoder->nested_fields.count; i++) {
        EncodedField *field = &encoder->fields.items[encoder->nested_fields.items[i]];
        field->nested_start = nested->length;
        if (!append_value(nested, &encoder->settings, field->type,
                          iso_vector_get(batch->columns[field->column], field->type, row)))
            iso_raise(ISO_ERROR_DATA,
                      "field \"%s\": a map has a null key, which JSON cannot hold; set '%smap-null-key.mode' "
                      "to 'DROP' or 'LITERAL'",
                      field->name, encoder->settings.prefix);
        field->nested_length = nested->length - field->nested_start;
    }
    return nested->length;
}

static char *write_field(char *out, const JsonEncoder *encoder, EncodedField *field, Vector column, int row)
{
    if (column.nulls[row])
        return stpcpy(out, "null");
    switch (field->type.kind) {
    case TYPE_STRING:
        return iso_json_quote(out, column.texts[row], true);
    case TYPE_INT:
    case TYPE_BIGINT:
        return iso_integer_write(out, column.integers[row]);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        if (iso_type_is_wide(field->type))
            break;
        return write_timestamp(out, field, column.integers[row], encoder->settings.dialect);
    default:
        if (iso_type_is_nested(field->type))
            return mempcpy(out, encoder->nested.bytes + field->nested_start, field->nested_length);
    }
    return write_cell(out, &encoder->settings, field->type, iso_vector_get(column, field->type, row).cell,
                      false);
}

static bool write_row(Encoder *base, const Batch *batch, int row, bool retraction, Buffer *out)
{
    JsonEncoder *encoder = (JsonEncoder *)base;
    bool omits_nulls = encoder->settings.omits_nulls;
    size_t most =
        encoder->fixed_bytes + (encoder->nested_fields.count ? write_nested_fields(encoder, batch, row) : 0);
    for (size_t i = 0; i < encoder->text_columns.count; i++)
        most += LONGEST_ESCAPE * batch->columns[encoder->text_columns.items[i]].texts[row].length;
    char *start = iso_buffer_reserve(out, most), *at = retraction ? stpcpy(start, RETRACTION) : start;
    for (EncodedField *field = encoder->fields.items, *end = field + encoder->fields.count; field < end;
         field++) {
        if (omits_nulls && batch->columns[field->column].nulls[row])
            continue;
        for (size_t copied = 0; copied < field->key_length; copied += SHORT_KEY)
            memcpy(at + copied, field->key + copied, SHORT_KEY);
        at = write_field(at + field->key_length, encoder, field, batch->columns[field->column], row);
    }
    *start = '{'; /* in place of the first comma */
    at += at == start;
    out->length = stpcpy(at, "}\n") - out->bytes;
    return true;
}

Encoder *iso_json_encoder(JsonSettings settings, const TypeChild *fields, int count, const int *columns)
{
    JsonEncoder *encoder = ISO_NEW(JsonEncoder);
    *encoder = (JsonEncoder){{write_row}, settings, .fixed_bytes = sizeof RETRACTION + SHORT_KEY};
    for (int i = 0; i < count; i++) {
        Text name = {fields[i].name, strlen(fields[i].name)};
        EncodedField field = {.name = name.bytes, .type = fields[i].type, .column = columns[i]};
        field.key = iso_alloc_zero(LONGEST_ESCAPE * name.length + 2 * SHORT_KEY);
        field.key_length = stpcpy(iso_json_quote(stpcpy(field.key, ","), name, true), ":") - field.key;
        ISO_APPEND(encoder->fields, field);
        if (iso_type_is_nested(field.type))
            ISO_APPEND(encoder->nested_fields, i);
        else if (iso_type_has_text(field.type))
            ISO_APPEND(encoder->text_columns, field.column);
        encoder->fixed_bytes += field.key_length + NUMBER_TEXT_MAX;
    }
    return &encoder->base;
}
