/* Writes rows as JSON objects. */
#include "json/encode.h"

#include <math.h>
#include <stdio.h>
#include <utf8proc.h>

#include "base/word.h"
#include "value/number.h"
#include "value/timestamp.h"

#define RETRACTION "{\"" JSON_RETRACT_KEY "\":true"
#define LONGEST_ESCAPE 6 /* output bytes per input byte */
#define SHORT_KEY 32     /* keys are copied in pieces of this size */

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

static char *write_escape(char *out, const char **at)
{
    static const char letters[] = {
        ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    unsigned char c = (unsigned char)**at;
    if (c >= 0xf0) {
        utf8proc_int32_t code;
        utf8proc_iterate((const utf8proc_uint8_t *)*at, 4, &code);
        *at += 4;
        return out + sprintf(out, "\\u%04X\\u%04X", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
    }
    ++*at;
    if (!letters[c])
        return out + sprintf(out, "\\u%04X", c);
    out[0] = '\\';
    out[1] = letters[c];
    return out + 2;
}

/* Characters beyond U+FFFF, which start with a byte from 0xf0, become surrogate pairs. */
static uint64_t needs_escape(uint64_t word)
{
    return iso_word_equal(word, '"') | iso_word_equal(word, '\\') | iso_word_below(word, ' ') |
           iso_word_below(~word, 0x10);
}

static char *write_string(char *out, Text text)
{
    *out++ = '"';
    for (size_t left = text.length; left > 0;) {
        const char *at = text.bytes + (text.length - left);
        uint64_t word = 0; /* zeros past the end stop the copy there */
        if (left >= 8)
            word = iso_word_load(at);
        else if (text.length >= 8)
            word = iso_word_load(at + left - 8) >> (64 - 8 * left);
        else
            memcpy(&word, at, left);
        memcpy(out, &word, sizeof word);
        uint64_t stops = needs_escape(word);
        size_t plain = stops ? __builtin_ctzll(stops) / 8 : 8;
        if (!stops) {
            out += 8;
            left -= 8;
            continue;
        }
        out += plain;
        if (plain == left)
            break;
        const char *next = at + plain;
        out = write_escape(out, &next);
        left -= next - at;
    }
    *out = '"';
    return out + 1;
}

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
        return write_string(out, column.texts[row]);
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
        stpcpy(write_string(stpcpy(field.key, ","), (Text){name, strlen(name)}), ":") - field.key;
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
