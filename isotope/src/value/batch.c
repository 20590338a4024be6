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

static void gather_cells(Vector to, Vector from, Type type, const RowIndex *rows, int count)
{
    if (iso_type_is_wide(type)) {
        for (int i = 0; i < count; i++)
            ((Cell *)to.cells)[i] = ((const Cell *)from.cells)[rows[i]];
        return;
    }
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        memcpy(to.integers + i, from.integers + rows[i], sizeof(int64_t));
}

static void gather_nulls(uint8_t *to, const uint8_t *from, const RowIndex *rows, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[rows[i]];
}

void iso_vector_gather(Vector to, Vector from, Type type, const RowIndex *rows, int count)
{
    gather_cells(to, from, type, rows, count);
    gather_nulls(to.nulls, from.nulls, rows, count);
}

static void copy_texts(Text *texts, int count, Arena *arena)
{
    size_t total = 0;

    for (int i = 0; i < count; i++)
        total += texts[i].length;

    char *next = iso_arena_alloc(arena, total);
    for (int i = 0; i < count; i++) {
        texts[i].bytes = texts[i].length ? memcpy(next, texts[i].bytes, texts[i].length) : NULL;
        next += texts[i].length;
    }
}

Vector iso_vector_keep(Vector from, Type type, const RowIndex *order, int count, Arena *arena)
{
    static const uint8_t no_nulls[BATCH_ROWS];
    Vector kept = {{iso_arena_alloc(arena, count * iso_type_width(type))}, (uint8_t *)no_nulls};

    gather_cells(kept, from, type, order, count);
    if (iso_type_has_text(type))
        copy_texts(kept.texts, count, arena);
    if (memchr(from.nulls, true, count))
        gather_nulls(kept.nulls = iso_arena_alloc(arena, count), from.nulls, order, count);
    return kept;
}

const char *iso_lineage_name(const Lineage *lineage, int row)
{
    for (; lineage->outer; lineage = lineage->outer)
        row = lineage->rows[row];
    return lineage->name(lineage, row);
}
