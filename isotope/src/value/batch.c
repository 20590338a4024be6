/* Making and copying vectors. */
#include "value/batch.h"

#include <string.h>

Vector iso_vector_new(Type type)
{
    size_t cells = BATCH_ROWS * iso_type_width(type);
    uint8_t *memory = iso_alloc(cells + BATCH_ROWS);
    return (Vector){{memory}, memory + cells};
}

Vector iso_vector_in(Arena *arena, Type type, int rows)
{
    size_t cells = rows * iso_type_width(type);
    uint8_t *memory = iso_arena_alloc(arena, cells + rows);
    return (Vector){{memory}, memory + cells};
}

void iso_vector_fill(Vector vector, Type type, Value value, int count)
{
    for (int row = 0; row < count; row++)
        iso_vector_set(vector, type, row, value);
}

void iso_vector_gather(Vector to, Vector from, Type type, const RowIndex *rows, int count)
{
    if (iso_type_is_wide(type)) {
        for (int i = 0; i < count; i++) {
            ((Cell *)to.cells)[i] = ((const Cell *)from.cells)[rows[i]];
            to.nulls[i] = from.nulls[rows[i]];
        }
        return;
    }
    for (int i = 0; i < count; i++) {
        memcpy(to.integers + i, from.integers + rows[i], sizeof(int64_t));
        to.nulls[i] = from.nulls[rows[i]];
    }
}

static void keep_texts(Text *to, const Text *from, const RowIndex *order, int count, Arena *arena)
{
    size_t total = 0;
    for (int row = 0; row < count; row++)
        total += from[row].length;
    char *next = iso_arena_alloc(arena, total);
    for (int i = 0; i < count; i++) {
        Text text = from[order[i]];
        to[i] = (Text){text.length ? next : NULL, text.length};
        if (text.length)
            next = mempcpy(next, text.bytes, text.length);
    }
}

Vector iso_vector_keep(Vector from, Type type, const RowIndex *order, int count, Arena *arena)
{
    static const uint8_t no_nulls[BATCH_ROWS];
    Vector kept = {{iso_arena_alloc(arena, count * iso_type_width(type))}, (uint8_t *)no_nulls};
    if (type.kind == TYPE_STRING) {
        keep_texts(kept.texts, from.texts, order, count, arena);
    } else if (iso_type_is_wide(type)) {
        for (int i = 0; i < count; i++)
            ((Cell *)kept.cells)[i] = ((const Cell *)from.cells)[order[i]];
    } else {
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            memcpy(kept.integers + i, from.integers + order[i], sizeof(int64_t));
    }
    if (memchr(from.nulls, true, count)) {
        kept.nulls = iso_arena_alloc(arena, count);
        for (int i = 0; i < count; i++)
            kept.nulls[i] = from.nulls[order[i]];
    }
    return kept;
}

const char *iso_lineage_name(const Lineage *lineage, int row)
{
    for (; lineage->outer; lineage = lineage->outer)
        row = lineage->rows[row];
    return lineage->name(lineage, row);
}
