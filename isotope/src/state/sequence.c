/* Keeps values in their order of arrival. Each has a stamp, so that sequences can merge in any order. */
#include <sys/param.h>

#include "state/summary.h"

typedef struct {
    Bag items; /* each starts with its stamp, which for MEASURE_LAST is inverted */
    Bag index; /* with `indexed`: a value, then its stamp. `data` is the item */
    uint64_t latest;
    bool indexed; /* from the first retraction on, and for DISTINCT */
} Sequence;

/* No stamp gets as far as the top bit, so that bit marks an inverted one. */
static uint64_t stamp_of(const BagItem *item)
{
    return item->words[0] >> 63 ? ~item->words[0] : item->words[0];
}

/* Adds the item to the index, or else takes it out. */
static void update_index(Sequence *sequence, BagItem *item, bool adding, Pool *pool)
{
    const Row *value = iso_item_value(item);
    size_t length = iso_row_words(value) + 1;
    uint64_t *words = iso_pool_alloc(pool, length * sizeof *words);

    *iso_row_copy(words, value) = stamp_of(item);

    BagItem *entry = iso_bag_get(&sequence->index, pool, words, length);
    entry->data = item;
    if (!adding)
        iso_bag_remove(&sequence->index, pool, entry);
    iso_pool_free(pool, words, length * sizeof *words);
}

static void start_index(Sequence *sequence, Pool *pool)
{
    if (sequence->indexed)
        return;
    sequence->indexed = true;
    for (BagItem *item = iso_bag_first(&sequence->items); item; item = iso_bag_next(item))
        update_index(sequence, item, true, pool);
}

static BagItem *find_earliest(Sequence *sequence, const Row *value)
{
    const BagItem *entry = iso_bag_seek(&sequence->index, value, iso_row_words(value));

    return entry ? entry->data : NULL;
}

static void count_item(Sequence *sequence, BagItem *item, int64_t weight, Pool *pool)
{
    bool is_new = item->count == 0;

    iso_bag_touch(&sequence->items, item);
    item->count += weight;
    sequence->latest = MAX(sequence->latest, stamp_of(item));
    if (sequence->indexed && (is_new || item->count <= 0))
        update_index(sequence, item, item->count > 0, pool);
    if (item->count <= 0)
        iso_bag_remove(&sequence->items, pool, item);
}

/* As in Flink, a retraction takes the earliest equal value, and a distinct value stays where it first came.
 */
static void add_value(const Measure *measure, void *state, Cell cell, int64_t weight,
                      const GroupMemory *memory)
{
    Sequence *sequence = state;
    const Row *value = iso_row_of_cell(measure->argument, cell, memory->scratch);

    if (weight < 0 || measure->distinct) {
        start_index(sequence, memory->pool);

        BagItem *earliest = find_earliest(sequence, value);
        if (earliest)
            count_item(sequence, earliest, weight, memory->pool);
        if (earliest || weight < 0)
            return;
    }

    size_t length = iso_row_words(value) + 2;
    uint64_t *words = iso_arena_alloc(memory->scratch, length * sizeof *words);
    uint64_t stamp = memory->arrivals ? ++*memory->arrivals : sequence->latest + 1;
    words[0] = iso_measure_descends(measure) ? ~stamp : stamp;
    *iso_row_copy(words + 1, value) = iso_row_words(value);
    count_item(sequence, iso_bag_get(&sequence->items, memory->pool, words, length), weight, memory->pool);
}

static void merge_sequences(void *state, const void *other, int64_t weight, Pool *pool)
{
    Sequence *to = state, *from = (Sequence *)other;

    if (from->indexed)
        start_index(to, pool);
    for (BagItem *item = iso_bag_first(&from->items); item; item = iso_bag_next(item))
        count_item(to, iso_bag_get(&to->items, pool, item->words, item->length), weight * item->count, pool);
}

static bool repeats(Bag *items, const BagItem *item)
{
    return find_earliest((Sequence *)items, iso_item_value(item)) != item;
}

static Value sequence_result(const Measure *measure, void *state, Arena *arena)
{
    return iso_summarize(measure, &((Sequence *)state)->items, repeats, arena);
}

static void release_sequence(const Measure *measure, void *state, Pool *pool)
{
    (void)measure;
    iso_bag_clear(&((Sequence *)state)->items, pool);
    iso_bag_clear(&((Sequence *)state)->index, pool);
}

static void save_item(const void *context, const BagItem *item, Buffer *out)
{
    (void)context;
    iso_put(out, item->count);
    iso_buffer_append(out, item->words, item->length * sizeof *item->words);
}

static void save_sequence(void *state, Buffer *out)
{
    size_t section = iso_section_begin(out);

    iso_bag_save_within(&((Sequence *)state)->items, out, save_item, NULL);
    iso_section_end(out, section);
}

static void save_apart(void *state, ItemWriter *items)
{
    iso_bag_save_apart(&((Sequence *)state)->items, items, save_item, NULL);
}

static void load_items(const Measure *measure, void *state, Record *items, const GroupMemory *memory)
{
    Sequence *sequence = state;
    Layout layout = {&(Field){0, measure->argument}, 1, 1};

    if (measure->distinct)
        start_index(sequence, memory->pool);
    while (iso_record_next_item(items)) {
        const uint64_t *head = iso_get_words(&items->words, 2);
        size_t length = iso_row_words(iso_get_row(&items->words, &layout));
        int64_t count = (int64_t)head[0];

        if (iso_get(&items->words) != length || count <= 0)
            iso_raise_damaged();
        if (items->item_struck)
            continue;

        BagItem *item = iso_bag_get(&sequence->items, memory->pool, head + 1, length + 2);
        count_item(sequence, item, count, memory->pool);
        if (item->count == count)
            iso_bag_adopt(&sequence->items, item, items);
    }
    if (memory->arrivals)
        *memory->arrivals = MAX(*memory->arrivals, sequence->latest);
}

static void load_sequence(const Measure *measure, void *state, Record *record, const GroupMemory *memory)
{
    load_items(measure, state, &(Record){.words = iso_get_section(&record->words)}, memory);
}

const AccumulatorType iso_sequence_accumulator = {sizeof(Sequence),
                                                  add_value,
                                                  sequence_result,
                                                  .merge = merge_sequences,
                                                  .release = release_sequence,
                                                  .save = save_sequence,
                                                  .load = load_sequence,
                                                  .save_apart = save_apart,
                                                  .load_apart = load_items};

static void keep_end(Sequence *sequence, Pool *pool)
{
    for (BagItem *end = iso_bag_first(&sequence->items), *other; end && (other = iso_bag_next(end));)
        iso_bag_remove(&sequence->items, pool, other);
}

static void add_end(const Measure *measure, void *state, Cell cell, int64_t weight, const GroupMemory *memory)
{
    if (measure->kind == MEASURE_FIRST && iso_bag_first(&((Sequence *)state)->items))
        return;
    add_value(measure, state, cell, weight, memory);
    keep_end(state, memory->pool);
}

static void merge_ends(void *state, const void *other, int64_t weight, Pool *pool)
{
    merge_sequences(state, other, weight, pool);
    keep_end(state, pool);
}

const AccumulatorType iso_sequence_end_accumulator = {sizeof(Sequence),
                                                      add_end,
                                                      sequence_result,
                                                      .merge = merge_ends,
                                                      .release = release_sequence,
                                                      .save = save_sequence,
                                                      .load = load_sequence};
