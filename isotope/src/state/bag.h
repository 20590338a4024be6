/* An ordered multiset of runs of words, compared word by word. Zero is an empty bag. */
#pragma once

#include <bsd/sys/tree.h>

#include "base/pool.h"
#include "state/record.h"
#include "state/roll.h"

typedef struct BagItem BagItem;
struct BagItem {
    RB_ENTRY(BagItem) links;
    Mark mark;
    uint32_t length;
    uint32_t stamp; /* for the bag's owner */
    int64_t count;
    union { /* for the bag's owner */
        int64_t shown;
        void *data;
    };
    uint64_t words[];
};

typedef struct BagTree {
    BagItem *rbh_root;
    struct BagRoll *apart; /* once its items are saved apart */
} Bag;

BagItem *iso_bag_find(Bag *bag, const uint64_t *words, size_t length);

/* The first item that does not sort before these words, or NULL. */
BagItem *iso_bag_from(Bag *bag, const uint64_t *words, size_t length);

/* The first item that starts with these words, or NULL. */
BagItem *iso_bag_seek(Bag *bag, const uint64_t *words, size_t length);

/* For an item that is to change. Adds one with a count of zero if there is none. */
BagItem *iso_bag_get(Bag *bag, Pool *pool, const uint64_t *words, size_t length);

BagItem *iso_bag_first(Bag *bag);
BagItem *iso_bag_next(BagItem *item);
BagItem *iso_bag_previous(BagItem *item);
void iso_bag_remove(Bag *bag, Pool *pool, BagItem *item);
void iso_bag_clear(Bag *bag, Pool *pool);

/* For an item that changes, unless it has just been got. */
void iso_bag_touch(Bag *bag, BagItem *item);

typedef void ItemSaver(const void *context, const BagItem *item, Buffer *out);

/* A large bag's items are saved by the first of these, and a small one's by the second, within a record. */
void iso_bag_save_apart(Bag *bag, ItemWriter *items, ItemSaver *save, const void *context);
void iso_bag_save_within(Bag *bag, Buffer *out, ItemSaver *save, const void *context);

/* For an item that is exactly the one that has just been read. */
void iso_bag_adopt(Bag *bag, BagItem *item, Record *record);

static inline int iso_words_compare(const uint64_t *a, const uint64_t *b, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* Its head and its first words. It may be NULL. */
static inline void iso_item_prefetch(const BagItem *item)
{
    iso_prefetch(item);
    iso_prefetch((const void *)((uintptr_t)item + sizeof *item + 2 * sizeof(uint64_t)));
}

static inline bool iso_item_starts_with(const BagItem *item, const uint64_t *words, size_t length)
{
    return item && item->length >= length && iso_words_compare(item->words, words, length) == 0;
}
