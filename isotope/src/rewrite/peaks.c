/* Where a window's groups are joined to their own extreme or to their first few, only the leading groups can
 * have a partner, and only they make the extreme. So a ranking goes before both sides, and the join stays as
 * it is. */
#include "plan/aggregate.h"
#include "plan/join.h"
#include "plan/rank.h"
#include "plan/rows.h"
#include "rewrite/rewrite.h"

/* A node that gives the first values of each partition of `groups`. All columns are those of `groups`. */
typedef struct {
    const Node *node, *groups;
    ColumnList partition;
    SortKey order;
    int64_t n;
    int *copies; /* for each column of `node`, the one that it takes its value from, or -1 */
} Peak;

/* The column of the node's origin that an expression over the node is, or -1. */
static int origin_column(const Node *node, Expr *expr)
{
    expr = iso_rows_trace(node, expr);
    return expr->kind == EXPR_COLUMN ? expr->column : -1;
}

static bool read_extreme(Peak *peak, const AggregateNode *aggregate, const Node *input)
{
    const MeasureCall *call = aggregate->measures.items;

    if (aggregate->measures.count != 1 ||
        (call->measure.kind != MEASURE_MAX && call->measure.kind != MEASURE_MIN))
        return false;
    for (size_t k = 0; k < aggregate->keys.count; k++) {
        peak->copies[FIRST_COLUMN + k] = origin_column(input, aggregate->keys.items[k]);
        ISO_APPEND(peak->partition, peak->copies[FIRST_COLUMN + k]);
    }
    peak->order = (SortKey){origin_column(input, call->argument), call->measure.kind == MEASURE_MAX,
                            .nulls_high = call->measure.kind == MEASURE_MIN};
    peak->copies[FIRST_COLUMN + aggregate->keys.count] = peak->order.column;
    peak->n = 1;
    return true;
}

static bool read_ranking(Peak *peak, const RankNode *rank, const Node *input)
{
    if (rank->order.count == 0 || (rank->rule != RANK_ROWS && rank->rule != RANK_WITH_TIES))
        return false;
    for (int c = 0; c < iso_node_width(input); c++)
        peak->copies[c] = origin_column(input, iso_node_column(input, c));
    for (size_t k = 0; k < rank->partition.count; k++)
        ISO_APPEND(peak->partition, peak->copies[rank->partition.items[k]]);
    peak->order = rank->order.items[0];
    peak->order.column = peak->copies[peak->order.column];
    peak->n = rank->n;
    return true;
}

/* Among floating-point values, the order of a ranking is not that of a comparison. */
static bool is_plain(const Node *groups, int column)
{
    return column >= 0 && !iso_type_is_real(groups->columns.items[column].type) &&
           !iso_type_is_nested(groups->columns.items[column].type);
}

static bool find_peak(Peak *peak)
{
    const Node *node = peak->node;
    bool ranks = node->type == &iso_rank_node;

    if ((!ranks && node->type != &iso_aggregate_node) || peak->groups->type != &iso_aggregate_node ||
        ((const AggregateNode *)peak->groups)->mode != GROUPS_WINDOW)
        return false;

    const Node *input = iso_node_input(node, 0), *below = input;
    while (below->type == &iso_project_node)
        below = iso_node_input(below, 0);
    peak->copies = ISO_NEW_ARRAY(int, iso_node_width(node));
    for (int c = 0; c < iso_node_width(node); c++)
        peak->copies[c] = -1;

    bool found = below == peak->groups && (ranks ? read_ranking(peak, (const RankNode *)node, input)
                                                 : read_extreme(peak, (const AggregateNode *)node, input));
    for (size_t k = 0; found && k < peak->partition.count; k++)
        found = is_plain(peak->groups, peak->partition.items[k]);
    return found && is_plain(peak->groups, peak->order.column);
}

/* Whether the condition compares a column of the groups, on `port`, with the peak's copy of it in this way.
 */
static bool compares(const JoinNode *join, int port, const Peak *peak, int column, const char *how,
                     const char *mirrored)
{
    ExprList conjuncts = {0};

    iso_expr_conjuncts(join->condition, &conjuncts);
    for (size_t i = 0; i < 2 * conjuncts.count; i++) {
        const Expr *test = conjuncts.items[i / 2];
        bool swapped = i % 2;

        if (!iso_expr_is_call(test, swapped ? mirrored : how) ||
            iso_join_side_of(join, test->args[swapped]) != port ||
            iso_join_side_of(join, test->args[!swapped]) != !port)
            continue;

        int own = origin_column(iso_node_input(&join->base, port),
                                iso_join_move_down(join, port, test->args[swapped])),
            other = origin_column(iso_node_input(&join->base, !port),
                                  iso_join_move_down(join, !port, test->args[!swapped]));
        if (own == column && other >= 0 && peak->copies[other] == column)
            return true;
    }
    return false;
}

static bool asks_for_peak(const JoinNode *join, int port, const Peak *peak)
{
    bool falls = peak->order.descending;

    for (size_t k = 0; k < peak->partition.count; k++)
        if (!compares(join, port, peak, peak->partition.items[k], "=", "="))
            return false;
    /* What is at least as good as a first value is among the first, too. */
    return compares(join, port, peak, peak->order.column, "=", "=") ||
           compares(join, port, peak, peak->order.column, falls ? ">=" : "<=", falls ? "<=" : ">=");
}

/* Whether what follows may count on as much of the one's times as of the other's. */
static bool same_times(const Node *a, const Node *b)
{
    bool same = a->updating == b->updating;

    for (int c = FIRST_COLUMN; c < iso_node_width(a); c++)
        same &= a->columns.items[c].timing.kind == b->columns.items[c].timing.kind;
    return same;
}

static const Node *rank_groups(const Node *node, int port)
{
    const Node *rows = iso_node_input(node, port), *peaks = iso_node_input(node, !port);
    Peak peak = {iso_rows_origin(peaks), .groups = iso_rows_origin(rows)};

    if (!find_peak(&peak) || !asks_for_peak((const JoinNode *)node, port, &peak))
        return NULL;

    RankNode *rank = iso_node_new(&iso_rank_node, peak.node->place, peak.groups);
    rank->partition = peak.partition;
    ISO_APPEND(rank->order, peak.order);
    rank->n = peak.n;
    rank->rule = RANK_WITH_TIES;

    const Node *leaders = iso_node_finish(rank);
    if (!same_times(leaders, peak.groups))
        return NULL;

    const Node *first =
        iso_node_with_input(peak.node, 0, iso_rows_replace_origin(iso_node_input(peak.node, 0), leaders));
    Node *join = iso_node_copy(node);
    join->inputs.items[port] = iso_rows_replace_origin(rows, leaders);
    join->inputs.items[!port] = iso_rows_replace_origin(peaks, first);
    return iso_node_finish(join);
}

const Node *iso_rank_before_peak_join(const Node *node)
{
    const JoinNode *join = (const JoinNode *)node;

    if (node->type != &iso_join_node || !join->condition ||
        (join->kind != JOIN_INNER && join->kind != JOIN_SEMI))
        return NULL;

    const Node *ranked = rank_groups(node, LEFT);
    return ranked ? ranked : rank_groups(node, RIGHT);
}
