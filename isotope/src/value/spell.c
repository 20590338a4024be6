/* Values as text. */
#include "value/spell.h"

#include <stdio.h>

#include "base/buffer.h"
#include "value/nested.h"
#include "value/timestamp.h"

#define QUOTED_BYTES 60

/* Unlike a timestamp, it drops the zeros at the end of its fraction, but for one digit. */
static char *write_time(char *out, int64_t millis, int precision)
{
    char *end = iso_time_write(out, millis, precision);

    for (; precision > 1 && end[-1] == '0'; precision--)
        end--;
    return end;
}

/* +1-02 for months, and +1 02:03:04.000 for milliseconds. */
static char *write_interval(char *out, TypeKind kind, int64_t amount)
{
    uint64_t size = amount < 0 ? -(uint64_t)amount : (uint64_t)amount;

    *out++ = amount < 0 ? '-' : '+';
    if (kind == TYPE_MONTHS)
        return out + sprintf(out, "%llu-%02d", (unsigned long long)size / 12, (int)(size % 12));
    out = stpcpy(iso_integer_write(out, (int64_t)(size / MILLIS_PER_DAY)), " ");
    return iso_time_write(out, (int64_t)(size % MILLIS_PER_DAY), MILLIS_PRECISION);
}

char *iso_cell_write(char *out, Type type, Cell cell)
{
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return stpcpy(out, cell.integer ? "TRUE" : "FALSE");
    case TYPE_DOUBLE:
        return iso_double_write(out, cell.real);
    case TYPE_DECIMAL:
        return iso_decimal_write(out, (Scaled){cell.decimal, type.scale});
    case TYPE_FLOAT:
        return iso_float_write(out, (float)cell.real);
    case TYPE_DATE:
        return iso_date_write(out, cell.integer);
    case TYPE_TIME:
        return write_time(out, cell.integer, type.precision);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        return iso_moment_write(out, iso_cell_moment(type, cell), type.precision);
    case TYPE_INTERVAL:
    case TYPE_MONTHS:
        return write_interval(out, type.kind, cell.integer);
    default:
        return iso_integer_write(out, cell.integer);
    }
}

/* Control characters become spaces, so that a message stays one line. */
static const char *quote_text(Text text)
{
    Buffer out = {0};
    size_t at = 0;
    iso_buffer_printf(&out, "'");
    for (; at < text.length && (at < QUOTED_BYTES || (text.bytes[at] & 0xc0) == 0x80); at++)
        iso_buffer_append(&out, (unsigned char)text.bytes[at] < ' ' ? " " : text.bytes + at, 1);
    iso_buffer_printf(&out, "%s'", at < text.length ? "..." : "");
    return out.bytes;
}

static void quote_bytes(Buffer *out, Text bytes)
{
    iso_buffer_printf(out, "X'");
    for (size_t i = 0; i < bytes.length && i < QUOTED_BYTES / 2; i++)
        iso_buffer_printf(out, "%02X", (unsigned char)bytes.bytes[i]);
    iso_buffer_printf(out, "%s'", bytes.length > QUOTED_BYTES / 2 ? "..." : "");
}

static void quote_nested(Buffer *out, Type type, Text packed)
{
    NestedReader reader = iso_nested_open(type, packed);

    iso_buffer_printf(out, "%s",
                      type.kind == TYPE_ROW     ? "ROW("
                      : type.kind == TYPE_ARRAY ? "ARRAY["
                                                : "MAP[");
    while (reader.position < reader.count && out->length < QUOTED_BYTES) {
        Type item = iso_nested_type(&reader);

        iso_buffer_printf(out, "%s", iso_value_quote(item, iso_nested_next(&reader)));
        iso_buffer_printf(out, "%s", reader.position < reader.count ? ", " : "");
    }
    iso_buffer_printf(out, "%s%c", reader.position < reader.count ? "..." : "",
                      type.kind == TYPE_ROW ? ')' : ']');
}

const char *iso_value_quote(Type type, Value value)
{
    char text[NUMBER_TEXT_MAX];
    Buffer out = {0};

    if (value.null)
        return "NULL";
    if (type.kind == TYPE_STRING)
        return quote_text(value.cell.text);
    if (type.kind == TYPE_BYTES) {
        quote_bytes(&out, value.cell.text);
    } else if (iso_type_is_nested(type)) {
        quote_nested(&out, type, value.cell.text);
    } else {
        *iso_cell_write(text, type, value.cell) = '\0';
        iso_buffer_printf(&out, iso_type_is_time(type) ? "'%s'" : "%s", text);
    }
    return out.bytes;
}
