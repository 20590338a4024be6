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

void iso_vector_keep_texts(Vector vector, int count, Arena *arena)
{
    for (int row = 0; row < count; row++)
        vector.texts[row] = iso_text_copy(arena, vector.texts[row]);
}
