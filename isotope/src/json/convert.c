/* Converts one JSON value, by a pipeline's rules or by Flink's. */
#include "json/convert.h"

#include <string.h>
#include <strings.h>

#include "format/field_text.h"
#include "value/base64.h"
#include "value/timestamp.h"
#include "json/respell.h"

static bool is_word(Text text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.bytes, word, text.length) == 0;
}

/* 12, 12.0 and 1.2e1 are whole; 12.5 is not. */
static bool read_whole(Text text, int64_t least, int64_t most, int64_t *result)
{
    Scaled number;
    Decimal whole;
    bool exact;
    if (!iso_number_parse(text, &number, &exact) || !exact ||
        !iso_decimal_rescale(number, iso_type_decimal(DECIMAL_MAX_PRECISION, 0), &whole))
        return false;
    *result = (int64_t)whole;
    return whole >= least && whole <= most && iso_decimal_compare(number, (Scaled){whole, 0}) == 0;
}

static bool read_epoch_millis(Text text, Moment *moment)
{
    return read_whole(text, TIMESTAMP_MIN, TIMESTAMP_MAX, &moment->millis) &&
           !iso_json_is_epoch_seconds((double)moment->millis);
}

/* Numbers and Booleans may come in quotes. */
static bool convert_as_meant(Text text, JsonKind kind, Type type, Arena *arena, Cell *cell)
{
    Moment moment = {0};
    switch (type.kind) {
    case TYPE_STRING:
        cell->text = text;
        return true;
    case TYPE_BYTES:
        return kind == JSON_STRING && iso_base64_parse(text, arena, &cell->text);
    case TYPE_BOOLEAN:
        cell->integer = is_word(text, "true");
        return cell->integer || is_word(text, "false");
    case TYPE_FLOAT:
        return iso_float_parse(text, &cell->real);
    case TYPE_DOUBLE:
        return iso_double_parse(text, &cell->real);
    case TYPE_DECIMAL:
        return iso_decimal_parse(text, type, &cell->decimal);
    case TYPE_DATE:
        return iso_date_parse(text, &cell->integer);
    case TYPE_TIME:
        return iso_time_parse(text, &cell->integer);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        if (!(kind == JSON_STRING ? iso_moment_parse(text, &moment) : read_epoch_millis(text, &moment)))
            return false;
        *cell = iso_moment_cell(type, moment);
        return true;
    default:
        return read_whole(text, INT64_MIN, INT64_MAX, &cell->integer) &&
               iso_integer_wrap(type.kind, cell->integer) == cell->integer;
    }
}

/* Flink cuts the fraction off a number, though not off one in quotes, nor for the two small types. */
static bool cut_fraction(Text text, TypeKind kind, int64_t *result)
{
    double number, most = kind == TYPE_INT ? INT32_MAX : 0x1p63,
                   least = kind == TYPE_INT ? INT32_MIN : -0x1p63;
    if (!iso_json_is_float(text) || !iso_double_parse(text, &number) || number < least || number > most)
        return false;
    *result = number == 0x1p63 ? INT64_MAX : (int64_t)number;
    return true;
}

static bool convert_as_flink(const JsonSettings *settings, const JsonValue *value, Text text, Type type,
                             Arena *arena, Value *result)
{
    bool scalar = value->kind == JSON_SCALAR;
    if (value->kind != JSON_STRING && type.kind == TYPE_STRING && (!scalar || !settings->streams)) {
        result->cell.text = iso_json_respell(value, settings->exact_numbers, arena);
        return true;
    }
    if (value->kind != JSON_STRING && type.kind == TYPE_BYTES) {
        *result = NULL_VALUE;
        return !settings->streams;
    }
    return iso_field_parse(text, type, settings->dialect, arena, result) ||
           (scalar && (type.kind == TYPE_INT || type.kind == TYPE_BIGINT) &&
            cut_fraction(text, type.kind, &result->cell.integer));
}

bool iso_json_convert(const JsonSettings *settings, const JsonValue *value, Type type, Arena *arena,
                      Value *result)
{
    Text text = value->kind == JSON_STRING ? iso_json_plain(value->text, arena) : value->text;
    *result = (Value){.cell.decimal = 0};
    return settings->as_flink ? convert_as_flink(settings, value, text, type, arena, result)
                              : convert_as_meant(text, value->kind, type, arena, &result->cell);
}

static const char *advice_on_number(const JsonSettings *settings, double number)
{
    if (iso_json_is_epoch_seconds(number))
        return "; it looks like epoch seconds, so declare the field as a number and convert it with "
               "TO_TIMESTAMP_LTZ(x, 0)";
    return settings->as_flink
               ? "; declare epoch milliseconds as a BIGINT, and convert them with TO_TIMESTAMP_LTZ(x, 3)"
               : "; a number must be whole epoch milliseconds, without quotes";
}

void iso_json_advise(const JsonSettings *settings, const JsonValue *value, Type type, Buffer *message)
{
    const size_t date = strlen("2026-01-01");
    Text text = value->text;
    double number;
    if (iso_type_is_timestamp(type) && iso_double_parse(text, &number)) {
        iso_buffer_printf(message, "%s", advice_on_number(settings, number));
        return;
    }
    iso_buffer_printf(message, "%s", iso_field_example(type, settings->dialect));
    if (!settings->as_flink || !iso_type_is_timestamp(type) || text.length <= date)
        return;
    if (text.bytes[date] == (settings->dialect == DIALECT_JSON ? 'T' : ' '))
        iso_buffer_printf(message, "; set '%stimestamp-format.standard' = '%s'", settings->prefix,
                          settings->dialect == DIALECT_JSON ? "ISO-8601" : "SQL");
    if (type.kind == TYPE_TIMESTAMP && text.bytes[text.length - 1] == 'Z')
        iso_buffer_printf(message, "; a time that ends in Z is a TIMESTAMP_LTZ");
}
