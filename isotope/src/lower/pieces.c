/* The pieces that nodes are lowered to. */
#include <assert.h>

#include "lower/lower.h"
#include "ops/filter.h"

void iso_operator_add_input(Operator *op, Operator *input)
{
    ISO_APPEND(op->inputs, (Input){.from = input});
}

void *iso_operator_new(const Node *node, const OperatorType *type, size_t size, Operator *input)
{
    Operator *op = iso_alloc_zero(size);

    *op = (Operator){
        .type = type, .node = node, .place = node->place, .columns = iso_leading_columns(), .id = -1};
    if (input)
        iso_operator_add_input(op, input);
    return op;
}

void iso_operator_mirror(Operator *op)
{
    const Operator *input = op->inputs.items[0].from;

    op->columns = input->columns;
    ISO_OWN(op->columns);
    op->windows = input->windows;
    op->updating = input->updating;
    op->ordered = input->ordered;
}

void iso_operator_add_key(Operator *op, int port, int column)
{
    Input *input = &op->inputs.items[port];

    ISO_APPEND(input->key, (Field){column, input->from->columns.items[column].type});
}

Operator *iso_projection_new(const Node *node, Operator *input, bool everything)
{
    assert(input);

    ProjectOperator *project = iso_operator_new(node, &iso_project_operator, sizeof *project, input);
    Operator *op = &project->base;

    iso_operator_mirror(op);
    project->exprs = ISO_NEW(ExprList);
    op->columns.count = everything ? op->columns.count : FIRST_COLUMN;
    for (int c = 0; c < (int)op->columns.count; c++)
        ISO_APPEND(*project->exprs, iso_column_expr(&input->columns, c));
    return op;
}

int iso_projection_add(Operator *projection, Expr *expr)
{
    const Operator *input = projection->inputs.items[0].from;

    ISO_APPEND(projection->columns, (Column){.type = expr->type,
                                             .timing = iso_timing_of(&input->columns, input->updating, expr),
                                             .meaning = iso_meaning_of(&input->columns, expr)});
    ISO_APPEND(*((ProjectOperator *)projection)->exprs, expr);
    return (int)projection->columns.count - 1;
}

Operator *iso_drop_late(const Node *node, Operator *input, int column, int64_t slack)
{
    Timing timing = input->columns.items[column].timing;

    if (!timing.trails)
        return input;

    FilterOperator *filter = iso_operator_new(node, &iso_filter_operator, sizeof *filter, input);
    iso_operator_mirror(&filter->base);

    Expr *time = iso_expr_shift(iso_expr_column(column, TYPE_OF(BIGINT)), slack - timing.offset);
    filter->condition = iso_expr_binary(">=", time, iso_watermark_expr(timing));
    filter->counts_late = true;
    for (size_t c = 0; c < input->columns.count; c++) {
        Timing *kept = &filter->base.columns.items[c].timing;

        if (kept->family == timing.family) {
            kept->trails = false;
            kept->offset -= slack;
        }
    }
    return &filter->base;
}
