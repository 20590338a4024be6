/* Values as text. */
#include "value/spell.h"

#include "base/buffer.h"
#include "value/timestamp.h"

#define QUOTED_BYTES 60

char *iso_cell_write(char *out, Type type, Cell cell)
{
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return stpcpy(out, cell.integer ? "TRUE" : "FALSE");
    case TYPE_DOUBLE:
        return iso_double_write(out, cell.real);
    case TYPE_DECIMAL:
        return iso_decimal_write(out, (Scaled){cell.decimal, type.scale});
    case TYPE_TIMESTAMP:
        return iso_timestamp_write(out, cell.integer);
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

const char *iso_value_quote(Type type, Value value)
{
    char text[NUMBER_TEXT_MAX];
    if (value.null)
        return "NULL";
    if (type.kind == TYPE_STRING)
        return quote_text(value.cell.text);
    *iso_cell_write(text, type, value.cell) = '\0';
    return iso_format(type.kind == TYPE_TIMESTAMP ? "'%s'" : "%s", text);
}
