/* Packed rows: how keys and stored rows are laid out.
 *
 * A row is whole words. Its first 32 bits count them, and a null bit per field follows, padded to a word.
 * Then comes a word per field; two for a DECIMAL; for a STRING its length and its bytes, padded with zeros.
 * Equal values give equal words, so rows are compared and hashed without their types. Checkpoints hold this
 * layout. */
#pragma once

#include "base/prefetch.h"
#include "base/word.h"
#include "value/batch.h"

typedef struct {
    int column;
    Type type;
} Field;

/* Which columns of a batch a row holds. */
typedef ISO_LIST(Field) Layout;

static inline size_t iso_row_words(const Row *row)
{
    return (uint32_t)row[0];
}

static inline size_t iso_row_bytes(const Row *row)
{
    return iso_row_words(row) * sizeof *row;
}

static inline bool iso_row_is_null(const Row *row, size_t field)
{
    return row[(32 + field) / 64] >> (32 + field) % 64 & 1;
}

/* Among the first so many fields. */
static inline bool iso_row_has_null(const Row *row, size_t fields)
{
    if (fields <= 32)
        return row[0] >> 32 & ((UINT64_C(1) << fields) - 1);
    for (size_t field = 0; field < fields; field++)
        if (iso_row_is_null(row, field))
            return true;
    return false;
}

static inline bool iso_row_equal(const Row *a, const Row *b)
{
    if (a[0] != b[0])
        return false;
    for (size_t i = 1, words = iso_row_words(a); i < words; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* Rows are short, and a loop beats a call. Returns the end of the copy. */
static inline Row *iso_row_copy(Row *to, const Row *from)
{
    size_t words = iso_row_words(from);
    if (words > 3)
        return mempcpy(to, from, words * sizeof *to);
    to[0] = from[0];
    to[words / 2] = from[words / 2];
    to[words - 1] = from[words - 1];
    return to + words;
}

/* Its length is not known yet, so this takes what most rows have. */
static inline void iso_row_prefetch(const Row *row)
{
    iso_prefetch_bytes(row, 4 * CACHE_LINE);
}

static inline uint64_t iso_row_hash(const Row *row, uint64_t seed)
{
    uint64_t hash = seed;
    for (size_t i = 0, words = iso_row_words(row); i < words; i++)
        hash = iso_word_mix(hash, row[i]);
    return iso_word_mix(hash, seed);
}

void iso_rows_pack(const Layout *layout, const Batch *batch, Arena *arena, const Row **rows);

/* The same, where the rows follow one another in memory in this order. */
void iso_rows_pack_in_order(const Layout *layout, const Batch *batch, const RowIndex *order, Arena *arena,
                            const Row **rows);

/* Steps over the fields before it. */
Value iso_row_field(const Layout *layout, const Row *row, size_t field);

/* A NULL row gives nulls. Strings point into the rows. */
void iso_rows_unpack(const Layout *layout, const Row *const *rows, int count, const Vector *columns);

/* A row of one field that is not null. */
const Row *iso_row_of_cell(Type type, Cell cell, Arena *arena);
Cell iso_row_cell(const Row *row, Type type);

/* Whether `words` words hold a row of this layout. */
bool iso_row_is_valid(const Layout *layout, const Row *row, size_t words);
