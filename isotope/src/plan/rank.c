/* Works out when a ranking emits, and what it can free. */
#include "plan/rank.h"

#include "expr/session.h"

static Timing find_closing(RankNode *rank)
{
    const Column *columns = rank->base.columns.items;
    Timing *keys = ISO_NEW_ARRAY(Timing, rank->partition.count), closing = {0};

    rank->closing_column = -1;
    for (size_t k = 0; k < rank->partition.count; k++)
        keys[k] = columns[rank->partition.items[k]].timing;
    for (size_t k = 0; k < rank->partition.count; k++) {
        if (iso_timing_closes(keys, rank->partition.count, k) && iso_timing_beats(keys[k], closing)) {
            closing = keys[k];
            rank->closing_column = rank->partition.items[k];
        }
    }
    return closing;
}

void iso_node_keep_family(Node *node, Timing awaited)
{
    for (size_t c = 0; c < node->columns.count; c++) {
        Timing *timing = &node->columns.items[c].timing;

        timing->trails = false;
        *timing = !iso_timing_follows(*timing, awaited) ? (Timing){0}
                  : node->updating                      ? iso_timing_when_updating(*timing)
                                                        : *timing;
    }
}

static Ties choose_ties(const RankNode *rank, const Node *input)
{
    if (rank->rule == RANK_WITH_TIES || rank->rule == RANK_DENSE)
        return TIES_KEPT;
    if (rank->order.count ? !input->ordered : rank->rule == RANK_ROWS && (!input->ordered || input->updating))
        return TIES_BY_VALUE;
    return rank->rule == RANK_LAST ? TIES_LATER_FIRST : TIES_EARLIER_FIRST;
}

static void derive_key(RankNode *rank)
{
    Node *node = &rank->base;
    int number = rank->numbered ? iso_node_add_column(node, NULL, TYPE_OF(BIGINT)) : -1;

    if (rank->ties == TIES_KEPT || (rank->n > 1 && (node->has_key || !rank->numbered)))
        return;
    node->has_key = true;
    node->key = rank->partition;
    ISO_OWN(node->key);
    if (rank->n > 1)
        ISO_APPEND(node->key, number);
}

/* In a script, a first row on the watermark is taken, as in Flink, and may be late for what follows. */
static void derive_first_times(Node *node, Timing first)
{
    const Columns *given = &iso_node_input(node, 0)->columns;

    iso_node_keep_family(node, first);
    for (size_t c = 0; iso_session()->sql && c < given->count; c++)
        node->columns.items[c].timing.trails =
            given->items[c].timing.trails && iso_timing_follows(given->items[c].timing, first);
}

static void rank_derive(Node *node)
{
    RankNode *rank = (RankNode *)node;
    const Node *input = iso_node_input(node, 0);

    iso_node_mirror(node);

    Timing closing = find_closing(rank),
           first = rank->order.count ? input->columns.items[rank->order.items[0].column].timing : (Timing){0};
    bool for_good = rank->rule == RANK_FIRST && rank->closing_column < 0 && !input->updating &&
                    (!rank->order.count || first.kind >= TIME_EVENT);
    rank->ties = choose_ties(rank, input);
    rank->emits_first = for_good && rank->n == 1;
    rank->waits = !for_good && (rank->final || closing.kind == TIME_WINDOW);
    rank->settling_column = -1;
    for (int c = 0; input->updating && c < iso_node_width(input); c++)
        if (iso_timing_is_firm(input->columns.items[c].timing))
            rank->settling_column = c;
    node->updating = !for_good && !rank->waits;
    node->ordered =
        iso_session()->sql && !rank->partition.count && !node->updating && (input->ordered || rank->waits);
    if (!for_good)
        iso_node_keep_family(node, closing);
    else if (rank->order.count)
        derive_first_times(node, first);
    derive_key(rank);
}

static void rank_visit(Node *node, NodeVisitor *visitor)
{
    RankNode *rank = (RankNode *)node;

    ISO_OWN(rank->partition);
    ISO_OWN(rank->order);
    for (size_t k = 0; k < rank->partition.count; k++)
        iso_visit_column(visitor, node, 0, rank->partition.items[k]);
    for (size_t k = 0; k < rank->order.count; k++) {
        iso_visit_number(visitor, rank->order.items[k].descending + 2 * rank->order.items[k].nulls_high);
        iso_visit_column(visitor, node, 0, rank->order.items[k].column);
    }
    iso_visit_number(visitor, rank->n);
    iso_visit_number(visitor, rank->rule + 16 * rank->numbered + 32 * rank->final);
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
