/* Writes rows as JSON objects. */
#include "json/encode.h"

#include <math.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/word.h"
#include "value/escape.h"
#include "value/number.h"
#include "value/timestamp.h"

#define RETRACTION "{\"" JSON_RETRACT_KEY "\":true"
#define SHORT_KEY 32 /* keys are copied in pieces of this size */

typedef struct {
    char *key; /* ,"name": */
    size_t key_length;
    Type type;
    int column;
    /* The text of the last timestamp's second, which the next row probably shares. */
    int64_t second;
    char second_text[TIMESTAMP_TEXT_MAX];
    size_t second_length;
} EncodedField;

struct JsonEncoder {
    ISO_LIST(EncodedField) fields;
    ISO_LIST(int) text_columns;
    size_t fixed_bytes;
};

/* The fraction loses its trailing zeros, and the point with them. */
static char *write_timestamp(char *out, EncodedField *field, int64_t millis)
{
    int64_t second = iso_floor_divide(millis, MILLIS_PER_SECOND);
    int fraction = (int)iso_floor_modulo(millis, MILLIS_PER_SECOND);
    if (second != field->second || field->second_length == 0) {
        field->second = second;
        field->second_length =
            iso_timestamp_write(field->second_text, millis) - field->second_text - strlen(".000");
    }
    *out++ = '"';
    memcpy(out, field->second_text, sizeof field->second_text);
    out += field->second_length;
    out[0] = '.';
    out[1] = (char)('0' + fraction / 100);
    out[2] = (char)('0' + fraction / 10 % 10);
    out[3] = (char)('0' + fraction % 10);
    out += 2 * (fraction != 0) + (fraction % 100 != 0) + (fraction % 10 != 0);
    *out = '"';
    return out + 1;
}

static char *write_value(char *out, EncodedField *field, Vector column, int row)
{
    if (column.nulls[row])
        return stpcpy(out, "null");
    switch (field->type.kind) {
    case TYPE_STRING:
        return iso_json_quote(out, column.texts[row], true);
    case TYPE_TIMESTAMP:
        return write_timestamp(out, field, column.integers[row]);
    case TYPE_BOOLEAN:
        return stpcpy(out, column.integers[row] ? "true" : "false");
    case TYPE_DECIMAL:
        return iso_decimal_write_short(out, (Scaled){column.decimals[row], field->type.scale});
    case TYPE_DOUBLE:
        if (isfinite(column.reals[row]))
            return iso_double_write(out, column.reals[row]);
        return stpcpy(iso_double_write(stpcpy(out, "\""), column.reals[row]), "\"");
    default:
        return iso_integer_write(out, column.integers[row]);
    }
}

JsonEncoder *iso_encoder_new(void)
{
    JsonEncoder *encoder = ISO_NEW(JsonEncoder);
    encoder->fixed_bytes = sizeof RETRACTION + SHORT_KEY;
    return encoder;
}

void iso_encoder_add(JsonEncoder *encoder, const char *name, Type type, int column)
{
    EncodedField field = {.type = type, .column = column};
    field.key = iso_alloc_zero(LONGEST_ESCAPE * strlen(name) + 2 * SHORT_KEY);
    field.key_length =
        stpcpy(iso_json_quote(stpcpy(field.key, ","), (Text){name, strlen(name)}, true), ":") - field.key;
    ISO_APPEND(encoder->fields, field);
    if (type.kind == TYPE_STRING)
        ISO_APPEND(encoder->text_columns, column);
    encoder->fixed_bytes += field.key_length + NUMBER_TEXT_MAX;
}

void iso_encoder_write(JsonEncoder *encoder, const Batch *batch, int row, bool retraction, Buffer *out)
{
    size_t most = encoder->fixed_bytes;
    for (size_t i = 0; i < encoder->text_columns.count; i++)
        most += LONGEST_ESCAPE * batch->columns[encoder->text_columns.items[i]].texts[row].length;
    char *start = iso_buffer_reserve(out, most), *at = retraction ? stpcpy(start, RETRACTION) : start;
    for (EncodedField *field = encoder->fields.items, *end = field + encoder->fields.count; field < end;
         field++) {
        for (size_t copied = 0; copied < field->key_length; copied += SHORT_KEY)
            memcpy(at + copied, field->key + copied, SHORT_KEY);
        at = write_value(at + field->key_length, field, batch->columns[field->column], row);
    }
    *start = '{'; /* in place of the first comma */
    at += at == start;
    out->length = stpcpy(at, "}\n") - out->bytes;
}
