/* Works out when a ranking emits, and what it can free. */
#include "plan/rank.h"

static Timing find_closing(RankNode *rank)
{
    const Column *columns = rank->base.columns.items;
    Timing *keys = ISO_NEW_ARRAY(Timing, rank->partition.count), closing = {0};

    rank->closing_column = -1;
    for (size_t k = 0; k < rank->partition.count; k++)
        keys[k] = columns[rank->partition.items[k]].timing;
    for (size_t k = 0; k < rank->partition.count; k++) {
        if (iso_timing_closes(keys, rank->partition.count, k) && keys[k].kind > closing.kind) {
            closing = keys[k];
            rank->closing_column = rank->partition.items[k];
        }
    }
    return closing;
}

/* Any other value may be emitted or retracted long after the watermark. */
static void keep_family(Node *node, int family)
{
    for (size_t c = 0; c < node->columns.count; c++) {
        Timing *timing = &node->columns.items[c].timing;

        timing->trails = false;
        *timing = timing->family != family ? (Timing){0}
                  : node->updating         ? iso_timing_when_updating(*timing)
                                           : *timing;
    }
}

static Ties choose_ties(const RankNode *rank, bool ordered)
{
    if (rank->rule == RANK_WITH_TIES)
        return TIES_KEPT;
    if (!ordered && (rank->order.count || rank->rule == RANK_ROWS))
        return TIES_BY_VALUE;
    return rank->rule == RANK_LAST ? TIES_LATER_FIRST : TIES_EARLIER_FIRST;
}

static void rank_derive(Node *node)
{
    RankNode *rank = (RankNode *)node;
    const Node *input = iso_node_input(node, 0);

    iso_node_mirror(node);
    node->ordered = false;
    if (rank->n == 1 && rank->rule != RANK_WITH_TIES) {
        node->has_key = true;
        node->key = rank->partition;
    }

    Timing closing = find_closing(rank),
           first = rank->order.count ? input->columns.items[rank->order.items[0].column].timing : (Timing){0};
    rank->ties = choose_ties(rank, input->ordered);
    rank->emits_first = rank->rule == RANK_FIRST && rank->closing_column < 0 && !input->updating &&
                        (!rank->order.count || first.kind >= TIME_EVENT);
    rank->settling_column = -1;
    for (int c = 0; input->updating && c < iso_node_width(input); c++)
        if (iso_timing_is_firm(input->columns.items[c].timing))
            rank->settling_column = c;
    node->updating = !rank->emits_first && closing.kind != TIME_WINDOW;
    if (!rank->emits_first || rank->order.count)
        keep_family(node, rank->emits_first ? first.family : closing.family);
}

static void rank_visit(Node *node, NodeVisitor *visitor)
{
    RankNode *rank = (RankNode *)node;

    ISO_OWN(rank->partition);
    ISO_OWN(rank->order);
    for (size_t k = 0; k < rank->partition.count; k++)
        iso_visit_column(visitor, node, 0, rank->partition.items[k]);
    for (size_t k = 0; k < rank->order.count; k++) {
        iso_visit_number(visitor, rank->order.items[k].descending);
        iso_visit_column(visitor, node, 0, rank->order.items[k].column);
    }
    iso_visit_number(visitor, rank->n);
    iso_visit_number(visitor, rank->rule);
}

static void rank_partition_by(Node *node, int column)
{
    ISO_APPEND(((RankNode *)node)->partition, column);
}

const NodeType iso_rank_node = {"rank",
                                sizeof(RankNode),
                                .keeps_state = true,
                                .derive = rank_derive,
                                .visit = rank_visit,
                                .partition_by = rank_partition_by};
