/* A hash table with linear probing, at most half full. Removal shifts entries back, so there are no
 * tombstones. */
#include "state/table.h"

#define FIRST_CAPACITY 4
#define LARGEST_CAPACITY (UINT32_C(1) << 31)

static size_t arrays_size(uint32_t capacity)
{
    return capacity * sizeof(uint64_t) + capacity / 2 * sizeof(void *);
}

static size_t entry_size(const Table *table, const Row *key)
{
    return sizeof(uint64_t) + table->payload_size + iso_row_bytes(key);
}

static void place(Table *table, uint64_t slot)
{
    uint32_t mask = table->capacity - 1, at = (uint32_t)(slot >> 32) & mask;
    while (table->slots[at])
        at = (at + 1) & mask;
    table->slots[at] = slot;
}

static void resize(Table *table, Pool *pool, uint32_t capacity)
{
    Table old = *table;
    table->slots = memset(iso_pool_alloc(pool, arrays_size(capacity)), 0, capacity * sizeof(uint64_t));
    table->entries = (void **)(table->slots + capacity);
    table->capacity = capacity;
    if (old.count)
        memcpy(table->entries, old.entries, old.count * sizeof(void *));
    /* Squeezing the empty slots out first spares an unpredictable branch on each. */
    uint32_t filled = 0;
    for (uint32_t at = 0; at < old.capacity; at++) {
        old.slots[filled] = old.slots[at];
        filled += old.slots[at] != 0;
    }
    for (uint32_t at = 0; at < filled; at++)
        place(table, old.slots[at]);
    iso_pool_free(pool, old.slots, arrays_size(old.capacity));
}

void *iso_table_insert(Table *table, Pool *pool, uint64_t hash, const Row *key)
{
    if (table->count == table->capacity / 2) {
        if (table->capacity == LARGEST_CAPACITY)
            iso_raise(ISO_ERROR_SYSTEM, "one thread cannot hold more than %u keys", table->count);
        resize(table, pool, table->capacity ? 2 * table->capacity : FIRST_CAPACITY);
    }
    uint64_t *entry = iso_pool_alloc(pool, entry_size(table, key));
    entry[0] = hash;
    void *payload = memset(entry + 1, 0, table->payload_size);
    iso_row_copy((Row *)iso_table_key(table, payload), key);
    table->entries[table->count++] = payload;
    place(table, hash << 32 | table->count);
    return payload;
}

static uint32_t slot_of(const Table *table, const void *payload)
{
    uint32_t hash = (uint32_t)iso_table_hash(payload), mask = table->capacity - 1, at = hash & mask;
    while (table->slots[at] >> 32 != hash || table->entries[(uint32_t)table->slots[at] - 1] != payload)
        at = (at + 1) & mask;
    return at;
}

static void free_entry(const Table *table, Pool *pool, void *payload)
{
    iso_pool_free(pool, (uint64_t *)payload - 1, entry_size(table, iso_table_key(table, payload)));
}

void iso_table_remove(Table *table, Pool *pool, void *payload)
{
    uint32_t hole = slot_of(table, payload), position = (uint32_t)table->slots[hole],
             mask = table->capacity - 1;
    void *last = table->entries[table->count - 1];
    table->slots[slot_of(table, last)] = iso_table_hash(last) << 32 | position;
    table->entries[position - 1] = last;
    table->count--;
    for (uint32_t at = (hole + 1) & mask; table->slots[at]; at = (at + 1) & mask) {
        uint32_t home = (uint32_t)(table->slots[at] >> 32);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole] = 0;
    free_entry(table, pool, payload);
}

void iso_table_clear(Table *table, Pool *pool)
{
    for (uint32_t i = 0; i < table->count; i++)
        free_entry(table, pool, table->entries[i]);
    iso_pool_free(pool, table->slots, arrays_size(table->capacity));
    *table = (Table){.payload_size = table->payload_size};
}
