/* A hash table from packed keys to fixed-size payloads, with open addressing.
 * Payloads never move, and `entries` lists them densely: first those that a checkpoint has, then the others.
 */
#pragma once

#include "base/pool.h"
#include "state/record.h"
#include "state/snapshot.h"

#define CACHED_BYTES ((size_t)128 << 10)

/* Zero, with a payload size in whole words, is an empty table. An entry is its head, payload and key. */
typedef struct Table {
    uint64_t *slots; /* the low half of the hash, then the position in `entries` plus one */
    void **entries;
    uint32_t count, capacity;
    uint32_t payload_size;
    uint32_t saved;
} Table;

typedef struct {
    uint32_t hash; /* the low half, which is all that a table uses */
    Serial serial;
} TableHead;

static inline const Row *iso_table_key(const Table *table, const void *payload)
{
    return (const Row *)((const char *)payload + table->payload_size);
}

static inline TableHead *iso_table_head(const void *payload)
{
    return (TableHead *)payload - 1;
}

static inline uint64_t iso_table_hash(const void *payload)
{
    return iso_table_head(payload)->hash;
}

void iso_table_unsave(Table *table, void *payload);

/* For a payload that changes, unless it has just been found. */
static inline void iso_table_touch(Table *table, void *payload)
{
    if (table->saved && iso_table_head(payload)->serial)
        iso_table_unsave(table, payload);
}

/* Finds a payload that will not change, or will be touched first. */
static inline void *iso_table_peek(const Table *table, uint64_t hash, const Row *key)
{
    if (table->capacity == 0)
        return NULL;
    for (uint32_t mask = table->capacity - 1, at = (uint32_t)hash & mask; table->slots[at];
         at = (at + 1) & mask) {
        if (table->slots[at] >> 32 != (uint32_t)hash)
            continue;
        void *payload = table->entries[(uint32_t)table->slots[at] - 1];
        if (iso_row_equal(iso_table_key(table, payload), key))
            return payload;
    }
    return NULL;
}

static inline void *iso_table_find(Table *table, uint64_t hash, const Row *key)
{
    void *payload = iso_table_peek(table, hash, key);

    if (payload)
        iso_table_touch(table, payload);
    return payload;
}

/* A look-up reads a slot, then `entries`, then the payload. Each of these steps fetches one, and needs the
 * one before. */
typedef enum {
    FETCH_SLOT,
    FETCH_ENTRY,
    FETCH_PAYLOAD,
    FETCH_STEPS
} FetchStep;

static inline void iso_table_prefetch(const Table *table, uint64_t hash, FetchStep step)
{
    if (table->capacity == 0)
        return;

    const uint64_t *slot = &table->slots[(uint32_t)hash & (table->capacity - 1)];

    if (step == FETCH_SLOT) {
        iso_prefetch(slot);
        return;
    }

    /* Without the key, the first entry stands in. */
    uint32_t position = ((uint32_t)*slot - 1) & -(uint32_t)(*slot >> 32 == (uint32_t)hash && *slot);

    if (step == FETCH_ENTRY) {
        iso_prefetch(&table->entries[position]);
    } else if (table->count) {
        iso_prefetch(table->entries[position]);
        iso_prefetch(iso_table_key(table, table->entries[position]) + 1);
    }
}

/* Before a batch of look-ups. A small table is in the cache anyway. */
static inline void iso_table_prefetch_all(const Table *table, const uint64_t *hashes, int count)
{
    const size_t overhead = 48; /* slots, a head and a short key */

    if (table->count * (table->payload_size + overhead) <= CACHED_BYTES)
        return;
#pragma GCC unroll 3
    for (FetchStep step = 0; step < FETCH_STEPS; step++)
        for (int i = 0; i < count; i++)
            iso_table_prefetch(table, hashes[i], step);
}

/* For a key that is not there. The payload starts as zeros. */
void *iso_table_insert(Table *table, Pool *pool, uint64_t hash, const Row *key);

static inline void *iso_table_get(Table *table, Pool *pool, uint64_t hash, const Row *key)
{
    void *payload = iso_table_find(table, hash, key);
    return payload ? payload : iso_table_insert(table, pool, hash, key);
}

/* The last of `entries` takes the removed one's place. */
void iso_table_remove(Table *table, Pool *pool, void *payload);
void iso_table_clear(Table *table, Pool *pool);

/* The next payload that is to be saved in this step, or NULL. */
void *iso_table_next_unsaved(Table *table, Snapshot *snapshot);

/* For a payload that has just been saved or loaded. A serial number of zero does nothing. */
void iso_table_set_saved(Table *table, void *payload, Serial serial);

/* The same for the payload of a record's key, if loading it has made one. */
void iso_table_adopt(Table *table, Record *record);
