/* Collects the rows that an operator with state emits one at a time, and sends them on in batches. */
#pragma once

#include "ops/operator.h"

typedef struct {
    Task *task;
    const Layout *layout; /* where the fields of the packed rows go */
    Arena arena;
    int count;
    const Row *rows[BATCH_ROWS];
} Output;

void iso_output_flush(Output *output);

/* Starts a row from `row`, which must last until the next flush. */
static inline void iso_output_lend(Output *output, const Row *row, bool retraction)
{
    if (output->count == BATCH_ROWS)
        iso_output_flush(output);
    iso_vector_set(output->task->buffers[COLUMN_RETRACT], TYPE_OF(BOOLEAN), output->count,
                   (Value){.cell.integer = retraction});
    output->rows[output->count++] = row;
}

/* The same from a copy. */
static inline void iso_output_add(Output *output, const Row *row, bool retraction)
{
    iso_output_lend(output, row, retraction);

    Row *copy = iso_arena_alloc(&output->arena, iso_row_bytes(row));
    iso_row_copy(copy, row);
    output->rows[output->count - 1] = copy;
}

/* These set another column of the latest row. */
static inline void iso_output_copy(Output *output, int column, const Value *value)
{
    Type type = output->task->op->columns.items[column].type;
    Vector vector = output->task->buffers[column];
    int row = output->count - 1;

    vector.nulls[row] = value->null;
    iso_cell_copy(iso_vector_slice(vector, type, row).cells, &value->cell, iso_type_is_wide(type));
    if (iso_type_has_text(type))
        vector.texts[row] = iso_text_copy(&output->arena, vector.texts[row]);
}

static inline void iso_output_set(Output *output, int column, Value value)
{
    iso_output_copy(output, column, &value);
}
