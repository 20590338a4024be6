/* Moves conditions into joins, where they become keys and spans, and on to the side that they are about. */
#include "plan/join.h"
#include "plan/rows.h"
#include "rewrite/rewrite.h"

/* Whether the value is null when all of one side's columns are. */
static bool follows_nulls(const JoinNode *join, int port, const Expr *expr, int depth)
{
    bool follows = expr->kind == EXPR_COLUMN && iso_join_side_of(join, expr) == port;

    for (int a = 0; !expr->sees_nulls && depth > 0 && a < expr->arg_count; a++)
        follows |= follows_nulls(join, port, expr->args[a], depth - 1);
    return follows;
}

static bool rejects_nulls(const JoinNode *join, int port, const ExprList *conjuncts)
{
    const int depth = 4;
    bool rejects = false;

    for (size_t i = 0; i < conjuncts->count; i++) {
        const Expr *test = conjuncts->items[i];

        if (iso_expr_is_call(test, "NOT") && iso_expr_is_call(test->args[0], "IS NULL"))
            test = test->args[0]->args[0];
        rejects |= follows_nulls(join, port, test, depth);
    }
    return rejects;
}

/* An outer join need not pad the rows that the filter would drop for their nulls. */
static JoinKind narrow(const JoinNode *join, const ExprList *conjuncts)
{
    if (!iso_join_emits_pairs(join->kind))
        return join->kind;

    bool left = join->sides[LEFT].alone != ALONE_NEVER && !rejects_nulls(join, RIGHT, conjuncts);
    bool right = join->sides[RIGHT].alone != ALONE_NEVER && !rejects_nulls(join, LEFT, conjuncts);
    return left && right ? JOIN_FULL : left ? JOIN_LEFT : right ? JOIN_RIGHT : JOIN_INNER;
}

static void filter_side(JoinNode *join, int port, Expr *conjunct, const char *place)
{
    join->base.inputs.items[port] =
        iso_filter_new(place, join->base.inputs.items[port], iso_join_move_down(join, port, conjunct));
}

/* A row that has no partner never met a condition above the join, so one that may fail stays there. */
static int side_for(const JoinNode *join, const Expr *conjunct)
{
    return iso_expr_reads_clock(conjunct) || iso_expr_may_fail(conjunct) ? -1
                                                                         : iso_join_side_of(join, conjunct);
}

const Node *iso_filter_into_join(const Node *node)
{
    if (node->type != &iso_filter_node || iso_node_input(node, 0)->type != &iso_join_node)
        return NULL;

    JoinNode *join = iso_node_copy(iso_node_input(node, 0));
    ExprList conjuncts = {0};
    iso_expr_conjuncts(((const FilterNode *)node)->condition, &conjuncts);

    JoinKind kind = narrow(join, &conjuncts);
    bool changed = kind != join->kind;
    Expr *after = NULL;
    join->kind = kind;
    for (size_t i = 0; i < conjuncts.count; i++) {
        Expr *conjunct = conjuncts.items[i];
        int port = side_for(join, conjunct);

        if (kind == JOIN_INNER && !iso_expr_reads_clock(conjunct)) {
            join->condition = iso_expr_and(join->condition, conjunct);
        } else if (port >= 0 && kind != JOIN_FULL && port == (kind == JOIN_RIGHT)) {
            filter_side(join, port, conjunct, node->place);
        } else {
            after = iso_expr_and(after, conjunct);
            continue;
        }
        changed = true;
    }
    return changed ? iso_filter_new(node->place, iso_node_finish(join), after) : NULL;
}

const Node *iso_condition_before_join(const Node *node)
{
    if (node->type != &iso_join_node)
        return NULL;

    JoinNode *join = iso_node_copy(node);
    ExprList conjuncts = {0};
    bool changed = false;
    iso_expr_conjuncts(join->condition, &conjuncts);
    join->condition = NULL;
    for (size_t i = 0; i < conjuncts.count; i++) {
        Expr *conjunct = conjuncts.items[i];
        const Node *side = iso_join_side_of(join, conjunct) < 0
                               ? NULL
                               : iso_node_input(node, iso_join_side_of(join, conjunct));

        /* Into a further join any condition may go: it needs its equalities as keys. */
        int port = side && side->type == &iso_join_node && iso_expr_is_call(conjunct, "=") &&
                           !iso_expr_reads_clock(conjunct)
                       ? iso_join_side_of(join, conjunct)
                       : side_for(join, conjunct);
        if (port >= 0 && join->sides[port].alone != ALONE_IF_UNMATCHED) {
            filter_side(join, port, conjunct, node->place);
            changed = true;
        } else {
            join->condition = iso_expr_and(join->condition, conjunct);
        }
    }
    return changed ? iso_node_finish(join) : NULL;
}
