/* Merges a MAP's equal keys, and orders its entries by their Java hash codes. */
#include "value/map.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "value/nested.h"

#define FIRST_BUCKETS 16
#define MURMUR_SEED 42

typedef struct {
    uint32_t hash;
    const Value *key, *value;
} Entry;

static uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static uint32_t murmur_step(uint32_t hash, uint32_t word)
{
    return rotate(hash ^ rotate(word * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64;
}

/* MurmurHash3, but Flink takes each of the last bytes for a signed word of its own. */
static uint32_t hash_text(Text text)
{
    uint32_t hash = MURMUR_SEED, word;
    size_t at = 0;

    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        hash = murmur_step(hash, word);
    }
    for (; at < text.length; at++)
        hash = murmur_step(hash, (uint32_t)(int8_t)text.bytes[at]);
    hash ^= (uint32_t)text.length;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

/* Keys of other types share a bucket, and so keep their order. */
static uint32_t hash_key(Type type, Value key)
{
    uint64_t bits = (uint64_t)key.cell.integer;
    uint32_t code = key.null                    ? 0
                    : type.kind == TYPE_STRING  ? hash_text(key.cell.text)
                    : type.kind == TYPE_BIGINT  ? (uint32_t)(bits ^ bits >> 32)
                    : iso_type_is_integer(type) ? (uint32_t)bits
                                                : 0;
    return code ^ code >> 16;
}

static int compare_keys(const Entry *a, const Entry *b, Type type)
{
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->key->null || b->key->null)
        return b->key->null - a->key->null;
    return iso_cell_compare(type, a->key->cell, b->key->cell);
}

static int by_key(const void *first, const void *second, void *type)
{
    const Entry *a = first, *b = second;
    int order = compare_keys(a, b, *(const Type *)type);

    return order ? order : (a->key > b->key) - (a->key < b->key);
}

static int by_bucket(const void *first, const void *second)
{
    const Entry *a = first, *b = second;

    return a->hash != b->hash ? (a->hash < b->hash ? -1 : 1) : (a->key > b->key) - (a->key < b->key);
}

uint32_t iso_java_string_hash(Text text)
{
    uint32_t hash = 0;

    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t code;

        at += utf8proc_iterate((const uint8_t *)text.bytes + at, (utf8proc_ssize_t)(text.length - at), &code);
        hash = code > 0xffff ? 31 * (31 * hash + 0xd7c0 + (code >> 10)) + 0xdc00 + (code & 0x3ff)
                             : 31 * hash + code;
    }
    return hash;
}

static uint32_t hash_java_string(Type type, Value key)
{
    (void)type;
    uint32_t code = iso_java_string_hash(key.cell.text);

    return code ^ code >> 16;
}

/* The buckets double until they have room for the keys, or for the `expected` number of them. */
static Text pack(Type type, const Value *items, size_t count, uint32_t (*hash)(Type, Value), size_t expected,
                 Arena *arena)
{
    Type key = iso_type_child(type, 0);
    Entry *entries = iso_arena_alloc(arena, count / 2 * sizeof *entries);
    size_t kept = 0, buckets = expected ? 2 : FIRST_BUCKETS;

    for (size_t i = 0; i < count / 2; i++)
        entries[i] = (Entry){hash(key, items[2 * i]), &items[2 * i], &items[2 * i + 1]};
    qsort_r(entries, count / 2, sizeof *entries, by_key, &key);
    for (size_t i = 0; i < count / 2; i++) {
        if (kept && compare_keys(&entries[kept - 1], &entries[i], key) == 0)
            entries[kept - 1].value = entries[i].value;
        else
            entries[kept++] = entries[i];
    }

    while (4 * (expected ? expected : kept) > 3 * buckets)
        buckets *= 2;
    for (size_t i = 0; i < kept; i++)
        entries[i].hash &= buckets - 1;
    qsort(entries, kept, sizeof *entries, by_bucket);

    Value *ordered = iso_arena_alloc(arena, 2 * kept * sizeof *ordered);
    for (size_t i = 0; i < kept; i++) {
        ordered[2 * i] = *entries[i].key;
        ordered[2 * i + 1] = *entries[i].value;
    }
    return iso_nested_pack(type, ordered, 2 * kept, arena);
}

Text iso_map_pack(Type type, const Value *items, size_t count, Arena *arena)
{
    return pack(type, items, count, hash_key, 0, arena);
}

Text iso_map_pack_java_strings(Type type, const Value *items, size_t count, Arena *arena)
{
    return pack(type, items, count, hash_java_string, count / 2, arena);
}
