/* An ordered multiset on a red-black tree. */
#include "state/bag.h"

#include <sys/param.h>

/* A bag with a path this long is saved apart. It usually has a few dozen items. */
#define LARGE_DEPTH 5

typedef struct BagRoll {
    Roll roll;
    BagItem *unlisted; /* from here on, items that were there before the roll may not be on it yet */
} BagRoll;

static int compare_words(const uint64_t *words, size_t length, const BagItem *item)
{
    int order = iso_words_compare(words, item->words, MIN(length, item->length));

    return order ? order : (length > item->length) - (length < item->length);
}

static int compare_items(const BagItem *a, const BagItem *b)
{
    return compare_words(a->words, a->length, b);
}

RB_GENERATE_INTERNAL(BagTree, BagItem, links, compare_items, __attribute__((unused)) static) // NOLINT

BagItem *iso_bag_from(Bag *bag, const uint64_t *words, size_t length)
{
    BagItem *found = NULL;

    for (BagItem *item = RB_ROOT(bag); item;) {
        int order = compare_words(words, length, item);

        if (order == 0)
            return item;
        found = order < 0 ? item : found;
        item = order < 0 ? RB_LEFT(item, links) : RB_RIGHT(item, links);
    }
    return found;
}

BagItem *iso_bag_seek(Bag *bag, const uint64_t *words, size_t length)
{
    BagItem *item = iso_bag_from(bag, words, length);

    return iso_item_starts_with(item, words, length) ? item : NULL;
}

BagItem *iso_bag_find(Bag *bag, const uint64_t *words, size_t length)
{
    BagItem *item = iso_bag_seek(bag, words, length);

    return item && item->length == length ? item : NULL;
}

static size_t item_size(size_t length)
{
    return sizeof(BagItem) + length * sizeof(uint64_t);
}

void iso_bag_touch(Bag *bag, BagItem *item)
{
    if (item->mark.place)
        iso_roll_touch(&bag->apart->roll, &item->mark);
}

BagItem *iso_bag_get(Bag *bag, Pool *pool, const uint64_t *words, size_t length)
{
    BagItem *item = iso_pool_alloc(pool, item_size(length));

    *item = (BagItem){.length = (uint32_t)length};
    memcpy(item->words, words, length * sizeof *words);

    BagItem *existing = RB_INSERT(BagTree, bag, item);
    if (existing) {
        iso_pool_free(pool, item, item_size(length));
        iso_bag_touch(bag, existing);
        return existing;
    }
    if (bag->apart)
        iso_roll_add(&bag->apart->roll, &item->mark);
    return item;
}

BagItem *iso_bag_first(Bag *bag)
{
    return RB_MIN(BagTree, bag);
}

BagItem *iso_bag_next(BagItem *item)
{
    return RB_NEXT(BagTree, NULL, item);
}

BagItem *iso_bag_previous(BagItem *item)
{
    return RB_PREV(BagTree, NULL, item);
}

void iso_bag_remove(Bag *bag, Pool *pool, BagItem *item)
{
    BagRoll *apart = bag->apart;

    if (apart && apart->unlisted == item)
        apart->unlisted = iso_bag_next(item);
    if (apart && item->mark.place)
        iso_roll_remove(&apart->roll, &item->mark);
    RB_REMOVE(BagTree, bag, item);
    iso_pool_free(pool, item, item_size(item->length));
    if (apart && RB_EMPTY(bag)) {
        iso_free(apart->roll.marks.items);
        iso_free(apart);
        bag->apart = NULL;
    }
}

void iso_bag_clear(Bag *bag, Pool *pool)
{
    while (!RB_EMPTY(bag))
        iso_bag_remove(bag, pool, RB_ROOT(bag));
}

static bool is_large(const Bag *bag)
{
    int depth = 0;

    for (const BagItem *item = RB_ROOT(bag); item; item = RB_LEFT(item, links))
        depth++;
    return depth >= LARGE_DEPTH;
}

static void start_roll(Bag *bag)
{
    bag->apart = ISO_NEW(BagRoll);
    bag->apart->unlisted = iso_bag_first(bag);
}

static void list_next(BagRoll *apart)
{
    if (!apart->unlisted->mark.place)
        iso_roll_add(&apart->roll, &apart->unlisted->mark);
    apart->unlisted = iso_bag_next(apart->unlisted);
}

void iso_bag_save_apart(Bag *bag, ItemWriter *items, ItemSaver *save, const void *context)
{
    if (!bag->apart && is_large(bag))
        start_roll(bag);
    for (BagRoll *apart = bag->apart; apart;) {
        Mark *mark = iso_roll_next_unsaved(&apart->roll, items->snapshot);

        if (mark) {
            save(context, (BagItem *)((char *)mark - offsetof(BagItem, mark)), iso_item_begin(items));
            iso_roll_set_saved(&apart->roll, mark, iso_item_end(items));
        } else if (apart->unlisted && iso_snapshot_goes_on(items->snapshot)) {
            list_next(apart);
        } else {
            break;
        }
    }
    iso_items_finish(items);
}

void iso_bag_save_within(Bag *bag, Buffer *out, ItemSaver *save, const void *context)
{
    for (BagItem *item = bag->apart ? NULL : iso_bag_first(bag); item; item = iso_bag_next(item))
        save(context, item, out);
}

void iso_bag_adopt(Bag *bag, BagItem *item, Record *record)
{
    if (!record->item_serial)
        return;
    if (!bag->apart)
        start_roll(bag);
    while (bag->apart->unlisted)
        list_next(bag->apart);
    iso_roll_set_saved(&bag->apart->roll, &item->mark, iso_serial_take(&record->item_serial));
}
