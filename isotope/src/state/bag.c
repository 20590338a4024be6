/* An ordered multiset on a red-black tree, and the encoding that makes values sort as words. */
#include "state/bag.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "value/nested.h"

#define SIGN_BIT (UINT64_C(1) << 63)
#define TEXT_PER_WORD 7

static int compare_items(const BagItem *a, const BagItem *b)
{
    int order = iso_words_compare(a->words, b->words, MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

RB_GENERATE_INTERNAL(BagTree, BagItem, links, compare_items, __attribute__((unused)) static) // NOLINT

BagItem *iso_bag_find(Bag *bag, const uint64_t *words, size_t length)
{
    return RB_FIND(BagTree, bag, (&(BagItem){.words = words, .length = length}));
}

BagItem *iso_bag_from(Bag *bag, const uint64_t *words, size_t length)
{
    return RB_NFIND(BagTree, bag, (&(BagItem){.words = words, .length = length}));
}

BagItem *iso_bag_seek(Bag *bag, const uint64_t *words, size_t length)
{
    BagItem *item = iso_bag_from(bag, words, length);

    return iso_item_starts_with(item, words, length) ? item : NULL;
}

static size_t item_size(size_t length)
{
    return sizeof(BagItem) + length * sizeof(uint64_t);
}

BagItem *iso_bag_get(Bag *bag, Pool *pool, const uint64_t *words, size_t length)
{
    BagItem *item = iso_pool_alloc(pool, item_size(length));
    *item = (BagItem){.words = memcpy(item + 1, words, length * sizeof *words), .length = length};
    BagItem *existing = RB_INSERT(BagTree, bag, item);
    if (existing)
        iso_pool_free(pool, item, item_size(length));
    return existing ? existing : item;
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
    RB_REMOVE(BagTree, bag, item);
    iso_pool_free(pool, item, item_size(item->length));
}

void iso_bag_clear(Bag *bag, Pool *pool)
{
    while (!RB_EMPTY(bag))
        iso_bag_remove(bag, pool, RB_ROOT(bag));
}

/* Seven bytes a word; the last byte says how many are real, or that more follow. */
static uint64_t *write_text(uint64_t *out, Text text)
{
    for (size_t at = 0;; at += TEXT_PER_WORD) {
        size_t left = text.length - at;
        uint64_t word = 0;
        if (left)
            memcpy(&word, text.bytes + at, MIN(left, TEXT_PER_WORD));
        *out++ = __builtin_bswap64(word) | MIN(left, TEXT_PER_WORD + 1);
        if (left <= TEXT_PER_WORD)
            return out;
    }
}

/* A word before each item says that one follows. */
static uint64_t *write_nested(uint64_t *out, Type type, Text packed)
{
    for (NestedReader items = iso_nested_open(type, packed); items.position < items.count;) {
        Type item = iso_nested_type(&items);
        *out = 1;
        out = iso_order_write(out + 1, item, iso_nested_next(&items), false);
    }
    *out = 0;
    return out + 1;
}

uint64_t *iso_order_write(uint64_t *out, Type type, Value value, bool descending)
{
    uint64_t *start = out, bits = (uint64_t)value.cell.integer;
    *out++ = !value.null;
    if (iso_type_is_nested(type)) {
        out = write_nested(out, type, value.cell.text);
    } else if (iso_type_has_text(type)) {
        out = write_text(out, value.cell.text);
    } else if (iso_type_form(type) == CELL_DECIMAL) {
        *out++ = (uint64_t)(value.cell.decimal >> 64) ^ SIGN_BIT;
        *out++ = bits;
    } else if (iso_type_is_real(type)) {
        *out++ = isnan(value.cell.real) ? UINT64_MAX : value.cell.real < 0 ? ~bits : bits | SIGN_BIT;
    } else {
        *out++ = bits ^ SIGN_BIT;
    }
    for (; descending && start < out; start++)
        *start = ~*start;
    return out;
}

int64_t iso_order_score(Type type, Value value)
{
    if (value.null)
        return INT64_MIN;
    if (iso_type_is_nested(type))
        return 0;
    if (iso_type_form(type) == CELL_DECIMAL)
        return (int64_t)MAX(MIN(value.cell.decimal, INT64_MAX), INT64_MIN);
    if (iso_type_has_text(type))
        value.cell.text.length = MIN(value.cell.text.length, TEXT_PER_WORD);
    uint64_t words[3];
    iso_order_write(words, type, value, false);
    return (int64_t)(words[1] ^ SIGN_BIT);
}
