/* What all operators share. */
#include "ops/operator.h"

#include "value/spell.h"

#define SHOWN_COLUMNS 8

static Task *new_task(const OperatorType *type, const Operator *op, Context *context, void *shared)
{
    Task *task = iso_alloc_zero(type->task_size);
    *task = (Task){.type = type, .op = op, .context = context, .shared = shared};
    task->buffers = ISO_NEW_ARRAY(Vector, op->columns.count);
    task->view = ISO_NEW_ARRAY(Vector, op->columns.count);
    for (size_t c = 0; c < op->columns.count; c++)
        if (op->needed[c] || iso_operator_has_state(op))
            task->buffers[c] = iso_vector_new(op->columns.items[c].type);
    if (type->open)
        type->open(task);
    return task;
}

Task *iso_task_new(const Operator *op, Context *context, void *shared)
{
    return new_task(op->type, op, context, shared);
}

Task *iso_task_new_inner(const Task *outer)
{
    return new_task(outer->op->inner, outer->op, outer->context, outer->shared);
}

void iso_task_emit(Task *task, const Vector *columns, int count, const Lineage *lineage)
{
    Batch batch = {.count = count, .columns = columns, .lineage = lineage};
    for (size_t i = 0; count > 0 && i < task->outlets.count; i++) {
        Outlet outlet = task->outlets.items[i];
        const char *outer = iso_error_place(outlet.task->op->place);
        Interrupted emitter = iso_task_enter(outlet.task);

        outlet.task->type->push(outlet.task, outlet.port, &batch);
        iso_task_leave(outlet.task, emitter);
        iso_error_place(outer);
    }
}

void iso_task_emit_rows(Task *task, const Batch *from, const RowIndex *rows, int count)
{
    const Vector *columns = from->columns;
    const Operator *op = task->op;
    for (size_t c = 0; c < op->columns.count; c++)
        if (op->needed[c] && columns[c].cells != task->buffers[c].cells)
            iso_vector_gather(task->buffers[c], columns[c], op->columns.items[c].type, rows, count);
    iso_task_emit(task, task->buffers, count, &(Lineage){.outer = from->lineage, .rows = rows});
}

static const char *name_by_values(const Lineage *base, int row)
{
    const ValueLineage *lineage = (const ValueLineage *)base;
    Buffer out = {0};
    iso_buffer_printf(&out, "a row from %s", lineage->op->place);
    for (size_t c = 0, shown = 0; c < lineage->op->columns.count && shown < SHOWN_COLUMNS; c++) {
        Column column = lineage->op->columns.items[c];
        if (column.name && lineage->filled[c])
            iso_buffer_printf(
                &out, "%s %s%s%s = %s", shown++ ? "," : " with", column.side ? column.side : "",
                column.side ? "." : "", column.name,
                iso_value_quote(column.type, iso_vector_get(lineage->columns[c], column.type, row)));
    }
    return out.bytes;
}

ValueLineage iso_lineage_of_values(const Operator *op, const bool *filled, const Vector *columns)
{
    return (ValueLineage){{.name = name_by_values}, op, filled, columns};
}

void iso_task_emit_own(Task *task, int count)
{
    ValueLineage lineage = iso_lineage_of_values(task->op, task->op->needed, task->buffers);
    iso_task_emit(task, task->buffers, count, &lineage.base);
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

const char *iso_kept_name(const Columns *columns, int column)
{
    for (size_t c = 0; c < columns->count; c++)
        if (columns->items[c].name && columns->items[c].meaning == columns->items[column].meaning)
            return iso_format("the column \"%s\"", columns->items[c].name);
    return "a computed value";
}

KeptValues iso_kept_columns(const Operator *op, int port, const Layout *layout)
{
    KeptValues kept = {0};

    for (size_t f = 0; f < layout->count; f++) {
        const Columns *columns = &op->inputs.items[port].from->columns;
        Column column = columns->items[layout->items[f].column];

        ISO_APPEND(kept, (KeptValue){iso_digest_type(column.meaning, column.type), iso_type_form(column.type),
                                     iso_kept_name(columns, layout->items[f].column)});
    }
    return kept;
}
