/* Lowers windows. */
#include "ops/window.h"
#include "lower/lower.h"
#include "ops/aggregate.h"
#include "plan/window.h"

/* Each row becomes a session of its own, which the aggregation merges. */
static Operator *lower_session(const WindowNode *node, Operator *input, Expr *time)
{
    if (input->updating && !node->timing.trails)
        iso_raise(ISO_ERROR_PLAN,
                  "sessions cannot follow updating results: a retraction would have to split one");

    Operator *op = iso_projection_new(&node->base, input, true);
    Expr **exprs = ((ProjectOperator *)op)->exprs->items;
    exprs[COLUMN_WINDOW_START] = time;
    exprs[COLUMN_WINDOW_END] = iso_expr_shift(time, node->size);
    return op;
}

Operator *iso_lower_window(const Lowering *lowering)
{
    const WindowNode *node = (const WindowNode *)lowering->node;
    Expr *time = iso_expr_local_time(node->time, node->zone);

    if (node->keeps_late && !node->batch && node->timing.kind == TIME_NONE &&
        !iso_node_is_clock(iso_node_input(&node->base, 0), node->time))
        iso_raise(
            ISO_ERROR_PLAN,
            "a window needs a time attribute, and \"%s\" is none: declare a WATERMARK for it, or use "
            "PROCTIME(); computing with a time, a regular join and a plain GROUP BY all lose the attribute",
            node->time->kind == EXPR_COLUMN && node->time->name ? node->time->name : "its time");
    if (node->kind == WINDOW_SESSION)
        return lower_session(node, lowering->inputs.items[0], time);

    WindowOperator *op =
        iso_operator_new(&node->base, &iso_window_operator, sizeof *op, lowering->inputs.items[0]);
    op->time = time;
    op->timing = node->timing;
    op->as_range = lowering->sharing->window != NULL;
    op->timing.trails &= op->as_range || !node->keeps_late;
    op->size = node->size;
    op->slide = node->slide;
    op->origin = node->origin;
    op->cumulative = node->kind == WINDOW_CUMULATIVE;
    return &op->base;
}

Operator *iso_lower_sessions(const Lowering *lowering)
{
    const SessionsNode *node = (const SessionsNode *)lowering->node;
    Operator *input = lowering->inputs.items[0];

    if (input->updating)
        iso_raise(ISO_ERROR_PLAN,
                  "SESSION on updating rows needs a GROUP BY of its bounds and its partition");

    AggregateOperator *op = iso_operator_new(&node->base, &iso_session_aggregate_operator, sizeof *op, input);
    op->keeps_rows = true;
    op->timing = input->columns.items[COLUMN_WINDOW_START].timing;
    op->first_end_column = COLUMN_WINDOW_START;
    op->time_column = COLUMN_WINDOW_END;
    for (size_t k = 0; k < node->partition.count; k++)
        iso_operator_add_key(&op->base, 0, node->partition.items[k]);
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
