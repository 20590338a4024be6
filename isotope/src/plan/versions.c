/* Turns a deduplication into the versions of each key. */
#include "plan/rank.h"
#include "plan/rows.h"
#include "plan/temporal_join.h"

static void versions_derive(Node *base)
{
    VersionsNode *node = (VersionsNode *)base;

    iso_node_mirror(base);
    base->updating = base->has_key = true;
    base->ordered = false;
    base->key = node->partition;
    node->time_column = node->order >= 0
                            ? node->order
                            : iso_event_time_column(&base->columns, FIRST_COLUMN, iso_node_width(base));
    for (int c = 0; c < iso_node_width(base); c++) {
        Timing *timing = &base->columns.items[c].timing;

        if (c == node->time_column &&
            (timing->kind < TIME_EVENT || timing->domain != EVENT_TIME || timing->zone))
            node->time_column = -1;
        *timing = c == node->time_column ? iso_timing_versioned(timing->offset) : (Timing){0};
    }
}

static void versions_visit(Node *base, NodeVisitor *visitor)
{
    VersionsNode *node = (VersionsNode *)base;

    ISO_OWN(node->partition);
    for (size_t k = 0; k < node->partition.count; k++)
        iso_visit_column(visitor, base, 0, node->partition.items[k]);
    iso_visit_number(visitor, node->order >= 0);
    if (node->order >= 0)
        iso_visit_column(visitor, base, 0, node->order);
}

const NodeType iso_versions_node = {"versions", sizeof(VersionsNode), .keeps_state = true,
                                    .derive = versions_derive, .visit = versions_visit};

const Node *iso_with_versions(const Node *node)
{
    const RankNode *rank = (const RankNode *)iso_rows_origin(node);

    if (rank->base.type != &iso_rank_node || rank->rule != RANK_LAST || !rank->base.updating ||
        iso_node_input(&rank->base, 0)->updating)
        return node;

    VersionsNode *versions =
        iso_node_new(&iso_versions_node, rank->base.place, iso_node_input(&rank->base, 0));
    versions->partition = rank->partition;
    versions->order = rank->order.count ? rank->order.items[0].column : -1;
    iso_node_finish(versions);
    return versions->time_column < 0 ? node : iso_rows_replace_origin(node, &versions->base);
}
