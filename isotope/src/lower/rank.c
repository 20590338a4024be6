/* Lowers a ranking: a top n, unless it can do with less state. */
#include "plan/rank.h"
#include "expr/session.h"
#include "lower/lower.h"
#include "ops/first.h"
#include "ops/topn.h"

/* Flink takes a first row that is on its watermark, which is a millisecond behind ours. */
static Operator *lower_first(const RankNode *node, Operator *input)
{
    int time = node->order.count ? node->order.items[0].column : -1;
    FirstOperator *op =
        iso_operator_new(&node->base, &iso_first_operator, sizeof *op,
                         time < 0 ? input : iso_drop_late(&node->base, input, time, iso_session()->sql));

    op->time_column = time;
    op->ordered_input = input->ordered;
    return &op->base;
}

static int64_t ttl_of(const RankNode *node)
{
    return node->waits || node->closing_column >= 0 ? 0 : node->base.ttl;
}

static Operator *lower_topn(const RankNode *node, Operator *input)
{
    bool is_short = node->n >= 1 && node->n <= SHORT_LIST_ROWS && node->ties != TIES_KEPT &&
                    !input->updating && !ttl_of(node);
    TopNOperator *op = iso_operator_new(
        &node->base, is_short ? &iso_topn_list_operator : &iso_topn_tree_operator, sizeof *op,
        node->closing_column < 0 ? input : iso_drop_late(&node->base, input, node->closing_column, 0));

    op->order = node->order;
    ISO_OWN(op->order);
    op->n = node->n;
    op->ties = node->ties;
    op->dense = node->rule == RANK_DENSE;
    op->waits = node->waits;
    op->number_column = node->numbered ? (int)input->columns.count : -1;
    op->closing_column = node->closing_column;
    op->settling_column = node->settling_column;
    return &op->base;
}

Operator *iso_lower_rank(const Lowering *lowering)
{
    const RankNode *node = (const RankNode *)lowering->node;
    Operator *op = (node->emits_first ? lower_first : lower_topn)(node, lowering->inputs.items[0]);

    op->ttl = ttl_of(node);
    for (size_t k = 0; k < node->partition.count; k++)
        iso_operator_add_key(op, 0, node->partition.items[k]);
    return op;
}
