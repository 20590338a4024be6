/* Orders a query's filters, and finds a join's keys and band among them. */
#include "planner/stage.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"

/* TimescaleDB marks so the filters that it derives from others for pruning, and removes them later. */
#define DERIVED_BY_TIMESCALEDB (-29811)

static Cost cost_per_row(PlannerInfo *root, Node *filter)
{
    QualCost cost;

    cost_qual_eval_node(&cost, filter, root);
    return cost.per_tuple;
}

/* Cheapest first and otherwise as written, as in a scan, so that a filter guards the same ones from errors.
 */
static List *insert_by_cost(PlannerInfo *root, List *ordered, Node *filter)
{
    Cost cost = cost_per_row(root, filter);
    int position = list_length(ordered);

    while (position > 0 && cost_per_row(root, list_nth(ordered, position - 1)) > cost)
        position--;
    return list_insert_nth(ordered, position, filter);
}

static bool is_derived(Node *filter)
{
    return (IsA(filter, OpExpr) && ((OpExpr *)filter)->location == DERIVED_BY_TIMESCALEDB) ||
           (IsA(filter, ScalarArrayOpExpr) &&
            ((ScalarArrayOpExpr *)filter)->location == DERIVED_BY_TIMESCALEDB);
}

/* Always true, but it evaluates the call, which may raise an error even if nothing uses its result. */
static Node *evaluation_of(Node *call)
{
    for (int i = 0; i < 2; i++) {
        NullTest *test = makeNode(NullTest);
        test->arg = (Expr *)call;
        test->nulltesttype = IS_NOT_NULL;
        test->location = -1;
        call = (Node *)test;
    }
    return call;
}

List *ecef_order_filters(PlannerInfo *root, List *written, Relids functions)
{
    List *gates = NIL, *early = NIL, *late = NIL;
    ListCell *cell;

    foreach (cell, written) {
        Node *filter = lfirst(cell);
        Relids sources = pull_varnos(root, filter);
        List **stage = bms_overlap(sources, functions) ? &late : &early;

        if (bms_is_empty(sources))
            gates = lappend(gates, filter);
        else if (!is_derived(filter))
            *stage = insert_by_cost(root, *stage, filter);
    }
    for (int id = bms_next_member(functions, -1); id >= 0; id = bms_next_member(functions, id))
        early = lappend(early, evaluation_of(ecef_scalar_function(root, id)));
    return list_concat(list_concat(gates, early), late);
}

/* The side that an expression uses alone, or -1. */
static int side_of(Node *expression)
{
    int sides = ecef_sides_used(expression);

    return sides == 1 || sides == 2 ? sides - 1 : -1;
}

static bool take_key(EcefQuery *query, Node *condition)
{
    if (!ecef_is_word_equality(condition) || list_length(query->join_keys[0]) == ECEF_MAX_KEYS)
        return false;

    Node *left = get_leftop(condition), *right = get_rightop(condition);
    int side = side_of(left);
    if (side < 0 || side_of(right) != 1 - side)
        return false;
    query->join_keys[side] = lappend(query->join_keys[side], left);
    query->join_keys[1 - side] = lappend(query->join_keys[1 - side], right);
    return true;
}

/* Whether the filter keeps a value of this side below one of the other. */
static bool is_bound(Node *filter, int side, Node **lesser, Node **greater)
{
    return ecef_is_word_order(filter, lesser, greater) && side_of(*lesser) == side &&
           side_of(*greater) == 1 - side;
}

/* Two such filters, one each way and on one type, as BETWEEN gives. Times are the likeliest to be narrow. */
static void find_band(EcefQuery *query)
{
    Node *lows[ECEF_SIDES], *highs[ECEF_SIDES];
    ListCell *first, *second;

    foreach (first, query->filters) {
        foreach (second, query->filters) {
            if (!is_bound(lfirst(first), 0, &lows[0], &highs[1]) ||
                !is_bound(lfirst(second), 1, &lows[1], &highs[0]))
                continue;

            EcefType type = ecef_type_of(exprType(lows[0]), -1);
            if (type != ecef_type_of(exprType(lows[1]), -1) ||
                (query->bands[0] && !ecef_type_is_timestamp(type)))
                continue;
            for (int side = 0; side < ECEF_SIDES; side++)
                query->bands[side] = list_make2(lows[side], highs[side]);
        }
    }
}

/* A streamed row that fails a condition of an outer join is not dropped. It has no partner. */
void ecef_distribute_conditions(EcefQuery *query, List *conditions)
{
    ListCell *cell;

    foreach (cell, conditions) {
        Node *condition = lfirst(cell);
        int sides = ecef_sides_used(condition);
        List **list = (sides & 1) == 0                                  ? &query->side_filters[1]
                      : sides == 1 && query->pairing == ECEF_PAIR_INNER ? &query->side_filters[0]
                                                                        : &query->filters;

        if (!take_key(query, condition))
            *list = lappend(*list, condition);
    }
    find_band(query);
}
