/* Moves a filter on a temporal or a lookup join: what is about the left input goes before it, and the rest
 * into an inner join's condition. Nothing goes to the table, where it would let an old version outlive its
 * time. */
#include "plan/rows.h"
#include "plan/temporal_join.h"
#include "rewrite/rewrite.h"

const Node *iso_filter_into_temporal_join(const Node *node)
{
    const Node *input = node->type == &iso_filter_node ? iso_node_input(node, 0) : NULL;

    if (!input || (input->type != &iso_temporal_join_node && input->type != &iso_lookup_join_node))
        return NULL;

    JoinNode *join = iso_node_copy(input);
    ExprList conjuncts = {0};
    Expr *after = NULL;
    bool changed = false;
    iso_expr_conjuncts(((const FilterNode *)node)->condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        Expr *conjunct = conjuncts.items[i];
        bool movable = !iso_expr_reads_clock(conjunct) && !iso_expr_reads(conjunct, 0, FIRST_COLUMN);

        if (movable && iso_join_side_of(join, conjunct) == LEFT && !iso_expr_may_fail(conjunct)) {
            join->base.inputs.items[LEFT] =
                iso_filter_new(node->place, join->base.inputs.items[LEFT], conjunct);
        } else if (movable && join->kind == JOIN_INNER) {
            join->condition = iso_expr_and(join->condition, conjunct);
        } else {
            after = iso_expr_and(after, conjunct);
            continue;
        }
        changed = true;
    }
    return changed ? iso_filter_new(node->place, iso_node_finish(join), after) : NULL;
}
