/* Lowers windows. */
#include "ops/window.h"
#include "lower/lower.h"
#include "plan/window.h"

/* Each row becomes a session of its own, which the aggregation merges. */
static Operator *lower_session(const WindowNode *node, Operator *input)
{
    if (input->updating)
        iso_raise(ISO_ERROR_PLAN,
                  "sessions cannot follow updating results: a retraction would have to split one");

    Operator *op = iso_projection_new(&node->base, input, true);
    Expr **exprs = ((ProjectOperator *)op)->exprs->items;
    exprs[COLUMN_WINDOW_START] = node->time;
    exprs[COLUMN_WINDOW_END] = iso_expr_shift(node->time, node->size);
    return op;
}

Operator *iso_lower_window(const Lowering *lowering)
{
    const WindowNode *node = (const WindowNode *)lowering->node;

    if (node->kind == WINDOW_SESSION)
        return lower_session(node, lowering->inputs.items[0]);

    WindowOperator *op =
        iso_operator_new(&node->base, &iso_window_operator, sizeof *op, lowering->inputs.items[0]);
    op->time = node->time;
    op->timing = node->timing;
    op->timing.trails &= !node->keeps_late;
    op->size = node->size;
    op->slide = node->slide;
    return &op->base;
}

Operator *iso_lower_closing_window(const Operator *window, bool as_range)
{
    WindowOperator *op = iso_copy_items(window, sizeof *op);

    ISO_OWN(op->base.inputs);
    ISO_OWN(op->base.columns);
    op->base.columns.items[COLUMN_WINDOW_START].timing.trails =
        op->base.columns.items[COLUMN_WINDOW_END].timing.trails = false;
    op->timing = ((const WindowNode *)window->node)->timing;
    op->as_range = as_range;
    return &op->base;
}
