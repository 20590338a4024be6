/* Writes values as words that sort as they do. */
#include "state/order.h"

#include <math.h>
#include <sys/param.h>

#include "value/nested.h"

#define TEXT_PER_WORD 7

/* Seven bytes a word; the last byte says how many are real, or that more follow. */
static uint64_t *write_text(uint64_t *out, Text text)
{
    size_t left = text.length;
    uint64_t last = 0;

    for (; left > TEXT_PER_WORD; left -= TEXT_PER_WORD)
        *out++ = (__builtin_bswap64(iso_word_load(text.bytes + text.length - left)) & ~UINT64_C(0xff)) |
                 (TEXT_PER_WORD + 1);
    if (text.length > TEXT_PER_WORD)
        last = __builtin_bswap64(iso_word_load(text.bytes + text.length - sizeof last))
               << 8 * (sizeof last - left);
    for (size_t at = 0; text.length <= TEXT_PER_WORD && at < left; at++)
        last |= (uint64_t)(uint8_t)text.bytes[at] << 8 * (TEXT_PER_WORD - at);
    *out = last | left;
    return out + 1;
}

/* A word before each item says that one follows. */
static uint64_t *write_nested(uint64_t *out, Type type, Text packed)
{
    for (NestedReader items = iso_nested_open(type, packed); items.position < items.count;) {
        Type item = iso_nested_type(&items);
        *out = 1;
        out = iso_order_write(out + 1, item, iso_nested_next(&items), false);
    }
    *out = 0;
    return out + 1;
}

uint64_t *iso_order_write(uint64_t *out, Type type, Value value, bool descending)
{
    uint64_t *start = out, bits = (uint64_t)value.cell.integer;
    if (iso_type_form(type) == CELL_INTEGER)
        return iso_order_write_integer(out, value.cell.integer, value.null, descending);
    *out++ = !value.null;
    if (iso_type_is_nested(type)) {
        out = write_nested(out, type, value.cell.text);
    } else if (iso_type_has_text(type)) {
        out = write_text(out, value.cell.text);
    } else if (iso_type_form(type) == CELL_DECIMAL) {
        *out++ = (uint64_t)(value.cell.decimal >> 64) ^ ORDER_SIGN;
        *out++ = bits;
    } else {
        *out++ = isnan(value.cell.real) ? UINT64_MAX : value.cell.real < 0 ? ~bits : bits | ORDER_SIGN;
    }
    for (; descending && start < out; start++)
        *start = ~*start;
    return out;
}

int64_t iso_order_score(Type type, Value value)
{
    if (value.null)
        return INT64_MIN;
    if (iso_type_is_nested(type))
        return 0;
    if (iso_type_form(type) == CELL_DECIMAL)
        return (int64_t)MAX(MIN(value.cell.decimal, INT64_MAX), INT64_MIN);
    if (iso_type_has_text(type))
        value.cell.text.length = MIN(value.cell.text.length, TEXT_PER_WORD);
    uint64_t words[3];
    iso_order_write(words, type, value, false);
    return (int64_t)(words[1] ^ ORDER_SIGN);
}

void iso_order_skip(Reader *words, Type type, bool descending)
{
    uint64_t mask = descending ? UINT64_MAX : 0;

    iso_get(words);
    if (iso_type_is_nested(type)) {
        for (int i = 0; iso_get(words) ^ mask; i = (i + 1) % type.children->count)
            iso_order_skip(words, iso_type_child(type, i), descending);
    } else if (iso_type_has_text(type)) {
        while ((uint8_t)(iso_get(words) ^ mask) > TEXT_PER_WORD)
            continue;
    } else {
        iso_get_words(words, iso_type_form(type) == CELL_DECIMAL ? 2 : 1);
    }
}
