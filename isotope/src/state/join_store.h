/* The rows that one side of a join keeps: a log of blocks in order of arrival, with a chain through it
 * for each key's hash, from newer rows to older. Rows mostly expire in that order, so the oldest block is
 * simply dropped, and a chain ends where it leaves the log. Zero is an empty store. */
#pragma once

#include "state/chains.h"
#include "state/crowds.h"

#define STORE_BLOCK_BITS 12
#define STORE_BLOCK_WORDS (1U << STORE_BLOCK_BITS)

/* A position is a block's number and a word in it. Block 0 never exists. */
#define NO_STORED_ROW 0

/* A key gets an index once a search has passed over this many of its rows. */
#define STORE_MOST_MISSES 64

/* The key and the packed row follow. A removed row's span runs from the greatest time to the least. */
struct StoredRow {
    int64_t low, high; /* the times that it can meet */
    uint32_t hash, next;
    Serial serial;
    uint32_t matches;
};

typedef struct {
    Row *words;
    uint32_t used, rows;
    int64_t highest, lowest; /* of its rows' `high` when they were added */
} StoreBlock;

struct JoinStore {
    ISO_LIST(StoreBlock) blocks;
    uint32_t dropped; /* blocks.items[0] has the number dropped + 1 */
    Chains chains;
    size_t count, removed, count_at_sweep; /* `count` includes rows that are removed or expired */
    bool has_removed;
    Crowds crowds;

    /* A checkpoint has been through the rows up to a position, and must come back only to those that changed.
     */
    uint32_t passed;
    Serial parity; /* of its log */
    StorePositions changed;
    bool was_saved; /* any row may have a serial number */
};

static inline const Row *iso_stored_key(const StoredRow *stored)
{
    return (const Row *)(stored + 1);
}

static inline const Row *iso_stored_row(const StoredRow *stored)
{
    return iso_stored_key(stored) + iso_row_words(iso_stored_key(stored));
}

static inline bool iso_stored_is_live(const StoredRow *stored, int64_t floor)
{
    bool taken = stored->low == INT64_MAX && stored->high == INT64_MIN;
    return !taken && stored->high >= floor;
}

/* NULL for a position before the log. */
static inline StoredRow *iso_store_at(const JoinStore *store, uint32_t position)
{
    uint32_t block = position >> STORE_BLOCK_BITS;
    if (block <= store->dropped)
        return NULL;
    return (StoredRow *)(store->blocks.items[block - store->dropped - 1].words +
                         position % STORE_BLOCK_WORDS);
}

/* The newest row with this hash. */
static inline uint32_t iso_store_chain(const JoinStore *store, uint32_t hash)
{
    return store->chains.slots ? iso_chains_seek(&store->chains, hash)->newest : NO_STORED_ROW;
}

static inline void iso_store_prefetch(const JoinStore *store, uint32_t hash)
{
    if (store->chains.slots)
        iso_prefetch(&store->chains.slots[hash & store->chains.mask]);
}

/* Once that has come: the newest row of the chain. */
static inline void iso_store_prefetch_row(const JoinStore *store, uint32_t hash)
{
    iso_prefetch_bytes(iso_store_at(store, iso_store_chain(store, hash)), 2 * CACHE_LINE);
}

/* Goes through all rows in order of arrival: from NO_STORED_ROW to the first, and from the last back to it.
 */
uint32_t iso_store_after(const JoinStore *store, uint32_t position);

/* Copies the key and the row. `head` gives the span, the hash and the matches. Returns the position. */
uint32_t iso_store_add(JoinStore *store, const StoredRow *head, const Row *key, const Row *row);

/* Lists the rows with this key whose spans overlap that of `head`, the newest first. */
void iso_store_find(JoinStore *store, const StoredRow *head, const Row *key, StorePositions *found);

/* Removes one row equal to this one, and gives its span. False if there is none. */
bool iso_store_take(JoinStore *store, StoredRow *head, const Row *key, const Row *row);

/* Frees rows whose `high` is below `floor`, as far as that is cheap. True if the others changed position. */
bool iso_store_sweep(JoinStore *store, int64_t floor);

/* For a row whose matches have changed. */
void iso_store_touch(JoinStore *store, uint32_t position);

/* The next row that is to be saved in this step, or NULL. The caller gives it its serial number. */
StoredRow *iso_store_next_unsaved(JoinStore *store, int64_t floor, Snapshot *snapshot);

/* For the row that was added last, and has been loaded. A serial number of zero does nothing. */
void iso_store_set_saved(JoinStore *store, uint32_t position, Serial serial);

/* Frees every row. */
void iso_store_clear(JoinStore *store);
