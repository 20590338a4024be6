/* What all operators share. */
#include "ops/operator.h"

Task *iso_task_new(const Operator *op, Context *context, void *shared)
{
    Task *task = iso_alloc_zero(op->type->task_size);
    *task = (Task){.type = op->type, .op = op, .context = context, .shared = shared};
    task->buffers = ISO_NEW_ARRAY(Vector, op->columns.count);
    task->view = ISO_NEW_ARRAY(Vector, op->columns.count);
    for (size_t c = 0; c < op->columns.count; c++)
        if (op->needed[c] || iso_operator_has_state(op))
            task->buffers[c] = iso_vector_new(op->columns.items[c].type);
    if (op->type->open)
        op->type->open(task);
    return task;
}

void iso_task_emit(Task *task, const Vector *columns, int count)
{
    Batch batch = {.count = count, .columns = columns};
    for (size_t i = 0; count > 0 && i < task->outlets.count; i++) {
        Outlet outlet = task->outlets.items[i];
        const char *outer = iso_error_place(outlet.task->op->place);
        outlet.task->type->push(outlet.task, outlet.port, &batch);
        iso_error_place(outer);
    }
}

void iso_task_emit_rows(Task *task, const Vector *columns, const RowIndex *rows, int count)
{
    const Operator *op = task->op;
    for (size_t c = 0; c < op->columns.count; c++)
        if (op->needed[c] && columns[c].cells != task->buffers[c].cells)
            iso_vector_gather(task->buffers[c], columns[c], op->columns.items[c].type, rows, count);
    iso_task_emit(task, task->buffers, count);
}

void iso_operator_pass_needs(Operator *op)
{
    memcpy(op->inputs.items[0].needs, op->needed, op->inputs.items[0].from->columns.count * sizeof(bool));
}

Layout iso_operator_layout(const Operator *op, const bool *marked)
{
    Layout layout = {0};
    for (int c = COLUMN_RETRACT + 1; c < (int)op->columns.count; c++)
        if (marked[c])
            ISO_APPEND(layout, (Field){c, op->columns.items[c].type});
    return layout;
}
