/* Reads and writes fields as the Java methods do that Flink's formats call. */
#include "format/field_text.h"

#include <string.h>
#include <strings.h>

#include "value/base64.h"

Text iso_field_trim(Text text)
{
    while (text.length && (uint8_t)text.bytes[text.length - 1] <= ' ')
        text.length--;
    while (text.length && (uint8_t)text.bytes[0] <= ' ')
        text = (Text){text.bytes + 1, text.length - 1};
    return text;
}

static bool parse_integer(Text text, TypeKind kind, int64_t *value)
{
    bool negative = text.length && text.bytes[0] == '-';
    size_t at = negative || (text.length && text.bytes[0] == '+');

    *value = 0;
    if (at == text.length)
        return false;
    for (; at < text.length; at++) {
        int digit = text.bytes[at] - '0';

        if (digit < 0 || digit > 9 || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, negative ? -digit : digit, value))
            return false;
    }
    return iso_integer_wrap(kind == TYPE_MONTHS ? TYPE_INT : kind, *value) == *value;
}

/* Java also takes its own literals, such as 1.5f and 0x1p3. */
static bool parse_real(Text text, TypeKind kind, double *value)
{
    if (text.length == 4 && (memcmp(text.bytes, "-NaN", 4) == 0 || memcmp(text.bytes, "+NaN", 4) == 0))
        text = (Text){text.bytes + 1, 3};
    if (text.length > 1 && text.bytes[text.length - 2] <= '9' && text.bytes[text.length - 1] &&
        strchr("dDfF", text.bytes[text.length - 1]))
        text.length--;
    if (kind == TYPE_FLOAT ? iso_float_parse(text, value) : iso_double_parse(text, value))
        return true;
    if (!iso_double_parse_hex(text, value))
        return false;
    *value = kind == TYPE_FLOAT ? (float)*value : *value;
    return true;
}

static bool parse_decimal(Text text, Type type, Value *value)
{
    if (iso_decimal_parse(text, type, &value->cell.decimal))
        return true;
    *value = NULL_VALUE;
    return iso_number_parse(text, &(Scaled){0}, &(bool){0});
}

bool iso_field_parse(Text text, Type type, Dialect dialect, Arena *arena, Value *value)
{
    Cell *cell = &value->cell;

    *value = (Value){.cell.decimal = 0, .null = type.kind == TYPE_NULL};
    switch (type.kind) {
    case TYPE_NULL:
        return true;
    case TYPE_STRING:
        cell->text = text;
        return true;
    case TYPE_BYTES:
        return iso_base64_parse(text, arena, &cell->text);
    case TYPE_BOOLEAN:
        text = iso_field_trim(text);
        cell->integer = text.length == strlen("true") && strncasecmp(text.bytes, "true", text.length) == 0;
        return true;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return parse_real(iso_field_trim(text), type.kind, &cell->real);
    case TYPE_DECIMAL:
        return parse_decimal(dialect == DIALECT_CSV ? text : iso_field_trim(text), type, value);
    case TYPE_DATE:
    case TYPE_TIME:
        return iso_field_parse_time(text, type, dialect, cell);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        return iso_field_parse_time(dialect == DIALECT_CSV ? iso_field_trim(text) : text, type, dialect,
                                    cell);
    default:
        return parse_integer(iso_field_trim(text), type.kind, &cell->integer);
    }
}

const char *iso_field_example(Type type, Dialect dialect)
{
    switch (type.kind) {
    case TYPE_BYTES:
        return ", which is Base64 text";
    case TYPE_DATE:
        return ", such as \"2026-01-31\"";
    case TYPE_TIME:
        return ", such as \"23:59:00\"";
    case TYPE_TIMESTAMP:
        return dialect == DIALECT_JSON_ISO ? ", such as \"2026-01-31T23:59:00.123\""
                                           : ", such as \"2026-01-31 23:59:00.123\"";
    case TYPE_TIMESTAMP_LTZ:
        return dialect == DIALECT_JSON_ISO ? ", such as \"2026-01-31T23:59:00.123Z\""
                                           : ", such as \"2026-01-31 23:59:00.123Z\"";
    default:
        return "";
    }
}

char *iso_field_write(char *out, Type type, Cell cell, Dialect dialect, bool plain)
{
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return stpcpy(out, cell.integer ? "true" : "false");
    case TYPE_FLOAT:
        return iso_float_write(out, (float)cell.real);
    case TYPE_DOUBLE:
        return iso_double_write(out, cell.real);
    case TYPE_DECIMAL:
        return (plain ? iso_decimal_write : iso_decimal_write_short)(out, (Scaled){cell.decimal, type.scale});
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        return iso_field_write_time(out, type, cell, dialect);
    default:
        return iso_integer_write(out, cell.integer);
    }
}
