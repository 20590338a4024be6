/* Lowers the nodes that work a row at a time. */
#include "plan/rows.h"
#include "lower/lower.h"
#include "ops/filter.h"
#include "ops/unnest.h"
#include "plan/aggregate.h"

Operator *iso_lower_filter(const Lowering *lowering)
{
    FilterOperator *filter =
        iso_operator_new(lowering->node, &iso_filter_operator, sizeof *filter, lowering->inputs.items[0]);

    filter->condition = ((const FilterNode *)lowering->node)->condition;
    return &filter->base;
}

/* An aggregation ends in a projection, whose place this one takes. */
Operator *iso_lower_project(const Lowering *lowering)
{
    const ProjectNode *node = (const ProjectNode *)lowering->node;
    Operator *input = lowering->inputs.items[0];
    Expr *const *values =
        input->node->type == &iso_aggregate_node ? ((const ProjectOperator *)input)->exprs->items : NULL;
    Operator *op = iso_projection_new(&node->base, values ? input->inputs.items[0].from : input, false);

    for (size_t i = 0; i < node->outputs.count; i++)
        iso_projection_add(op, values ? iso_expr_substitute(node->outputs.items[i].expr, values)
                                      : node->outputs.items[i].expr);
    return op;
}

Operator *iso_lower_union(const Lowering *lowering)
{
    ProjectOperator *op = iso_operator_new(lowering->node, &iso_project_operator, sizeof *op, NULL);

    op->exprs = ISO_NEW_ARRAY(ExprList, lowering->inputs.count);
    for (size_t port = 0; port < lowering->inputs.count; port++) {
        iso_operator_add_input(&op->base, lowering->inputs.items[port]);
        op->exprs[port] = ((const UnionNode *)lowering->node)->exprs[port];
        ISO_OWN(op->exprs[port]);
    }
    return &op->base;
}

Operator *iso_lower_unnest(const Lowering *lowering)
{
    return iso_operator_new(lowering->node, &iso_unnest_operator, sizeof(Operator),
                            lowering->inputs.items[0]);
}
