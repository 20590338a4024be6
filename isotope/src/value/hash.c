/* Hashes rows a column at a time. */
#include "value/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/word.h"

static void hash_texts(Vector vector, int count, uint64_t seed, uint64_t *hashes)
{
    for (int row = 0; row < count; row++)
        hashes[row] =
            iso_word_mix(hashes[row] + vector.nulls[row],
                         XXH3_64bits_withSeed(vector.texts[row].bytes, vector.texts[row].length, seed));
}

__attribute__((flatten)) void iso_vector_hash(Vector vector, Type type, int count, uint64_t seed,
                                              uint64_t *hashes)
{
    if (iso_type_has_text(type)) {
        /* XXH3 is shorter with a seed that is known to be 0. */
        if (seed)
            hash_texts(vector, count, seed, hashes);
        else
            hash_texts(vector, count, 0, hashes);
        return;
    }
    size_t words = iso_type_width(type) / sizeof(uint64_t);
    for (size_t word = 0; word < words; word++)
        for (int row = 0; row < count; row++)
            hashes[row] = iso_word_mix(hashes[row] + vector.nulls[row],
                                       iso_word_load(vector.integers + row * words + word));
}
