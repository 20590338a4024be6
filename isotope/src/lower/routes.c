/* Chooses the key columns that decide a row's thread. Usually that is all of them. But where the rows come
 * from an operator with state whose route is part of their key, they are on one thread already and stay. */
#include <sys/param.h>

#include "lower/plan.h"
#include "ops/aggregate.h"
#include "ops/filter.h"
#include "ops/first.h"
#include "ops/join.h"
#include "ops/lookup.h"
#include "ops/over.h"
#include "ops/project.h"
#include "ops/topn.h"
#include "ops/unnest.h"
#include "ops/window.h"
#include "plan/aggregate.h"

typedef struct {
    const Operator *op;
    int column;
} Origin;

/* The operator that made a column's values, behind those that hand them on within the thread. */
static Origin origin_of(const Operator *op, int column)
{
    for (; op->inputs.count == 1; op = op->inputs.items[0].from) {
        if (op->type == &iso_project_operator) {
            const Expr *expr = ((const ProjectOperator *)op)->exprs->items[column];
            if (!expr || expr->kind != EXPR_COLUMN)
                break;
            column = expr->column;
        } else if (op->type != &iso_filter_operator &&
                   (op->type != &iso_window_operator || column < FIRST_COLUMN)) {
            break;
        }
    }
    return (Origin){op, column};
}

/* The input column that an operator with state copies to this column of every row, or -1. */
static int copied_from(const Operator *op, int column, int *port)
{
    *port = 0;
    if (op->inner)
        return -1;
    if (iso_as_topn(op) || op->type == &iso_first_operator)
        return column < (int)op->inputs.items[0].from->columns.count ? column : -1;
    if (op->type == &iso_flowing_over_operator || op->type == &iso_sorting_over_operator)
        return column < ((const OverOperator *)op)->width ? column : -1;
    if (op->type == &iso_join_operator) {
        const JoinSide *sides = ((const JoinOperator *)op)->sides;
        *port = column >= sides[1].first_output;
        bool padded = sides[!*port].alone != ALONE_NEVER;
        return column < FIRST_COLUMN || padded ? -1 : FIRST_COLUMN + column - sides[*port].first_output;
    }
    if (op->node->type != &iso_aggregate_node)
        return -1;

    const Layout *keys = &((const AggregateOperator *)op)->output_key;
    for (size_t k = 0; k < keys->count; k++)
        if (keys->items[k].column == column)
            return op->inputs.items[0].key.items[k].column;
    return -1;
}

/* Whether an output column always equals the key column at `position`. */
static bool shows_key(Origin output, int position)
{
    int port, column = copied_from(output.op, output.column, &port);
    if (column < 0)
        return false;
    const Input *input = &output.op->inputs.items[port];
    Origin shown = origin_of(input->from, column),
           key = origin_of(input->from, input->key.items[position].column);
    return shown.op == key.op && shown.column == key.column;
}

/* The position in the input's key of a column that equals `earlier`'s key column at `position`, or -1. */
static int find_in_key(const Input *input, const Operator *earlier, int position)
{
    for (size_t k = 0; k < input->key.count; k++) {
        Origin origin = origin_of(input->from, input->key.items[k].column);
        if (origin.op == earlier && shows_key(origin, position))
            return (int)k;
    }
    return -1;
}

/* The nearest operator upstream that does more than hand rows on within the thread. */
static const Operator *placer_of(const Input *input)
{
    const Operator *earlier = input->from;
    while (earlier->inputs.count == 1 && !iso_operator_has_state(earlier))
        earlier = earlier->inputs.items[0].from;
    return earlier;
}

bool iso_key_is_unique(const Input *input)
{
    const Operator *earlier = placer_of(input);
    const TopNOperator *topn = iso_as_topn(earlier);
    bool unique =
        earlier->type == &iso_aggregate_operator || (topn && topn->n == 1 && topn->ties != TIES_KEPT);
    for (const Operator *op = input->from; op != earlier; op = op->inputs.items[0].from)
        unique &= op->type == &iso_project_operator ||
                  op->type == &iso_filter_operator; /* others may repeat a row */
    for (int k = 0; unique && k < (int)earlier->inputs.items[0].key.count; k++)
        unique = find_in_key(input, earlier, k) >= 0;
    return unique;
}

static bool inherit_route(Operator *op)
{
    const Operator *earlier = placer_of(op->inputs.items);
    for (size_t r = 0; op->inputs.count == 1 && r < earlier->route.count; r++) {
        int position = find_in_key(&op->inputs.items[0], earlier, earlier->route.items[r]);
        if (position < 0)
            return false;
        ISO_APPEND(op->route, position);
    }
    return op->route.count > 0;
}

static bool multiplies_rows(const Operator *op)
{
    const WindowOperator *window = op->type == &iso_window_operator ? (const WindowOperator *)op : NULL;

    return op->type == &iso_unnest_operator || op->type == &iso_lookup_operator ||
           (window && !window->as_range && window->slide < window->size);
}

static bool fans_out(const IsoPlan *plan)
{
    bool *read = ISO_NEW_ARRAY(bool, plan->operators.count),
         *multiplied = ISO_NEW_ARRAY(bool, plan->operators.count);

    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];

        read[id] = op->inputs.count == 0;
        for (size_t port = 0; port < op->inputs.count; port++) {
            read[id] |= read[op->inputs.items[port].from->id] && !iso_operator_has_state(op);
            multiplied[id] |= multiplied[op->inputs.items[port].from->id];
        }
        if (multiplied[id] && iso_operator_has_state(op))
            return true;
        multiplied[id] |= read[id] && multiplies_rows(op);
    }
    return false;
}

void iso_plan_choose_routes(IsoPlan *plan)
{
    plan->fans_out = fans_out(plan);
    for (size_t id = 0; id < plan->operators.count; id++) {
        Operator *op = plan->operators.items[id];
        for (size_t port = 0; port < op->inputs.count; port++)
            op->stage = MAX(op->stage, op->inputs.items[port].from->stage + iso_operator_has_state(op));
        plan->stages = MAX(plan->stages, op->stage);
        if (!iso_operator_has_state(op) || (op->in_place = inherit_route(op)))
            continue;
        op->route.count = 0;
        for (int k = 0; k < (int)op->inputs.items[0].key.count; k++)
            ISO_APPEND(op->route, k);
    }
}
