/* Turns the sort keys of a row into words that compare as the rows do. */
#pragma once

#include "ops/operator.h"
#include "plan/rank.h"
#include "state/bag.h"
#include "state/order.h"

/* These append to `words`. */
static inline void iso_sort_value(Buffer *words, SortKey key, Type type, Value value)
{
    uint64_t *start = (uint64_t *)iso_buffer_reserve(words, iso_order_words(type, value) * sizeof *start);

    words->length = (char *)iso_order_write(start, type, value, key.descending) - words->bytes;
    *start ^= key.nulls_high; /* the first word says whether it is null */
}

static inline void iso_sort_words(Buffer *words, const SortKeys *keys, const Columns *columns,
                                  const Batch *batch, int row)
{
    for (size_t i = 0; i < keys->count; i++) {
        SortKey key = keys->items[i];
        Type type = columns->items[key.column].type;
        Vector column = batch->columns[key.column];

        if (iso_type_form(type) != CELL_INTEGER) {
            iso_sort_value(words, key, type, iso_vector_get(column, type, row));
            continue;
        }

        uint64_t *start = (uint64_t *)iso_buffer_reserve(words, 2 * sizeof *start);

        words->length =
            (char *)iso_order_write_integer(start, column.integers[row], column.nulls[row], key.descending) -
            words->bytes;
        *start ^= key.nulls_high;
    }
}

/* Where the order of arrival would depend on the threads, the columns break a tie. */
static inline void iso_sort_by_fields(SortKeys *keys, const Layout *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].column >= FIRST_COLUMN)
            ISO_APPEND(*keys, (SortKey){.column = fields->items[i].column});
}
