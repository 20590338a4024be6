/* The results of the aggregates that keep their values in a Bag. Each item ends with its value as a row of
 * one field, and then the length of that row. */
#pragma once

#include "state/accumulator.h"
#include "state/bag.h"

static inline const Row *iso_item_value(const BagItem *item)
{
    const uint64_t *last = item->words + item->length - 1;
    return last - *last;
}

/* Whether the greatest or the latest value is the bag's first. */
static inline bool iso_measure_descends(const Measure *measure)
{
    return measure->kind == MEASURE_MAX || measure->kind == MEASURE_LAST;
}

/* Takes an argument out of the ROWs around it. */
Value iso_measure_unwrap(const Measure *measure, Cell argument);

/* `repeats` is optional. For DISTINCT, it says that an earlier item of `items` has the same value. */
Value iso_summarize(const Measure *measure, Bag *items, bool (*repeats)(Bag *items, const BagItem *item),
                    Arena *arena);
