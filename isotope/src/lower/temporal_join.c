/* Lowers temporal and lookup joins, and the versions of a deduplication. */
#include "ops/temporal_join.h"
#include "lower/lower.h"
#include "ops/lookup.h"
#include "ops/normalize.h"
#include "plan/temporal_join.h"

static void describe_pairing(PairingOperator *op, const JoinNode *join)
{
    if (join->base.updating && join->rest && iso_expr_reads_clock(join->rest))
        iso_raise(ISO_ERROR_PLAN, "a join of updating results cannot read the clock: a retraction would miss "
                                  "its row's pairs");
    op->first_partner = join->sides[RIGHT].first_output;
    op->condition = join->rest;
    op->pads = join->kind == JOIN_LEFT;
}

static void check_key(const JoinNode *join)
{
    const Node *table = iso_node_input(&join->base, RIGHT);
    const ExprList *keys = &join->sides[RIGHT].keys;

    for (size_t c = 0; c < table->key.count; c++) {
        int column = table->key.items[c];
        bool equated = false;

        for (size_t k = 0; k < keys->count; k++) {
            const Expr *key =
                iso_expr_is_call(keys->items[k], "CAST") ? keys->items[k]->args[0] : keys->items[k];

            equated |= key->kind == EXPR_COLUMN && key->column == column;
        }
        if (!equated)
            iso_raise(ISO_ERROR_PLAN,
                      "the condition of a temporal join must equate the table's whole key with the "
                      "left input, and leaves out \"%s\"",
                      table->columns.items[column].name ? table->columns.items[column].name : "a column");
    }
}

Operator *iso_lower_temporal_join(const Lowering *lowering)
{
    const TemporalJoinNode *node = (const TemporalJoinNode *)lowering->node;
    const Node *left = iso_node_input(lowering->node, LEFT), *right = iso_node_input(lowering->node, RIGHT);
    TemporalJoinOperator *op =
        iso_operator_new(lowering->node, &iso_temporal_join_operator, sizeof *op, NULL);
    Expr *times[] = {node->time, iso_node_column(right, node->version_time)};

    check_key(&node->join);
    describe_pairing(&op->pairing, &node->join);
    for (int port = LEFT; port <= RIGHT; port++) {
        const ExprList *keys = &node->join.sides[port].keys;
        Operator *input = iso_projection_new(lowering->node, lowering->inputs.items[port], true);

        iso_operator_add_input(&op->pairing.base, input);
        op->time_columns[port] = iso_projection_add(input, times[port]);
        for (size_t k = 0; k < keys->count; k++)
            iso_operator_add_key(&op->pairing.base, port, iso_projection_add(input, keys->items[k]));
    }
    op->pairing.base.ttl = lowering->node->ttl;
    op->offset = node->offset;
    op->delay = iso_node_timing(left, node->time).offset - node->offset;
    op->strict_keys = node->join.strict_keys;
    return &op->pairing.base;
}

Operator *iso_lower_lookup_join(const Lowering *lowering)
{
    const JoinNode *node = (const JoinNode *)lowering->node;
    LookupOperator *op =
        iso_operator_new(&node->base, &iso_lookup_operator, sizeof *op, lowering->inputs.items[LEFT]);
    Operator *rows = iso_projection_new(&node->base, lowering->inputs.items[RIGHT], true);
    LookupTableOperator *table =
        iso_operator_new(&node->base, &iso_lookup_table_operator, sizeof *table, rows);
    const ExprList *keys = &node->sides[RIGHT].keys;

    for (size_t k = 0; k < keys->count; k++)
        ISO_APPEND(table->key, (Field){iso_projection_add(rows, keys->items[k]), keys->items[k]->type});
    iso_operator_mirror(&table->base);
    table->base.updating = false;
    table->stored = &op->pairing.stored;
    iso_operator_add_input(&op->pairing.base, &table->base);
    describe_pairing(&op->pairing, node);
    op->keys = node->sides[LEFT].keys;
    op->strict_keys = node->strict_keys;
    return &op->pairing.base;
}

/* A row that cannot be late gets the latest watermark that it can have met. */
Operator *iso_lower_versions(const Lowering *lowering)
{
    const VersionsNode *node = (const VersionsNode *)lowering->node;
    Operator *input = lowering->inputs.items[0];

    if (node->time_column >= 0 && !input->columns.items[node->time_column].timing.trails) {
        int64_t offset = input->columns.items[node->time_column].timing.offset;

        input = iso_projection_new(&node->base, input, true);
        ((ProjectOperator *)input)->exprs->items[COLUMN_WATERMARK] =
            iso_expr_shift(iso_expr_column(node->time_column, TYPE_OF(BIGINT)), -offset);
    }

    NormalizeOperator *op = iso_operator_new(&node->base, &iso_normalize_operator, sizeof *op, input);
    op->order_column = node->order;
    op->base.ttl = node->base.ttl;
    for (size_t k = 0; k < node->partition.count; k++)
        iso_operator_add_key(&op->base, 0, node->partition.items[k]);
    return &op->base;
}
