/* ROW, ARRAY and MAP values. Each is a run of bytes in the form of a packed row (state/row.h), so that it
 * moves, hashes and rests in state as a STRING does, and equal values have equal bytes.
 *
 * Its first 32 bits count the items, and a null bit per item follows, padded to a word. Then comes a word per
 * item; two for a wide number; for text its length and its bytes, padded with zeros. A MAP's items are its
 * keys and values in turn. The bytes need not be aligned. */
#pragma once

#include "base/word.h"
#include "value/type.h"

/* `count` is a ROW's number of fields, an ARRAY's length, or twice a MAP's. */
Text iso_nested_pack(Type type, const Value *items, size_t count, Arena *arena);

typedef struct {
    const TypeChildren *children;
    const char *start, *at;
    size_t count, position;
} NestedReader;

static inline size_t iso_nested_header_bytes(size_t count)
{
    return (32 + count + 63) / 64 * 8;
}

/* A null's cell reads as empty. */
static inline NestedReader iso_nested_open(Type type, Text packed)
{
    size_t count = packed.length ? (uint32_t)iso_word_load(packed.bytes) : 0;

    return (NestedReader){type.children, packed.bytes,
                          count ? packed.bytes + iso_nested_header_bytes(count) : NULL, count, 0};
}

/* The type of the item that comes next. */
static inline Type iso_nested_type(const NestedReader *reader)
{
    return reader->children->items[reader->position % (size_t)reader->children->count].type;
}

/* While `position` is below `count`. Text points into the value. */
Value iso_nested_next(NestedReader *reader);

/* Null past the end. */
Value iso_nested_item(Type type, Text packed, size_t position);

/* As = sees them: null items are equal, and a MAP's entries are in no order. */
bool iso_nested_equal(Type type, Text a, Text b);
