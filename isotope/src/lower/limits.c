/* Tells an aggregation over sliding windows when all that follows is a top n of each window. It then emits
 * only each thread's n best groups and their ties, in place of every group in every window. */
#include "lower/plan.h"
#include "ops/aggregate.h"
#include "ops/project.h"
#include "ops/topn.h"

/* The operator before any projections, if nothing else reads it or them. */
static Operator *sole_origin(const Operator *op, const int *readers)
{
    Operator *from = op->inputs.items[0].from;
    while (readers[from->id] == 1 && from->type == &iso_project_operator && from->inputs.count == 1)
        from = from->inputs.items[0].from;
    return readers[from->id] == 1 ? from : NULL;
}

/* The column of `origin` that an input column of `op` repeats, or -1. A time may be moved by a constant. */
static int trace(const Operator *op, int column, const Operator *origin, bool may_shift)
{
    for (op = op->inputs.items[0].from; op != origin; op = op->inputs.items[0].from) {
        const Expr *expr = ((const ProjectOperator *)op)->exprs->items[column];
        if (may_shift)
            expr = iso_expr_unshift(expr, &(int64_t){0});
        if (expr->kind != EXPR_COLUMN)
            return -1;
        column = expr->column;
    }
    return column;
}

static void push_limit(const TopNOperator *topn, const int *readers)
{
    AggregateOperator *aggregate = (AggregateOperator *)sole_origin(&topn->base, readers);
    if (!aggregate || aggregate->base.type != &iso_window_aggregate_operator || aggregate->slide == 0 ||
        aggregate->cumulative || topn->order.count == 0 || topn->dense || topn->order.items[0].nulls_high)
        return;
    const Layout *key = &topn->base.inputs.items[0].key;
    for (size_t k = 0; k < key->count; k++)
        if (trace(&topn->base, key->items[k].column, &aggregate->base, true) != COLUMN_WINDOW_END)
            return;
    SortKey first = topn->order.items[0];
    int measure = trace(&topn->base, first.column, &aggregate->base, false) - FIRST_COLUMN -
                  (int)aggregate->output_key.count;
    if (measure >= 0)
        aggregate->limit = (GroupLimit){topn->n, measure, first.descending};
}

void iso_plan_push_limits(IsoPlan *plan)
{
    int *readers = ISO_NEW_ARRAY(int, plan->operators.count);
    for (size_t id = 0; id < plan->operators.count; id++)
        for (size_t port = 0; port < plan->operators.items[id]->inputs.count; port++)
            readers[plan->operators.items[id]->inputs.items[port].from->id]++;
    for (size_t id = 0; id < plan->operators.count; id++)
        if (iso_as_topn(plan->operators.items[id]))
            push_limit(iso_as_topn(plan->operators.items[id]), readers);
}
