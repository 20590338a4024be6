/* The accumulators that keep values: the least or greatest, all of them sorted, and the distinct ones. */
#include "state/order.h"
#include "state/summary.h"
#include "state/table.h"

typedef struct {
    Cell best; /* a string's bytes are in the pool */
    bool any;
} Extreme;

static void release_extreme(const Measure *measure, void *state, Pool *pool)
{
    const Extreme *extreme = state;
    if (iso_type_has_text(measure->argument))
        iso_pool_free(pool, (void *)extreme->best.text.bytes, extreme->best.text.length);
}

static void add_extreme(const Measure *measure, void *state, Cell value, int64_t weight,
                        const GroupMemory *memory)
{
    (void)weight;
    Extreme *extreme = state;
    int order = iso_cell_compare(measure->argument, value, extreme->best);
    if (extreme->any && (iso_measure_descends(measure) ? order <= 0 : order >= 0))
        return;
    release_extreme(measure, state, memory->pool);
    if (iso_type_has_text(measure->argument))
        value.text.bytes = value.text.length ? memcpy(iso_pool_alloc(memory->pool, value.text.length),
                                                      value.text.bytes, value.text.length)
                                             : NULL;
    *extreme = (Extreme){value, true};
}

/* Integers need no call and no branch. */
static void add_all_extremes(const Measure *measure, const Additions *additions, const GroupMemory *memory)
{
    const Additions all = *additions;
    bool integers = iso_type_form(measure->argument) == CELL_INTEGER;
    int64_t flip = -(int64_t)iso_measure_descends(measure);

    for (int i = 0; i < all.count; i++) {
        int row = all.rows[i];
        Extreme *extreme = iso_addition_state(&all, row);

        if (!integers) {
            add_extreme(measure, extreme, iso_vector_get(all.values, measure->argument, row).cell, 1, memory);
            continue;
        }
        int64_t value = all.values.integers[row], best = extreme->any ? extreme->best.integer : value;
        extreme->best.integer = (value ^ flip) < (best ^ flip) ? value : best;
        extreme->any = true;
    }
}

static Value extreme_result(const Measure *measure, void *state, Arena *arena)
{
    (void)arena;
    const Extreme *extreme = state;
    if (!extreme->any)
        return NULL_VALUE;
    return measure->wraps ? iso_measure_unwrap(measure, extreme->best) : (Value){.cell = extreme->best};
}

static void each_extreme(const Measure *measure, void *state, ValueVisitor visit, void *context)
{
    (void)measure;
    const Extreme *extreme = state;
    if (extreme->any)
        visit(context, extreme->best, 1);
}

const AccumulatorType iso_extreme_accumulator = {sizeof(Extreme),
                                                 add_extreme,
                                                 extreme_result,
                                                 .each = each_extreme,
                                                 .release = release_extreme,
                                                 .add_all = add_all_extremes,
                                                 .combines = true};

/* An item starts with the value's order words, best first. */
static BagItem *get_ranked(const Measure *measure, Bag *bag, Cell value, const GroupMemory *memory)
{
    const Row *row = iso_row_of_cell(measure->argument, value, memory->scratch);
    Value ranked = {.cell = value};
    size_t most = iso_order_words(measure->argument, ranked) + iso_row_words(row) + 1;
    uint64_t *words = iso_arena_alloc(memory->scratch, most * sizeof *words);
    uint64_t *end =
        iso_row_copy(iso_order_write(words, measure->argument, ranked, iso_measure_descends(measure)), row);
    *end++ = iso_row_words(row);
    return iso_bag_get(bag, memory->pool, words, end - words);
}

static void add_ranked(const Measure *measure, void *state, Cell value, int64_t weight,
                       const GroupMemory *memory)
{
    BagItem *item = get_ranked(measure, state, value, memory);
    item->count += weight;
    if (item->count <= 0)
        iso_bag_remove(state, memory->pool, item);
}

static Value ranked_result(const Measure *measure, void *state, Arena *arena)
{
    return iso_summarize(measure, state, NULL, arena);
}

static void each_ranked(const Measure *measure, void *state, ValueVisitor visit, void *context)
{
    for (BagItem *item = iso_bag_first(state); item; item = iso_bag_next(item))
        visit(context, iso_row_cell(iso_item_value(item), measure->argument), item->count);
}

static void release_ranked(const Measure *measure, void *state, Pool *pool)
{
    (void)measure;
    iso_bag_clear(state, pool);
}

static void save_ranked_item(const void *context, const BagItem *item, Buffer *out)
{
    (void)context;
    iso_put(out, item->count);
    iso_put_row(out, iso_item_value(item));
}

static void save_ranked(void *state, Buffer *out)
{
    iso_bag_save_within(state, out, save_ranked_item, NULL);
    iso_put(out, 0);
}

static void save_ranked_apart(void *state, ItemWriter *items)
{
    iso_bag_save_apart(state, items, save_ranked_item, NULL);
}

const Row *iso_next_saved_value(const Measure *measure, Record *run, int64_t *weight)
{
    while (iso_record_next_item(run)) {
        *weight = (int64_t)iso_get(&run->words);

        const Row *value = iso_get_row(&run->words, &(Layout){&(Field){0, measure->argument}, 1, 1});
        if (*weight <= 0)
            iso_raise_damaged();
        if (!run->item_struck)
            return value;
    }
    return NULL;
}

static void load_ranked_apart(const Measure *measure, void *state, Record *run, const GroupMemory *memory)
{
    int64_t weight;

    for (const Row *value; (value = iso_next_saved_value(measure, run, &weight));) {
        BagItem *item = get_ranked(measure, state, iso_row_cell(value, measure->argument), memory);

        if ((item->count += weight) == weight)
            iso_bag_adopt(state, item, run);
    }
}

const AccumulatorType iso_sorted_accumulator = {sizeof(Bag),
                                                add_ranked,
                                                ranked_result,
                                                .each = each_ranked,
                                                .release = release_ranked,
                                                .save = save_ranked,
                                                .save_apart = save_ranked_apart,
                                                .load_apart = load_ranked_apart};

typedef struct {
    Table seen; /* value -> how many times */
    SumState sum;
} Distinct;

/* Returns how often the value now stands. */
static inline int64_t *count_key(const Measure *measure, Distinct *distinct, uint64_t hash, const Row *key,
                                 int64_t weight, const GroupMemory *memory)
{
    distinct->seen.payload_size = sizeof(int64_t);

    int64_t *times = iso_table_get(&distinct->seen, memory->pool, hash, key);
    int change = (*times + weight > 0) - (*times > 0);

    if (change)
        iso_sum_accumulator(measure)->add(measure, &distinct->sum, iso_row_cell(key, measure->argument),
                                          change, memory);
    *times += weight;
    return times;
}

static inline void add_key(const Measure *measure, Distinct *distinct, uint64_t hash, const Row *key,
                           int64_t weight, const GroupMemory *memory)
{
    int64_t *times = count_key(measure, distinct, hash, key, weight, memory);

    if (*times <= 0)
        iso_table_remove(&distinct->seen, memory->pool, times);
}

static void add_distinct(const Measure *measure, void *state, Cell value, int64_t weight,
                         const GroupMemory *memory)
{
    const Row *key = iso_row_of_cell(measure->argument, value, memory->scratch);

    add_key(measure, state, iso_row_hash(key, memory->seed), key, weight, memory);
}

static void add_all_distinct(const Measure *measure, const Additions *additions, const GroupMemory *memory)
{
    Distinct *states[BATCH_ROWS];
    const Row *keys[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS];
    int count = additions->count;

    for (int i = 0; i < count; i++) {
        int row = additions->rows[i];

        states[i] = iso_addition_state(additions, row);
        iso_prefetch(states[i]);
        keys[i] =
            iso_row_of_cell(measure->argument, iso_vector_get(additions->values, measure->argument, row).cell,
                            memory->scratch);
        hashes[i] = iso_row_hash(keys[i], memory->seed);
    }
#pragma GCC unroll 3
    for (FetchStep step = 0; step < FETCH_STEPS; step++)
        for (int i = 0; i < count; i++)
            iso_table_prefetch(&states[i]->seen, hashes[i], step);
    for (int i = 0; i < count; i++)
        add_key(measure, states[i], hashes[i], keys[i], iso_addition_weight(additions, additions->rows[i]),
                memory);
}

static Value distinct_result(const Measure *measure, void *state, Arena *arena)
{
    return iso_sum_accumulator(measure)->result(measure, &((Distinct *)state)->sum, arena);
}

static void each_distinct(const Measure *measure, void *state, ValueVisitor visit, void *context)
{
    const Table *seen = &((Distinct *)state)->seen;
    for (uint32_t i = 0; i < seen->count; i++)
        visit(context, iso_row_cell(iso_table_key(seen, seen->entries[i]), measure->argument),
              *(const int64_t *)seen->entries[i]);
}

static void release_distinct(const Measure *measure, void *state, Pool *pool)
{
    const AccumulatorType *sum = iso_sum_accumulator(measure);
    if (sum->release)
        sum->release(measure, &((Distinct *)state)->sum, pool);
    iso_table_clear(&((Distinct *)state)->seen, pool);
}

static void save_seen(const Table *seen, const int64_t *times, Buffer *out)
{
    iso_put(out, *times);
    iso_put_row(out, iso_table_key(seen, times));
}

static void save_distinct(void *state, Buffer *out)
{
    const Table *seen = &((Distinct *)state)->seen;

    for (uint32_t i = 0; !seen->saved && i < seen->count; i++)
        save_seen(seen, seen->entries[i], out);
    iso_put(out, 0);
}

static void save_distinct_apart(void *state, ItemWriter *items)
{
    Table *seen = &((Distinct *)state)->seen;

    if (!seen->saved && seen->count <= FEW_VALUES)
        return;
    for (int64_t *times; (times = iso_table_next_unsaved(seen, items->snapshot));) {
        save_seen(seen, times, iso_item_begin(items));
        iso_table_set_saved(seen, times, iso_item_end(items));
    }
    iso_items_finish(items);
}

static void load_distinct_apart(const Measure *measure, void *state, Record *run, const GroupMemory *memory)
{
    int64_t weight;

    for (const Row *value; (value = iso_next_saved_value(measure, run, &weight));) {
        int64_t *times = count_key(measure, state, iso_row_hash(value, memory->seed), value, weight, memory);

        if (*times == weight)
            iso_table_set_saved(&((Distinct *)state)->seen, times, iso_serial_take(&run->item_serial));
    }
}

const AccumulatorType iso_distinct_accumulator = {sizeof(Distinct),
                                                  add_distinct,
                                                  distinct_result,
                                                  .each = each_distinct,
                                                  .release = release_distinct,
                                                  .save = save_distinct,
                                                  .save_apart = save_distinct_apart,
                                                  .load_apart = load_distinct_apart,
                                                  .add_all = add_all_distinct};
