/* Lowers an aggregation to three operators: a projection of its keys and its measures' arguments, the
 * aggregation that fits its keys, and a projection of its results. */
#include "ops/aggregate.h"
#include "lower/lower.h"
#include "ops/window.h"
#include "plan/aggregate.h"

/* Whether it groups by the windows that its input makes. */
static bool follows_window(const AggregateNode *node, const Operator *input)
{
    const Expr *time = node->mode == GROUPS_WINDOW ? node->keys.items[node->time_key] : NULL;

    return time && input->type == &iso_window_operator && time->kind == EXPR_COLUMN &&
           time->column == COLUMN_WINDOW_END;
}

static void choose_aggregation(const AggregateNode *node, AggregateOperator *op, const int *keys)
{
    op->timing = node->timing;
    op->time_column = node->time_key < 0 ? -1 : keys[node->time_key];
    op->first_end_column = -1;
    op->base.updating = node->base.updating;
    op->base.ttl = node->mode == GROUPS_UPDATE ? node->base.ttl : 0;
    if (node->mode == GROUPS_SESSION) {
        op->base.type = &iso_session_aggregate_operator;
        op->first_end_column = COLUMN_WINDOW_START;
        op->time_column = COLUMN_WINDOW_END;
    } else if (node->mode == GROUPS_WINDOW) {
        op->base.type = &iso_window_aggregate_operator;
        op->first_end_column = op->time_column;
        op->timing.trails = false;
        op->base.columns.items[COLUMN_WINDOW_END].type = node->keys.items[node->time_key]->type;
    }
    if (node->mode != GROUPS_UPDATE)
        op->base.columns.items[COLUMN_WINDOW_END].name = "window_end";
}

/* A key's value in the output. Window bounds are not stored with each group: they follow from the window's
 * end. */
static Expr *add_key(const AggregateNode *node, AggregateOperator *op, size_t key, int column)
{
    Column output = node->base.columns.items[FIRST_COLUMN + key];

    if (node->mode == GROUPS_SESSION && key < 2)
        return iso_column_expr(&op->base.columns, column);
    if (iso_aggregate_derives_key(node, key)) {
        Expr *end = iso_column_expr(&op->base.columns, COLUMN_WINDOW_END);

        return output.type.kind != end->type.kind
                   ? iso_expr_window_time(end, output.type.kind, op->timing.zone)
                   : iso_expr_shift(end, output.timing.offset - op->timing.offset);
    }
    iso_operator_add_key(&op->base, 0, column);
    ISO_APPEND(op->output_key, (Field){(int)op->base.columns.count, output.type});
    ISO_APPEND(op->base.columns, output);
    return iso_column_expr(&op->base.columns, (int)op->base.columns.count - 1);
}

static Expr *add_measure(AggregateOperator *op, Operator *arguments, MeasureCall call)
{
    call.measure.column = call.argument ? iso_projection_add(arguments, call.argument) : -1;
    ISO_APPEND(op->measures, call.measure);
    ISO_APPEND(op->base.columns, (Column){.name = call.name, .type = call.measure.result});
    return iso_column_expr(&op->base.columns, (int)op->base.columns.count - 1);
}

Operator *iso_lower_aggregate(const Lowering *lowering)
{
    const AggregateNode *node = (const AggregateNode *)lowering->node;
    Operator *input = lowering->inputs.items[0];
    const WindowNode *window = lowering->sharing->window;
    bool shares = window != NULL;

    if (follows_window(node, input) && (shares || node->timing.trails))
        input = iso_lower_closing_window(input, shares);

    Operator *arguments = iso_projection_new(&node->base, input, true);
    int *keys = ISO_NEW_ARRAY(int, node->keys.count);
    for (size_t k = 0; k < node->keys.count; k++) {
        Expr *key = node->keys.items[k];

        /* Cumulative windows all start one period before the last ends. */
        if (shares && lowering->sharing->starts[k] && !iso_aggregate_derives_key(node, k))
            key = iso_expr_shift(iso_column_expr(&input->columns, COLUMN_WINDOW_END), -window->size);
        keys[k] = key->kind == EXPR_COLUMN ? key->column : iso_projection_add(arguments, key);
    }

    AggregateOperator *op = iso_operator_new(&node->base, &iso_aggregate_operator, sizeof *op, arguments);
    choose_aggregation(node, op, keys);
    if (shares) {
        op->first_end_column = COLUMN_WINDOW_START;
        op->slide = window->slide;
        op->cumulative = window->kind == WINDOW_CUMULATIVE;
    }

    ExprList results = {0};
    for (size_t k = 0; k < node->keys.count; k++)
        ISO_APPEND(results, add_key(node, op, k, keys[k]));
    for (size_t i = 0; i < node->measures.count; i++)
        ISO_APPEND(results, add_measure(op, arguments,
                                        iso_measure_for(node->measures.items[i],
                                                        iso_node_input(&node->base, 0), shares)));
    if (node->mode == GROUPS_WINDOW)
        op->base.inputs.items[0].from = iso_drop_late(&node->base, arguments, op->time_column, 0);

    Operator *output = iso_projection_new(&node->base, &op->base, false);
    for (size_t i = 0; i < results.count; i++)
        iso_projection_add(output, results.items[i]);
    return output;
}
