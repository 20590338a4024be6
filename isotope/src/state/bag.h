/* An ordered multiset of runs of words, compared word by word. Zero is an empty bag. */
#pragma once

#include <bsd/sys/tree.h>

#include "base/pool.h"
#include "value/type.h"

typedef struct BagItem BagItem;
struct BagItem {
    RB_ENTRY(BagItem) links;
    const uint64_t *words;
    size_t length;
    int64_t count;
    union { /* for the bag's owner */
        int64_t shown;
        void *data;
    };
};

typedef RB_HEAD(BagTree, BagItem) Bag;

BagItem *iso_bag_find(Bag *bag, const uint64_t *words, size_t length);

/* The first item that does not sort before these words, or NULL. */
BagItem *iso_bag_from(Bag *bag, const uint64_t *words, size_t length);

/* The first item that starts with these words, or NULL. */
BagItem *iso_bag_seek(Bag *bag, const uint64_t *words, size_t length);

/* Adds an item with a count of zero if there is none. */
BagItem *iso_bag_get(Bag *bag, Pool *pool, const uint64_t *words, size_t length);

BagItem *iso_bag_first(Bag *bag);
BagItem *iso_bag_next(BagItem *item);
BagItem *iso_bag_previous(BagItem *item);
void iso_bag_remove(Bag *bag, Pool *pool, BagItem *item);
void iso_bag_clear(Bag *bag, Pool *pool);

static inline int iso_words_compare(const uint64_t *a, const uint64_t *b, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static inline bool iso_item_starts_with(const BagItem *item, const uint64_t *words, size_t length)
{
    return item && item->length >= length && iso_words_compare(item->words, words, length) == 0;
}

/* The most words that iso_order_write takes for this value. */
static inline size_t iso_order_words(Type type, Value value)
{
    if (iso_type_is_nested(type))
        return 2 + value.cell.text.length / 2;
    return iso_type_has_text(type) ? 2 + value.cell.text.length / 7 : 3;
}

/* Writes words that sort as the value does, with null lowest. No value's words begin another's, so values can
 * follow one another. Returns the end. */
uint64_t *iso_order_write(uint64_t *out, Type type, Value value, bool descending);

/* One word that never contradicts that order, though it may tie values that differ. */
int64_t iso_order_score(Type type, Value value);
