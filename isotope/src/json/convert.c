/* Turns one JSON value into a value of a column's type. Numbers and Booleans may come in quotes. */
#include "json/convert.h"

#include <string.h>
#include <strings.h>

#include "value/escape.h"
#include "value/number.h"
#include "value/timestamp.h"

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

bool iso_json_convert(Text text, JsonKind kind, Type type, Arena *arena, Value *value)
{
    *value = NULL_VALUE;
    if (kind == JSON_SCALAR && text.bytes[0] == 'n')
        return true;
    if (kind == JSON_STRING && memchr(text.bytes, '\\', text.length)) {
        char *plain = iso_arena_alloc(arena, text.length);
        text = (Text){plain, iso_json_unescape(text, plain)};
    }
    Cell *cell = &value->cell;
    value->null = false;
    switch (type.kind) {
    case TYPE_STRING:
        cell->text = text;
        return true;
    case TYPE_BOOLEAN:
        cell->integer = is_word(text, "true");
        return cell->integer || is_word(text, "false");
    case TYPE_INT:
        return read_whole(text, INT32_MIN, INT32_MAX, &cell->integer);
    case TYPE_BIGINT:
        return read_whole(text, INT64_MIN, INT64_MAX, &cell->integer);
    case TYPE_DOUBLE:
        return iso_double_parse(text, &cell->real);
    case TYPE_DECIMAL:
        return iso_decimal_parse(text, type, &cell->decimal);
    case TYPE_TIMESTAMP:
        return kind == JSON_STRING ? iso_timestamp_parse(text, &cell->integer)
                                   : read_whole(text, TIMESTAMP_MIN, TIMESTAMP_MAX, &cell->integer) &&
                                         !iso_json_is_epoch_seconds((double)cell->integer);
    default:
        return false;
    }
}
