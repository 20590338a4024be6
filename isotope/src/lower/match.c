/* Lowers MATCH_RECOGNIZE: a projection of what it reads from single rows, and the matching. */
#include "ops/match.h"
#include "lower/lower.h"

static int column_for(Operator *projection, Expr *expr)
{
    return expr->kind == EXPR_COLUMN ? expr->column : iso_projection_add(projection, expr);
}

Operator *iso_lower_match(const Lowering *lowering)
{
    const MatchNode *node = (const MatchNode *)lowering->node;
    Operator *projection = iso_projection_new(&node->base, lowering->inputs.items[0], true);
    MatchOperator *op = iso_operator_new(&node->base, &iso_match_operator, sizeof *op, NULL);
    ColumnList keys = {0};

    for (size_t k = 0; k < node->keys.count; k++) {
        ISO_APPEND(keys, column_for(projection, node->keys.items[k]));
        ISO_APPEND(op->output_key, (Field){FIRST_COLUMN + (int)k, node->keys.items[k]->type});
    }
    op->value_columns = ISO_NEW_ARRAY(int, node->values.count);
    for (size_t v = 0; v < node->values.count; v++)
        if (node->values.items[v].kind != MATCH_AGGREGATE)
            op->value_columns[v] = column_for(projection, node->values.items[v].expr);
    op->time_column = column_for(projection, node->time);
    op->order = node->order;
    ISO_OWN(op->order);

    iso_operator_add_input(&op->base, iso_drop_late(&node->base, projection, op->time_column, 0));
    for (size_t k = 0; k < keys.count; k++)
        iso_operator_add_key(&op->base, 0, keys.items[k]);
    return &op->base;
}
