/* Keeps the rows for which a condition is true. */
#include "ops/filter.h"

#include "ops/compute.h"

typedef struct {
    Task base;
    Program *program;
} FilterTask;

static void filter_require(Operator *op)
{
    iso_operator_pass_needs(op);
    iso_expr_mark_columns(((FilterOperator *)op)->condition, op->inputs.items[0].needs);
}

static void filter_open(Task *task)
{
    ((FilterTask *)task)->program = iso_program_new(&((const FilterOperator *)task->op)->condition, 1);
}

static void filter_push(Task *task, int port, const Batch *batch)
{
    const Input *input = &task->op->inputs.items[port];
    const int64_t *passes =
        iso_task_test(task, ((FilterTask *)task)->program, batch, input->from, input->needs);
    RowIndex rows[BATCH_ROWS];
    int kept = 0;
    for (int row = 0; row < batch->count; row++) {
        rows[kept] = (RowIndex)row;
        kept += passes[row] != 0;
    }
    if (((const FilterOperator *)task->op)->counts_late)
        task->context->counters.late_rows += batch->count - kept;
    if (kept == batch->count)
        iso_task_emit(task, batch->columns, kept, batch->lineage);
    else
        iso_task_emit_rows(task, batch, rows, kept);
}

static const char *filter_describe(const Operator *op)
{
    return ((const FilterOperator *)op)->counts_late ? "drops and counts late rows" : NULL;
}

const OperatorType iso_filter_operator = {.name = "filter",
                                          .require = filter_require,
                                          .task_size = sizeof(FilterTask),
                                          .open = filter_open,
                                          .push = filter_push,
                                          .describe = filter_describe};
