/* An encoding that makes values sort as words. */
#pragma once

#include "state/words.h"

#define ORDER_SIGN (UINT64_C(1) << 63)

/* The most words that iso_order_write takes for this value. */
static inline size_t iso_order_words(Type type, Value value)
{
    if (iso_type_is_nested(type))
        return 2 + value.cell.text.length / 2;
    return iso_type_has_text(type) ? 2 + value.cell.text.length / 7 : 3;
}

/* What iso_order_write does for a value of the form CELL_INTEGER. */
static inline uint64_t *iso_order_write_integer(uint64_t *out, int64_t value, bool null, bool descending)
{
    uint64_t mask = -(uint64_t)descending;

    out[0] = !null ^ mask;
    out[1] = (uint64_t)value ^ ORDER_SIGN ^ mask;
    return out + 2;
}

/* Writes words that sort as the value does, with null lowest. No value's words begin another's, so values can
 * follow one another. Returns the end. */
uint64_t *iso_order_write(uint64_t *out, Type type, Value value, bool descending);

/* One word that never contradicts that order, though it may tie values that differ. */
int64_t iso_order_score(Type type, Value value);

/* Steps over what iso_order_write wrote for one value. */
void iso_order_skip(Reader *words, Type type, bool descending);
