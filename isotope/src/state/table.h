/* A hash table from packed keys to fixed-size payloads, with open addressing.
 * Payloads never move, and `entries` lists them densely, in the order of insertion until one is removed. */
#pragma once

#include "base/pool.h"
#include "state/row.h"

#define CACHED_SLOTS 32768

/* Zero, with a payload size in whole words, is an empty table. An entry is its hash, payload and key. */
typedef struct Table {
    uint64_t *slots; /* the low half of the hash, then the position in `entries` plus one */
    void **entries;
    uint32_t count, capacity;
    uint32_t payload_size;
} Table;

static inline const Row *iso_table_key(const Table *table, const void *payload)
{
    return (const Row *)((const char *)payload + table->payload_size);
}

static inline uint64_t iso_table_hash(const void *payload)
{
    return ((const uint64_t *)payload)[-1];
}

static inline void *iso_table_find(const Table *table, uint64_t hash, const Row *key)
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

static inline void iso_table_prefetch(const Table *table, uint64_t hash)
{
    if (table->capacity)
        __builtin_prefetch(&table->slots[(uint32_t)hash & (table->capacity - 1)]);
}

/* Before a batch of look-ups. The slots of a small table are in the cache anyway. */
static inline void iso_table_prefetch_all(const Table *table, const uint64_t *hashes, int count)
{
    for (int i = 0; table->capacity > CACHED_SLOTS && i < count; i++)
        iso_table_prefetch(table, hashes[i]);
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
