/* Computes each output column from an expression. A plain column is handed on without a copy. */
#include "ops/project.h"

#include "ops/compute.h"

typedef struct {
    Task base;
    Program **programs;
} ProjectTask;

static void project_require(Operator *op)
{
    for (size_t port = 0; port < op->inputs.count; port++) {
        Expr **exprs = ((ProjectOperator *)op)->exprs[port].items;
        for (size_t c = 0; c < op->columns.count; c++) {
            if (op->needed[c])
                iso_expr_mark_columns(exprs[c], op->inputs.items[port].needs);
            else
                exprs[c] = NULL;
        }
    }
}

static void project_open(Task *task)
{
    const ProjectOperator *op = (const ProjectOperator *)task->op;
    Program **programs = ((ProjectTask *)task)->programs = ISO_NEW_ARRAY(Program *, op->base.inputs.count);
    for (size_t port = 0; port < op->base.inputs.count; port++)
        programs[port] = iso_program_new(op->exprs[port].items, (int)op->base.columns.count);
}

static void project_push(Task *task, int port, const Batch *batch)
{
    const Vector *results = iso_task_compute(task, ((ProjectTask *)task)->programs[port], port, &batch);

    iso_task_emit(task, results, batch->count, batch->lineage);
}

const OperatorType iso_project_operator = {.name = "project",
                                           .require = project_require,
                                           .task_size = sizeof(ProjectTask),
                                           .open = project_open,
                                           .push = project_push};
