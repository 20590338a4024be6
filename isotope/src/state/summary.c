/* Makes one result of a bag of values. */
#include "state/summary.h"

#include <math.h>

#include "value/nested.h"
#include "value/spell.h"

typedef struct {
    Value value;
    int64_t times;
} Counted;

typedef struct {
    Counted *items;
    size_t count;
    int64_t total;
} Values;

Value iso_measure_unwrap(const Measure *measure, Cell argument)
{
    Value value = {.cell = argument};
    Type type = measure->argument;

    for (int wraps = measure->wraps; wraps > 0; wraps--) {
        int last = type.children->count - 1;

        value = iso_nested_item(type, value.cell.text, last);
        type = iso_type_child(type, last);
    }
    return value;
}

static Value value_of(const Measure *measure, const BagItem *item)
{
    return iso_measure_unwrap(measure, iso_row_cell(iso_item_value(item), measure->argument));
}

static Values list_values(const Measure *measure, Bag *items, bool (*repeats)(Bag *, const BagItem *),
                          Arena *arena)
{
    size_t room = 0;
    for (BagItem *item = iso_bag_first(items); item; item = iso_bag_next(item))
        room++;

    Values values = {.items = iso_arena_alloc(arena, room * sizeof(Counted))};
    for (BagItem *item = iso_bag_first(items); item; item = iso_bag_next(item)) {
        if (measure->distinct && repeats && repeats(items, item))
            continue;
        values.items[values.count] = (Counted){value_of(measure, item), measure->distinct ? 1 : item->count};
        values.total += values.items[values.count++].times;
    }
    return values;
}

static Value pack(Type type, const Value *items, size_t count, Arena *arena)
{
    return (Value){.cell.text = iso_nested_pack(type, items, count, arena)};
}

static Value make_array(const Measure *measure, Values values, Arena *arena)
{
    Value *items = iso_arena_alloc(arena, values.total * sizeof *items), *at = items;

    for (size_t i = 0; i < values.count; i++)
        for (int64_t times = values.items[i].times; times > 0; times--)
            *at++ = values.items[i].value;
    return pack(measure->result, items, values.total, arena);
}

static Value make_multiset(const Measure *measure, Values values, Arena *arena)
{
    Value *items = iso_arena_alloc(arena, 2 * values.count * sizeof *items);

    for (size_t i = 0; i < values.count; i++) {
        items[2 * i] = values.items[i].value;
        items[2 * i + 1] = (Value){.cell.integer = values.items[i].times};
    }
    return pack(measure->result, items, 2 * values.count, arena);
}

static Value join(Values values, Text separator, Arena *arena)
{
    size_t size = 0;
    for (size_t i = 0; i < values.count; i++)
        size += values.items[i].times * (separator.length + values.items[i].value.cell.text.length);

    char *start = iso_arena_alloc(arena, size), *at = start;
    for (size_t i = 0; i < values.count; i++) {
        Text text = values.items[i].value.cell.text;

        for (int64_t times = values.items[i].times; times > 0; times--) {
            at = text.length ? mempcpy(at, text.bytes, text.length) : at;
            at = separator.length ? mempcpy(at, separator.bytes, separator.length) : at;
        }
    }
    return (Value){.cell.text = {start, size - separator.length}};
}

static Value join_members(const Measure *measure, Values values, Arena *arena)
{
    Value previous = NULL_VALUE;

    for (size_t i = 0; i < values.count; i++) {
        Text member = values.items[i].value.cell.text;
        Value key = iso_nested_item(measure->argument, member, 0);

        if (key.null)
            iso_raise(ISO_ERROR_DATA, "a key of JSON_OBJECTAGG is null");
        if (values.items[i].times > 1 ||
            (i && iso_cell_compare(TYPE_OF(STRING), key.cell, previous.cell) == 0))
            iso_raise(ISO_ERROR_DATA, "JSON_OBJECTAGG got the key %s twice",
                      iso_value_quote(TYPE_OF(STRING), key));
        values.items[i].value = iso_nested_item(measure->argument, member, 1);
        previous = key;
    }
    return join(values, (Text){",", 1}, arena);
}

/* `place` counts from 1. */
static double value_at(Values values, double place)
{
    size_t i = 0;

    for (int64_t passed = values.items[0].times; (double)passed < place && i + 1 < values.count;)
        passed += values.items[++i].times;
    return values.items[i].value.cell.real;
}

static Value percentile(Values values, double fraction)
{
    double place = fraction * (double)(values.total - 1) + 1;
    double below = value_at(values, floor(place)), above = value_at(values, ceil(place));

    return (Value){
        .cell.real = below == above ? below : (ceil(place) - place) * below + (place - floor(place)) * above};
}

static Values apply_frequencies(Type pair, Values values)
{
    values.total = 0;
    for (size_t i = 0; i < values.count; i++) {
        Text packed = values.items[i].value.cell.text;

        values.items[i].value = iso_nested_item(pair, packed, 0);
        values.total += values.items[i].times *= iso_nested_item(pair, packed, 1).cell.integer;
    }
    return values;
}

static Value find_percentiles(const Measure *measure, Values values, Arena *arena)
{
    const double *fractions = (const double *)measure->parameter.bytes;
    size_t count = measure->parameter.length / sizeof *fractions;
    Value *results = iso_arena_alloc(arena, count * sizeof *results);

    if (measure->argument.kind == TYPE_ROW)
        values = apply_frequencies(measure->argument, values);
    for (size_t i = 0; i < count; i++)
        results[i] = percentile(values, fractions[i]);
    return measure->result.kind == TYPE_ARRAY ? pack(measure->result, results, count, arena) : results[0];
}

Value iso_summarize(const Measure *measure, Bag *items, bool (*repeats)(Bag *items, const BagItem *item),
                    Arena *arena)
{
    BagItem *first = iso_bag_first(items);

    if (!first)
        return NULL_VALUE;
    switch (measure->kind) {
    case MEASURE_SINGLE:
        if ((first->count > 1 && !measure->distinct) || iso_bag_next(first))
            iso_raise(ISO_ERROR_DATA, "SINGLE_VALUE got more than one row");
        return value_of(measure, first);
    case MEASURE_COLLECT:
        return make_multiset(measure, list_values(measure, items, repeats, arena), arena);
    case MEASURE_PERCENTILE:
        return find_percentiles(measure, list_values(measure, items, repeats, arena), arena);
    case MEASURE_MEMBERS:
        return join_members(measure, list_values(measure, items, repeats, arena), arena);
    case MEASURE_ARRAY:
        return make_array(measure, list_values(measure, items, repeats, arena), arena);
    case MEASURE_LIST:
        return join(list_values(measure, items, repeats, arena), measure->parameter, arena);
    default:
        return value_of(measure, first);
    }
}
