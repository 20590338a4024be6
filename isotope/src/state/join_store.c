/* The rows that one side of a join keeps. */
#include "state/join_store.h"

#include <sys/param.h>

#define SMALLEST_SWEEP 1024

uint32_t iso_store_add(JoinStore *store, StoredRow times, const Row *key, const Row *row)
{
    if (store->rows.count >= INT32_MAX)
        iso_raise(ISO_ERROR_SYSTEM, "one thread cannot hold more than %d rows of a join", INT32_MAX);
    times.words = (uint32_t)(iso_row_words(key) + iso_row_words(row));
    times.key = iso_pool_alloc(&store->pool, times.words * sizeof(Row));
    iso_row_copy(iso_row_copy(times.key, key), row);
    store->highest = store->rows.count ? MAX(store->highest, times.high) : times.high;
    ISO_APPEND(store->rows, times);
    return (uint32_t)store->rows.count - 1;
}

void iso_store_chain(JoinStore *store)
{
    if (!store->buckets || store->rows.count > store->mask) {
        for (store->mask = 15; store->mask < 2 * store->rows.count;)
            store->mask = 2 * store->mask + 1;
        iso_free(store->buckets);
        store->buckets = iso_alloc(((size_t)store->mask + 1) * sizeof *store->buckets);
        store->chained = 0;
    }
    if (store->chained == 0)
        memset(store->buckets, 0xff, ((size_t)store->mask + 1) * sizeof *store->buckets);
    for (uint32_t at = store->chained; at < store->rows.count; at++) {
        StoredRow *stored = &store->rows.items[at];
        if (!stored->key)
            continue;
        stored->next = store->buckets[stored->hash & store->mask];
        store->buckets[stored->hash & store->mask] = at;
    }
    store->chained = (uint32_t)store->rows.count;
}

bool iso_store_take(JoinStore *store, StoredRow *times, const Row *key, const Row *row)
{
    iso_store_chain(store);
    for (uint32_t *link = &store->buckets[times->hash & store->mask]; *link != NO_STORED_ROW;) {
        StoredRow *stored = &store->rows.items[*link];
        if (stored->hash == times->hash && iso_row_equal(stored->key, key) &&
            iso_row_equal(iso_stored_row(stored), row)) {
            *link = stored->next;
            iso_pool_free(&store->pool, stored->key, stored->words * sizeof(Row));
            stored->key = NULL;
            store->removed++;
            *times = *stored;
            return true;
        }
        link = &stored->next;
    }
    return false;
}

static void release(JoinStore *store)
{
    iso_pool_release(&store->pool);
    iso_free(store->rows.items);
    iso_free(store->buckets);
    *store = (JoinStore){0};
}

bool iso_store_sweep(JoinStore *store, int64_t floor)
{
    size_t count = store->rows.count, kept = 0;
    if (count > 0 && store->highest < floor) {
        release(store);
        return true;
    }
    bool grown =
        floor > INT64_MIN && count >= store->kept_by_sweep + store->kept_by_sweep / 2 + SMALLEST_SWEEP;
    if (!grown && store->removed < count / 2 + SMALLEST_SWEEP)
        return false;
    for (const StoredRow *stored = store->rows.items; stored < store->rows.items + count; stored++) {
        if (stored->key && stored->high >= floor)
            store->rows.items[kept++] = *stored;
        else
            iso_pool_free(&store->pool, stored->key, stored->words * sizeof(Row));
    }
    store->rows.count = store->kept_by_sweep = kept;
    store->removed = store->chained = 0;
    return true;
}
