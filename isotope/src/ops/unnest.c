/* Repeats each row for each element of a collection. */
#include "ops/unnest.h"

#include "ops/compute.h"
#include "plan/unnest.h"
#include "value/nested.h"

typedef struct {
    Task base;
    Program *program;
    int first, last; /* the columns of the element, and of its position */
    RowIndex rows[BATCH_ROWS];
    int count;
} UnnestTask;

static const UnnestNode *node_of(const Operator *op)
{
    return (const UnnestNode *)op->node;
}

static void unnest_require(Operator *op)
{
    iso_operator_pass_needs(op);
    iso_expr_mark_columns(node_of(op)->collection, op->inputs.items[0].needs);
}

static void unnest_open(Task *base)
{
    UnnestTask *task = (UnnestTask *)base;

    task->program = iso_program_new(&node_of(base->op)->collection, 1);
    task->first = (int)base->op->inputs.items[0].from->columns.count;
    task->last = (int)base->op->columns.count - 1;
    memcpy(base->view, base->buffers, base->op->columns.count * sizeof *base->view);
}

static void flush(UnnestTask *task, const Batch *batch)
{
    memcpy(task->base.view, batch->columns, task->first * sizeof *task->base.view);
    iso_task_emit_rows(&task->base,
                       &(Batch){.count = batch->count, .columns = task->base.view, .lineage = batch->lineage},
                       task->rows, task->count);
    task->count = 0;
}

/* A position of 0 stands for no element. */
static void add(UnnestTask *task, const Batch *batch, int row, const Value *items, int64_t position)
{
    const Operator *op = task->base.op;

    for (int c = task->first; c <= task->last; c++)
        if (op->needed[c])
            iso_vector_set(task->base.buffers[c], op->columns.items[c].type, task->count,
                           !position         ? NULL_VALUE
                           : c == task->last ? (Value){.cell.integer = position}
                                             : items[c - task->first]);
    task->rows[task->count++] = (RowIndex)row;
    if (task->count == BATCH_ROWS)
        flush(task, batch);
}

/* Returns how many rows it added. */
static int64_t add_elements(UnnestTask *task, const Batch *batch, int row, Type type, Cell collection)
{
    Value items[2] = {NULL_VALUE, NULL_VALUE};
    int64_t added = 0;

    if (!iso_type_is_nested(type)) {
        while (added < collection.integer)
            add(task, batch, row, items, ++added);
        return added;
    }
    for (NestedReader reader = iso_nested_open(type, collection.text); reader.position < reader.count;) {
        for (int i = 0; i < type.children->count; i++)
            items[i] = iso_nested_next(&reader);
        for (int64_t copies = type.kind == TYPE_MULTISET ? items[1].cell.integer : 1; copies > 0; copies--)
            add(task, batch, row, items, ++added);
    }
    return added;
}

static void unnest_push(Task *base, int port, const Batch *batch)
{
    UnnestTask *task = (UnnestTask *)base;
    const UnnestNode *node = node_of(base->op);
    Vector collections = *iso_task_compute(base, task->program, port, &batch);
    Type type = node->collection->type;

    for (int row = 0; row < batch->count; row++)
        if (!add_elements(task, batch, row, type, iso_vector_get(collections, type, row).cell) &&
            node->keeps_empty)
            add(task, batch, row, (Value[2]){NULL_VALUE, NULL_VALUE}, 0);
    flush(task, batch);
}

const OperatorType iso_unnest_operator = {.name = "unnest",
                                          .require = unnest_require,
                                          .task_size = sizeof(UnnestTask),
                                          .open = unnest_open,
                                          .push = unnest_push};
