/* The rows that one side of a join keeps: a dense array in order of arrival, with hash chains through it.
 * The chains are brought up to date only when somebody searches, and expired rows go in occasional sweeps,
 * so a row costs about one append. Zero is an empty store. */
#pragma once

#include "base/pool.h"
#include "state/row.h"

#define NO_STORED_ROW UINT32_MAX

typedef struct {
    Row *key;          /* the packed row follows it; NULL once removed */
    int64_t low, high; /* the times that it can meet */
    uint32_t hash, next;
    uint32_t words; /* of the key and the row */
    uint32_t matches;
} StoredRow;

typedef struct {
    ISO_LIST(StoredRow) rows;
    Pool pool;
    uint32_t *buckets;
    uint32_t mask, chained; /* how many of the rows are in the chains */
    size_t removed, kept_by_sweep;
    int64_t highest;
} JoinStore;

static inline const Row *iso_stored_row(const StoredRow *stored)
{
    return stored->key + iso_row_words(stored->key);
}

/* Copies the key and the row. `times` gives low, high and the hash. Returns the position. */
uint32_t iso_store_add(JoinStore *store, StoredRow times, const Row *key, const Row *row);

/* Call after adding and before searching. */
void iso_store_chain(JoinStore *store);

/* The first row with this key in the chain from `at`, newest first. */
static inline uint32_t iso_store_seek(const JoinStore *store, uint32_t at, uint32_t hash, const Row *key)
{
    while (at != NO_STORED_ROW &&
           (store->rows.items[at].hash != hash || !iso_row_equal(store->rows.items[at].key, key)))
        at = store->rows.items[at].next;
    return at;
}

static inline uint32_t iso_store_first(const JoinStore *store, uint32_t hash, const Row *key)
{
    return iso_store_seek(store, store->buckets[hash & store->mask], hash, key);
}

/* Removes one row equal to this one, and gives its times. False if there is none. */
bool iso_store_take(JoinStore *store, StoredRow *times, const Row *key, const Row *row);

/* When enough has changed to pay for it, frees the rows whose `high` is below `floor`. True if rows moved. */
bool iso_store_sweep(JoinStore *store, int64_t floor);
