/* The rows that one side of a join keeps. */
#include "state/join_store.h"

#include <sys/param.h>

#define HEADER_WORDS (sizeof(StoredRow) / sizeof(Row))
#define BLOCK_NUMBERS (UINT32_C(1) << (32 - STORE_BLOCK_BITS))
#define SMALLEST_SWEEP 1024

static uint32_t position_of(const JoinStore *store, size_t block, uint32_t word)
{
    return (uint32_t)(store->dropped + 1 + block) << STORE_BLOCK_BITS | word;
}

static uint32_t words_of(const StoredRow *stored)
{
    const Row *row = iso_stored_row(stored);

    return (uint32_t)(row + iso_row_words(row) - (const Row *)stored);
}

/* Where a row ends is in the row, so a walk would wait for each in turn unless it fetched ahead. */
static uint32_t word_after(const StoreBlock *block, uint32_t word)
{
    const uint32_t ahead = 128, line = 8;
    uint32_t next = word + words_of((const StoredRow *)(block->words + word));

    for (uint32_t i = 0; i < 4 && next + ahead + i * line < block->used; i++)
        iso_prefetch(block->words + next + ahead + i * line);
    return next;
}

uint32_t iso_store_after(const JoinStore *store, uint32_t position)
{
    size_t block = 0;
    if (position != NO_STORED_ROW) {
        uint32_t word = position % STORE_BLOCK_WORDS + words_of(iso_store_at(store, position));
        block = (position >> STORE_BLOCK_BITS) - store->dropped - 1;
        if (word < store->blocks.items[block].used)
            return position_of(store, block, word);
        block++;
    }
    return block < store->blocks.count ? position_of(store, block, 0) : NO_STORED_ROW;
}

static void link_row(JoinStore *store, StoredRow *stored, uint32_t position)
{
    if (store->chains.room == 0)
        iso_chains_rebuild(&store->chains, position_of(store, 0, 0));

    Chain *chain = iso_chains_seek(&store->chains, stored->hash);
    store->chains.room -= !chain->newest;
    stored->next = MAX(chain->newest, CHAIN_END);
    *chain = (Chain){stored->hash, position};
}

/* A row that is larger than a block gets a larger block to itself. */
static __attribute__((noinline)) void add_block(JoinStore *store, size_t words)
{
    if (store->dropped + store->blocks.count + 1 >= BLOCK_NUMBERS)
        iso_raise(ISO_ERROR_SYSTEM, "one thread cannot hold more than 24 GiB of one side of a join");
    ISO_APPEND(store->blocks, (StoreBlock){iso_alloc(MAX(words, STORE_BLOCK_WORDS) * sizeof(Row)),
                                           .highest = INT64_MIN, .lowest = INT64_MAX});
}

uint32_t iso_store_add(JoinStore *store, const StoredRow *head, const Row *key, const Row *row)
{
    size_t words = HEADER_WORDS + iso_row_words(key) + iso_row_words(row);

    if (!store->blocks.count || store->blocks.items[store->blocks.count - 1].used + words > STORE_BLOCK_WORDS)
        add_block(store, words);
    StoreBlock *block = &store->blocks.items[store->blocks.count - 1];
    uint32_t position = position_of(store, store->blocks.count - 1, block->used);
    StoredRow *stored = (StoredRow *)(block->words + block->used);
    iso_cell_copy(stored, head, true); /* its span */
    stored->hash = head->hash;
    stored->serial = head->serial;
    stored->matches = head->matches;
    iso_row_copy(iso_row_copy((Row *)(stored + 1), key), row);
    link_row(store, stored, position);
    block->used += (uint32_t)words;
    block->rows++;
    block->highest = MAX(block->highest, head->high);
    block->lowest = MIN(block->lowest, head->high);
    store->count++;
    return position;
}

void iso_store_find(JoinStore *store, const StoredRow *head, const Row *key, StorePositions *found)
{
    Crowd *crowd = store->crowds.keys.count && head->low > INT64_MIN
                       ? iso_crowd_of(&store->crowds, head->hash, false)
                       : NULL;
    uint32_t *link = store->chains.slots ? &iso_chains_seek(&store->chains, head->hash)->newest : NULL;
    StoredRow *stored;

    found->count = 0;
    for (size_t misses = 0; link && !crowd && (stored = iso_store_at(store, *link));) {
        if (!iso_stored_is_live(stored, INT64_MIN)) {
            *link = stored->next;
            continue;
        }
        if (stored->low <= head->high && stored->high >= head->low &&
            iso_row_equal(iso_stored_key(stored), key))
            ISO_APPEND(*found, *link);
        else if (++misses > STORE_MOST_MISSES + 4 * found->count)
            crowd = iso_crowd_of(&store->crowds, head->hash, true);
        link = &stored->next;
    }
    if (crowd) {
        found->count = 0;
        iso_crowd_find(store, crowd, head, key, found);
    }
}

/* A row that the index finds stays in its chain, until a probe passes it. */
static StoredRow *find_equal(JoinStore *store, uint32_t hash, const Row *key, const Row *row)
{
    uint32_t *link = &iso_chains_seek(&store->chains, hash)->newest;
    Crowd *crowd = iso_crowd_of(&store->crowds, hash, false);
    size_t misses = 0;

    for (StoredRow *stored; !crowd && (stored = iso_store_at(store, *link)); link = &stored->next) {

        if (iso_stored_is_live(stored, INT64_MIN) && iso_row_equal(iso_stored_key(stored), key) &&
            iso_row_equal(iso_stored_row(stored), row)) {
            *link = stored->next;
            return stored;
        }
        if (++misses > STORE_MOST_MISSES)
            crowd = iso_crowd_of(&store->crowds, hash, true);
    }
    return crowd ? iso_crowd_take(store, crowd, hash, key, row) : NULL;
}

bool iso_store_take(JoinStore *store, StoredRow *head, const Row *key, const Row *row)
{
    StoredRow *stored = store->chains.slots ? find_equal(store, head->hash, key, row) : NULL;

    if (!stored)
        return false;
    iso_journal_strike(&stored->serial);
    *head = *stored;
    stored->low = INT64_MAX;
    stored->high = INT64_MIN;
    store->removed++;
    store->has_removed = true;
    return true;
}

static void free_block(const JoinStore *store, const StoreBlock *block)
{
    for (uint32_t word = 0; store->was_saved && word < block->used; word = word_after(block, word))
        iso_journal_strike(&((StoredRow *)(block->words + word))->serial);
    iso_free(block->words);
}

static void drop_blocks(JoinStore *store, int64_t floor)
{
    size_t count = 0;
    for (; count < store->blocks.count && store->blocks.items[count].highest < floor; count++) {
        store->count -= store->blocks.items[count].rows;
        free_block(store, &store->blocks.items[count]);
    }
    if (count == 0)
        return;
    store->dropped += (uint32_t)count;
    store->blocks.count -= count;
    memmove(store->blocks.items, store->blocks.items + count, store->blocks.count * sizeof(StoreBlock));
}

/* Where no row was ever removed, most blocks' times say enough. */
static size_t count_live(const JoinStore *store, int64_t floor)
{
    size_t live = 0;

    for (size_t b = 0; b < store->blocks.count; b++) {
        const StoreBlock *block = &store->blocks.items[b];
        if (block->lowest >= floor && !store->has_removed)
            live += block->rows;
        else if (block->highest >= floor)
            for (uint32_t word = 0; word < block->used; word = word_after(block, word))
                live += iso_stored_is_live((const StoredRow *)(block->words + word), floor);
    }
    return live;
}

/* Each block is freed once it has been copied, so this needs little more memory. */
static void compact(JoinStore *store, int64_t floor)
{
    iso_crowds_forget(&store->crowds);

    JoinStore old = *store;
    *store = (JoinStore){.crowds = old.crowds, .parity = old.parity, .was_saved = old.was_saved};
    iso_free(old.chains.slots);
    iso_free(old.changed.items);
    for (size_t b = 0; b < old.blocks.count; b++) {
        const StoreBlock *block = &old.blocks.items[b];

        for (uint32_t word = 0; word < block->used; word = word_after(block, word)) {
            StoredRow *stored = (StoredRow *)(block->words + word);

            if (!iso_stored_is_live(stored, floor))
                continue;

            uint32_t position = iso_store_add(store, stored, iso_stored_key(stored), iso_stored_row(stored));
            if (position_of(&old, b, word) <= old.passed)
                store->passed = position;
            if (store->passed == position && !stored->serial)
                ISO_APPEND(store->changed, position);
            stored->serial = 0;
        }
        free_block(&old, block);
    }
    iso_free(old.blocks.items);
    store->count_at_sweep = store->count;
}

/* A long-lived row can keep expired ones behind it in the log. That is looked into whenever the log has
 * doubled. */
bool iso_store_sweep(JoinStore *store, int64_t floor)
{
    drop_blocks(store, floor);
    if (store->crowds.items + STORE_MOST_MISSES * store->crowds.keys.count >
        4 * store->count + SMALLEST_SWEEP)
        iso_crowds_forget(&store->crowds);

    bool wasteful =
        store->dropped > BLOCK_NUMBERS / 4 || store->chains.mask > 16 * (store->count + SMALLEST_SWEEP);
    store->count_at_sweep = MIN(store->count_at_sweep, 2 * store->count);
    if (!wasteful && ((floor > INT64_MIN && store->count >= 2 * store->count_at_sweep + SMALLEST_SWEEP) ||
                      store->removed >= store->count / 2 + SMALLEST_SWEEP)) {
        wasteful = count_live(store, floor) < store->count - store->count / 4;
        store->count_at_sweep = store->count;
        store->removed = 0;
    }
    if (wasteful)
        compact(store, floor);
    return wasteful;
}

void iso_store_clear(JoinStore *store)
{
    for (size_t b = 0; b < store->blocks.count; b++)
        free_block(store, &store->blocks.items[b]);
    iso_crowds_forget(&store->crowds);
    iso_free(store->blocks.items);
    iso_free(store->chains.slots);
    iso_free(store->changed.items);
    *store = (JoinStore){.crowds = store->crowds};
}

void iso_store_touch(JoinStore *store, uint32_t position)
{
    StoredRow *stored = iso_store_at(store, position);

    if (stored->serial && position <= store->passed)
        ISO_APPEND(store->changed, position);
    iso_journal_strike(&stored->serial);
}

StoredRow *iso_store_next_unsaved(JoinStore *store, int64_t floor, Snapshot *snapshot)
{
    if (store->parity != snapshot->journal.parity) {
        store->parity = snapshot->journal.parity;
        store->passed = NO_STORED_ROW;
        store->changed.count = 0;
    }
    for (;;) {
        uint32_t position =
            store->changed.count
                ? store->changed.items[store->changed.count - 1]
                : iso_store_after(store, iso_store_at(store, store->passed) ? store->passed : NO_STORED_ROW);

        if (position == NO_STORED_ROW || !iso_snapshot_goes_on(snapshot))
            return NULL;
        if (store->changed.count)
            store->changed.count--;
        else
            store->passed = position;

        StoredRow *stored = iso_store_at(store, position);
        if (!stored)
            continue;
        stored->serial = 0;
        store->was_saved = true;
        if (iso_stored_is_live(stored, floor))
            return stored;
    }
}

void iso_store_set_saved(JoinStore *store, uint32_t position, Serial serial)
{
    if (!serial)
        return;
    iso_store_at(store, position)->serial = serial;
    store->passed = position;
    store->was_saved = true;
}
