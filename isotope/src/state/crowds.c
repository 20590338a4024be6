/* Indexes of a join's crowded keys. An item ends in the complement of its row's position, so newer comes
 * first. */
#include "state/crowds.h"

#include <stdlib.h>
#include <sys/param.h>

#include "state/bag.h"
#include "state/join_store.h"

#define SPAN_CLASSES 64

typedef struct {
    Bag items;
    uint32_t newest; /* the position that it has caught up with */
} Index;

/* A probe must start as far back as the longest span reaches. So that a few long spans do not slow the search
 * among many short ones, those of each power of two are kept together. */
struct Crowd {
    Index by_time;    /* the class of its span, and its start */
    Index by_content; /* its hash */
    uint64_t classes; /* a bit for each that has occurred */
    uint64_t longest[SPAN_CLASSES];
};

Crowd *iso_crowd_of(Crowds *crowds, uint32_t hash, bool create)
{
    const Row key[] = {2, hash};

    crowds->keys.payload_size = sizeof(Crowd);
    return create ? iso_table_get(&crowds->keys, &crowds->pool, hash, key)
                  : iso_table_find(&crowds->keys, hash, key);
}

static uint64_t ordered(int64_t time)
{
    return (uint64_t)time ^ UINT64_C(1) << 63;
}

static void add_item(JoinStore *store, Crowd *crowd, Index *index, const StoredRow *stored, uint32_t position)
{
    uint64_t words[] = {0, 0, (uint32_t)~position};

    if (index == &crowd->by_content) {
        words[0] = iso_row_hash(iso_stored_row(stored), store->crowds.seed);
    } else {
        uint64_t span = ordered(MAX(stored->high, stored->low)) - ordered(stored->low);

        words[0] = 63 - __builtin_clzll(span | 1);
        words[1] = ordered(stored->low);
        crowd->classes |= UINT64_C(1) << words[0];
        crowd->longest[words[0]] = MAX(crowd->longest[words[0]], span);
    }
    iso_bag_get(&index->items, &store->crowds.pool, words, ISO_LENGTH(words));
    store->crowds.items++;
}

static void catch_up(JoinStore *store, Crowd *crowd, Index *index, uint32_t hash)
{
    uint32_t first = iso_store_chain(store, hash), at = first;

    for (const StoredRow *stored; at > index->newest && (stored = iso_store_at(store, at)); at = stored->next)
        if (iso_stored_is_live(stored, INT64_MIN))
            add_item(store, crowd, index, stored, at);
    index->newest = MAX(index->newest, first);
}

static uint32_t position_of(const BagItem *item)
{
    return ~(uint32_t)item->words[2];
}

static void remove_item(JoinStore *store, Index *index, BagItem *item)
{
    iso_bag_remove(&index->items, &store->crowds.pool, item);
    store->crowds.items--;
}

/* The item's row. If that has gone, so does the item. */
static StoredRow *resolve(JoinStore *store, Index *index, BagItem *item)
{
    StoredRow *stored = iso_store_at(store, position_of(item));

    if (stored && iso_stored_is_live(stored, INT64_MIN))
        return stored;
    remove_item(store, index, item);
    return NULL;
}

static int newest_first(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

    return (left < right) - (left > right);
}

void iso_crowd_find(JoinStore *store, Crowd *crowd, const StoredRow *head, const Row *key,
                    StorePositions *found)
{
    Index *index = &crowd->by_time;

    catch_up(store, crowd, index, head->hash);
    for (uint64_t classes = crowd->classes; classes; classes &= classes - 1) {
        uint64_t span_class = __builtin_ctzll(classes), low = ordered(head->low);
        const uint64_t from[] = {span_class, low - MIN(low, crowd->longest[span_class])};

        for (BagItem *item = iso_bag_from(&index->items, from, ISO_LENGTH(from)), *next;
             item && item->words[0] == span_class && item->words[1] <= ordered(head->high); item = next) {
            next = iso_bag_next(item);

            const StoredRow *stored = resolve(store, index, item);

            if (stored && stored->high >= head->low && iso_row_equal(iso_stored_key(stored), key))
                ISO_APPEND(*found, position_of(item));
        }
    }
    if (found->count > 1)
        qsort(found->items, found->count, sizeof *found->items, newest_first);
}

StoredRow *iso_crowd_take(JoinStore *store, Crowd *crowd, uint32_t hash, const Row *key, const Row *row)
{
    Index *index = &crowd->by_content;
    const uint64_t content = iso_row_hash(row, store->crowds.seed);

    catch_up(store, crowd, index, hash);
    for (BagItem *item = iso_bag_from(&index->items, &content, 1), *next; item && item->words[0] == content;
         item = next) {
        next = iso_bag_next(item);

        StoredRow *stored = resolve(store, index, item);

        if (stored && iso_row_equal(iso_stored_key(stored), key) &&
            iso_row_equal(iso_stored_row(stored), row)) {
            remove_item(store, index, item);
            return stored;
        }
    }
    return NULL;
}

void iso_crowds_forget(Crowds *crowds)
{
    iso_pool_release(&crowds->pool);
    *crowds = (Crowds){.seed = crowds->seed};
}
