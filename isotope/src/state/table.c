/* A hash table with linear probing, at most half full. Removal shifts entries back, so there are no
 * tombstones. */
#include "state/table.h"

#include <assert.h>

#define PREFETCH_DISTANCE 8
#define FIRST_CAPACITY 4
#define LARGEST_CAPACITY (UINT32_C(1) << 31)

static size_t arrays_size(uint32_t capacity)
{
    return capacity * sizeof(uint64_t) + capacity / 2 * sizeof(void *);
}

static size_t entry_size(const Table *table, const Row *key)
{
    return sizeof(TableHead) + table->payload_size + iso_row_bytes(key);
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
    TableHead *entry = iso_pool_alloc(pool, entry_size(table, key));
    *entry = (TableHead){.hash = (uint32_t)hash};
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
    iso_pool_free(pool, iso_table_head(payload), entry_size(table, iso_table_key(table, payload)));
}

/* Exchanges the places in `entries` of the payload in this slot and of another. */
static void swap(Table *table, uint32_t slot, uint32_t to)
{
    uint32_t from = (uint32_t)table->slots[slot] - 1;
    void *payload = table->entries[from], *other = table->entries[to];

    table->slots[slot_of(table, other)] = iso_table_hash(other) << 32 | (from + 1);
    table->slots[slot] = iso_table_hash(payload) << 32 | (to + 1);
    table->entries[from] = other;
    table->entries[to] = payload;
}

void iso_table_unsave(Table *table, void *payload)
{
    uint32_t slot = slot_of(table, payload);

    iso_journal_strike(&iso_table_head(payload)->serial);
    if ((uint32_t)table->slots[slot] <= table->saved)
        swap(table, slot, --table->saved);
}

void *iso_table_next_unsaved(Table *table, Snapshot *snapshot)
{
    if (table->saved && !iso_journal_holds(iso_table_head(table->entries[0])->serial))
        table->saved = 0;
    if (table->saved + PREFETCH_DISTANCE < table->count)
        iso_prefetch(table->entries[table->saved + PREFETCH_DISTANCE]);
    return table->saved < table->count && iso_snapshot_goes_on(snapshot) ? table->entries[table->saved]
                                                                         : NULL;
}

void iso_table_set_saved(Table *table, void *payload, Serial serial)
{
    if (!serial)
        return;
    assert(!iso_journal_holds(iso_table_head(payload)->serial));
    iso_table_head(payload)->serial = serial;
    if (table->entries[table->saved] != payload)
        swap(table, slot_of(table, payload), table->saved);
    table->saved++;
}

void iso_table_adopt(Table *table, Record *record)
{
    void *payload = iso_table_find(table, record->hash, record->key);

    if (payload)
        iso_table_set_saved(table, payload, iso_serial_take(&record->serial));
}

void iso_table_remove(Table *table, Pool *pool, void *payload)
{
    iso_table_touch(table, payload);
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
    for (uint32_t i = 0; i < table->saved; i++)
        iso_journal_strike(&iso_table_head(table->entries[i])->serial);
    for (uint32_t i = 0; i < table->count; i++)
        free_entry(table, pool, table->entries[i]);
    iso_pool_free(pool, table->slots, arrays_size(table->capacity));
    *table = (Table){.payload_size = table->payload_size};
}
