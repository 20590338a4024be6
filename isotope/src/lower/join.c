/* Lowers a join. Each input passes a projection, which adds its keys and the ends of its span. */
#include "ops/join.h"
#include "lower/lower.h"

static void guard_interval(const JoinNode *node, JoinOperator *op, int port)
{
    JoinSide *side = &op->sides[port];
    Operator *unguarded = op->base.inputs.items[port].from;
    int64_t slack = node->sides[port].slack;
    Operator *guarded =
        iso_drop_late(&node->base, iso_drop_late(&node->base, unguarded, side->low_column, slack),
                      side->high_column, slack);

    side->low = unguarded->columns.items[side->low_column].timing;
    side->guard = guarded == unguarded ? NULL : (FilterOperator *)guarded;
    op->base.inputs.items[port].from = guarded;
}

static void lower_side(const JoinNode *node, JoinOperator *op, int port, Operator *from)
{
    const JoinInput *given = &node->sides[port];
    JoinSide *side = &op->sides[port];
    Operator *input = iso_projection_new(&node->base, from, true);

    *side = (JoinSide){.alone = given->alone,
                       .low_column = -1,
                       .high_column = -1,
                       .horizon = given->horizon,
                       .family = given->family,
                       .first_output = given->first_output,
                       .output_count = (int)from->columns.count - FIRST_COLUMN};
    iso_operator_add_input(&op->base, input);
    for (size_t k = 0; k < given->keys.count; k++)
        iso_operator_add_key(&op->base, port, iso_projection_add(input, given->keys.items[k]));
    if (node->time_key >= 0) {
        side->low_column = side->high_column = op->base.inputs.items[port].key.items[node->time_key].column;
        op->base.inputs.items[port].from = iso_drop_late(&node->base, input, side->low_column, 0);
    } else if (given->low) {
        side->low_column = iso_projection_add(input, given->low);
        side->high_column =
            given->high == given->low ? side->low_column : iso_projection_add(input, given->high);
    }
    if (node->is_interval)
        guard_interval(node, op, port);
}

Operator *iso_lower_join(const Lowering *lowering)
{
    const JoinNode *node = (const JoinNode *)lowering->node;
    JoinOperator *op = iso_operator_new(&node->base, &iso_join_operator, sizeof *op, NULL);

    if (node->rest && iso_expr_reads_clock(node->rest) &&
        (lowering->inputs.items[LEFT]->updating || lowering->inputs.items[RIGHT]->updating))
        iso_raise(ISO_ERROR_PLAN, "a join of updating results cannot read PROCTIME(): a retraction would "
                                  "miss its row's pairs; select PROCTIME() in a <Map> first");
    for (int port = LEFT; port <= RIGHT; port++)
        lower_side(node, op, port, lowering->inputs.items[port]);
    op->condition = node->rest;
    op->strict_keys = node->strict_keys;
    op->emits_pairs = iso_join_emits_pairs(node->kind);
    op->waits = node->waits;
    op->base.ttl = node->sides[LEFT].low ? 0 : node->base.ttl;
    return &op->base;
}
