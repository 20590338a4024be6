/* COUNT(DISTINCT) of values that are never taken back. They lie in one block in their order of arrival, so
 * recent ones share cache lines, and a checkpoint goes on from where the last one stopped. A value of one
 * word is that word, and any other is a row of one field. A few are searched in turn; more have an index
 * after them. */
#include <sys/param.h>

#include "state/accumulator.h"

#define FEWEST_WORDS 4
#define SEARCHED_WORDS 8
#define FETCHED_WORDS 32
#define MOST_WORDS (UINT32_C(1) << 31)

/* Serial numbers that follow one another. */
typedef struct {
    Serial first;
    uint32_t count;
} SerialRun;

typedef struct {
    uint32_t words; /* the values in so many are saved */
    ISO_LIST(SerialRun) runs;
} SavedApart;

/* A slot of the index is zero, or the word at which a value starts plus one. Its bits above that are the
 * hash's, so a probe rarely reads another value. */
typedef struct {
    uint64_t *words;
    uint32_t used, count;
    SavedApart *apart;
} ValueSet;

#define INLINE static inline __attribute__((always_inline))

static size_t capacity_for(size_t words)
{
    return (size_t)2 << (63 - __builtin_clzll(MAX(words, FEWEST_WORDS) - 1));
}

/* A row has at least two words, so the index is never more than half full. */
INLINE size_t slots_for(size_t capacity, bool wide)
{
    return capacity <= SEARCHED_WORDS ? 0 : wide ? capacity : 2 * capacity;
}

static size_t block_size(size_t capacity, bool wide)
{
    return capacity * sizeof(uint64_t) + slots_for(capacity, wide) * sizeof(uint32_t);
}

INLINE size_t words_of(const uint64_t *value, bool wide)
{
    return wide ? iso_row_words(value) : 1;
}

INLINE uint64_t hash_of(const uint64_t *value, bool wide, uint64_t seed)
{
    return wide ? iso_row_hash(value, seed) : iso_word_mix(iso_word_mix(seed, *value), seed);
}

INLINE uint32_t tag_of(uint64_t hash, size_t capacity)
{
    return (uint32_t)(hash >> 32 & -2 * capacity);
}

/* The value's slot, or the free one where it belongs. */
INLINE uint32_t *seek(uint64_t *words, size_t capacity, const uint64_t *value, uint64_t hash, bool wide)
{
    uint32_t *slots = (uint32_t *)(words + capacity), tag = tag_of(hash, capacity);
    size_t mask = slots_for(capacity, wide) - 1, at = hash & mask;

    for (; slots[at]; at = (at + 1) & mask) {
        uint32_t start = (slots[at] ^ tag) - 1;
        if (start < capacity && (wide ? iso_row_equal(words + start, value) : words[start] == *value))
            break;
    }
    return &slots[at];
}

INLINE void index_value(uint64_t *words, size_t capacity, size_t start, uint64_t hash, bool wide)
{
    uint32_t *slots = (uint32_t *)(words + capacity);
    size_t mask = slots_for(capacity, wide) - 1, at = hash & mask;

    while (slots[at])
        at = (at + 1) & mask;
    slots[at] = tag_of(hash, capacity) | (uint32_t)(start + 1);
}

static void grow(ValueSet *set, size_t more, bool wide, const GroupMemory *memory)
{
    if (set->used + more > MOST_WORDS)
        iso_raise(ISO_ERROR_SYSTEM, "one group cannot hold more than 16 GiB of distinct values");
    size_t capacity = capacity_for(set->used + more), slots = slots_for(capacity, wide);
    uint64_t *words = iso_pool_alloc(memory->pool, block_size(capacity, wide));

    if (set->words)
        memcpy(words, set->words, set->used * sizeof *words);
    iso_pool_free(memory->pool, set->words, block_size(capacity_for(set->used), wide));
    set->words = words;

    memset(words + capacity, 0, slots * sizeof(uint32_t));
    for (size_t at = 0; slots && at < set->used; at += words_of(words + at, wide))
        index_value(words, capacity, at, hash_of(words + at, wide, memory->seed), wide);
}

INLINE bool is_among_few(const ValueSet *set, const uint64_t *value, bool wide)
{
    bool found = false;
    for (size_t at = 0; at < set->used; at += words_of(set->words + at, wide))
        found |= wide ? iso_row_equal(set->words + at, value) : set->words[at] == *value;
    return found;
}

/* Returns whether the value is new. */
INLINE bool insert(ValueSet *set, const uint64_t *value, uint64_t hash, bool wide, const GroupMemory *memory)
{
    size_t capacity = capacity_for(set->used), length = words_of(value, wide);

    if (capacity <= SEARCHED_WORDS ? is_among_few(set, value, wide)
                                   : *seek(set->words, capacity, value, hash, wide))
        return false;
    if (!set->words || set->used + length > capacity) {
        grow(set, length, wide, memory);
        capacity = capacity_for(set->used + length);
    }
    memcpy(set->words + set->used, value, length * sizeof *value);
    if (capacity > SEARCHED_WORDS)
        index_value(set->words, capacity, set->used, hash, wide);
    set->used += (uint32_t)length;
    set->count++;
    return true;
}

static bool insert_cell(const Measure *measure, ValueSet *set, Cell cell, const GroupMemory *memory)
{
    const uint64_t word = (uint64_t)cell.integer;

    if (!iso_type_is_wide(measure->argument))
        return insert(set, &word, hash_of(&word, false, memory->seed), false, memory);
    const Row *row = iso_row_of_cell(measure->argument, cell, memory->scratch);
    return insert(set, row, hash_of(row, true, memory->seed), true, memory);
}

static void add_value(const Measure *measure, void *state, Cell value, int64_t weight,
                      const GroupMemory *memory)
{
    (void)weight;
    insert_cell(measure, state, value, memory);
}

/* What a search reads, and where a new value would go. */
INLINE void prefetch(const ValueSet *set, uint64_t hash, bool wide)
{
    size_t capacity = capacity_for(set->used);
    uintptr_t start = (uintptr_t)set->words;
    uintptr_t slot =
        start + capacity * sizeof(uint64_t) + (hash & (slots_for(capacity, wide) - 1)) * sizeof(uint32_t);

    iso_prefetch((const void *)(capacity > SEARCHED_WORDS ? slot : start));
    iso_prefetch((const void *)(start + set->used * sizeof(uint64_t)));
}

/* The sets of many groups are not in the cache, so all are fetched before the first is needed. */
INLINE void insert_all(const Measure *measure, Additions all, bool wide, const GroupMemory *memory)
{
    const uint64_t *values[BATCH_ROWS];
    uint64_t hashes[BATCH_ROWS];

    for (int i = 0; i < all.count; i++) {
        int row = all.rows[i];

        values[i] =
            wide ? iso_row_of_cell(measure->argument, ((const Cell *)all.values.cells)[row], memory->scratch)
                 : (const uint64_t *)all.values.integers + row;
        hashes[i] = hash_of(values[i], wide, memory->seed);
        prefetch(iso_addition_state(&all, row), hashes[i], wide);
    }
    for (int i = 0; i < all.count; i++)
        insert(iso_addition_state(&all, all.rows[i]), values[i], hashes[i], wide, memory);
}

INLINE void insert_set(ValueSet *set, ValueSet other, bool wide, const GroupMemory *memory)
{
    for (size_t at = 0, ahead = 0; at < other.used; at += words_of(other.words + at, wide)) {
        for (; ahead < MIN(other.used, at + FETCHED_WORDS); ahead += words_of(other.words + ahead, wide))
            prefetch(set, hash_of(other.words + ahead, wide, memory->seed), wide);
        insert(set, other.words + at, hash_of(other.words + at, wide, memory->seed), wide, memory);
    }
}

static void unite_values(const Measure *measure, void *state, const void *other, const GroupMemory *memory)
{
    if (iso_type_is_wide(measure->argument))
        insert_set(state, *(const ValueSet *)other, true, memory);
    else
        insert_set(state, *(const ValueSet *)other, false, memory);
}

static void add_all_values(const Measure *measure, const Additions *additions, const GroupMemory *memory)
{
    if (iso_type_is_wide(measure->argument))
        insert_all(measure, *additions, true, memory);
    else
        insert_all(measure, *additions, false, memory);
}

static Value count_values(const Measure *measure, void *state, Arena *arena)
{
    (void)measure, (void)arena;
    return (Value){.cell.integer = ((const ValueSet *)state)->count};
}

static size_t held_values(const void *state)
{
    return ((const ValueSet *)state)->count;
}

static void each_value(const Measure *measure, void *state, ValueVisitor visit, void *context)
{
    const ValueSet *set = state;
    bool wide = iso_type_is_wide(measure->argument);

    for (size_t at = 0; at < set->used; at += words_of(set->words + at, wide))
        visit(context,
              wide ? iso_row_cell(set->words + at, measure->argument)
                   : (Cell){.integer = (int64_t)set->words[at]},
              1);
}

static void release_values(const Measure *measure, void *state, Pool *pool)
{
    ValueSet *set = state;

    for (size_t r = 0; set->apart && r < set->apart->runs.count; r++)
        for (uint32_t i = 0; i < set->apart->runs.items[r].count; i++)
            iso_journal_strike(&(Serial){set->apart->runs.items[r].first + i});
    if (set->apart)
        iso_free(set->apart->runs.items);
    iso_free(set->apart);
    iso_pool_free(pool, set->words, block_size(capacity_for(set->used), iso_type_is_wide(measure->argument)));
    *set = (ValueSet){0};
}

/* Only a set of rows has more words than values. */
static bool has_rows(const ValueSet *set)
{
    return set->used > set->count;
}

/* Writes a weight and a row, as the distinct values of any other aggregate do. Returns where the next starts.
 */
static uint32_t save_value(const ValueSet *set, uint32_t at, Buffer *out)
{
    iso_put(out, 1);
    iso_put_row(out, has_rows(set) ? set->words + at : (const Row[]){2, set->words[at]});
    return at + (uint32_t)words_of(set->words + at, has_rows(set));
}

static void save_values(void *state, Buffer *out)
{
    const ValueSet *set = state;

    for (uint32_t at = 0; !set->apart && at < set->used;)
        at = save_value(set, at, out);
    iso_put(out, 0);
}

static void note_saved(SavedApart *apart, uint32_t words, Serial serial)
{
    SerialRun *last = apart->runs.count ? &apart->runs.items[apart->runs.count - 1] : NULL;

    if (last && last->first + last->count == serial)
        last->count++;
    else
        ISO_APPEND(apart->runs, (SerialRun){serial, 1});
    apart->words = words;
}

static void save_values_apart(void *state, ItemWriter *items)
{
    ValueSet *set = state;

    if (!set->apart && set->count <= FEW_VALUES)
        return;
    SavedApart *apart = set->apart = set->apart ? set->apart : ISO_NEW(SavedApart);
    if (apart->runs.count && !iso_journal_holds(apart->runs.items[0].first))
        apart->runs.count = apart->words = 0;

    while (apart->words < set->used && iso_snapshot_goes_on(items->snapshot)) {
        uint32_t next = save_value(set, apart->words, iso_item_begin(items));
        note_saved(apart, next, iso_item_end(items));
    }
    iso_items_finish(items);
}

/* A value stays saved only while all before it are. */
static void load_values_apart(const Measure *measure, void *state, Record *run, const GroupMemory *memory)
{
    ValueSet *set = state;
    int64_t weight;

    for (const Row *value; (value = iso_next_saved_value(measure, run, &weight));) {
        bool all_saved = set->used == (set->apart ? set->apart->words : 0);

        if (!insert_cell(measure, set, iso_row_cell(value, measure->argument), memory) || !all_saved ||
            !run->item_serial)
            continue;
        set->apart = set->apart ? set->apart : ISO_NEW(SavedApart);
        note_saved(set->apart, set->used, iso_serial_take(&run->item_serial));
    }
}

const AccumulatorType iso_value_set_accumulator = {sizeof(ValueSet),
                                                   add_value,
                                                   count_values,
                                                   .each = each_value,
                                                   .release = release_values,
                                                   .save = save_values,
                                                   .save_apart = save_values_apart,
                                                   .load_apart = load_values_apart,
                                                   .add_all = add_all_values,
                                                   .unite = unite_values,
                                                   .combines = true,
                                                   .held = held_values};
