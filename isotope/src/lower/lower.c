/* Lowers each node of a job once, and then runs the passes over the operators. */
#include "lower/lower.h"

#include <assert.h>

#include "lower/plan.h"
#include "plan/aggregate.h"
#include "plan/join.h"
#include "plan/match.h"
#include "plan/over.h"
#include "plan/rank.h"
#include "plan/rows.h"
#include "plan/sink.h"
#include "plan/source.h"
#include "plan/temporal_join.h"
#include "plan/unnest.h"
#include "plan/window.h"

#define MOST_NODES 5000

static const struct {
    const NodeType *type;
    Operator *(*lower)(const Lowering *lowering);
} kinds[] = {
    {&iso_source_node, iso_lower_source},
    {&iso_sink_node, iso_lower_sink},
    {&iso_filter_node, iso_lower_filter},
    {&iso_project_node, iso_lower_project},
    {&iso_union_node, iso_lower_union},
    {&iso_unnest_node, iso_lower_unnest},
    {&iso_window_node, iso_lower_window},
    {&iso_aggregate_node, iso_lower_aggregate},
    {&iso_join_node, iso_lower_join},
    {&iso_rank_node, iso_lower_rank},
    {&iso_over_node, iso_lower_over},
    {&iso_temporal_join_node, iso_lower_temporal_join},
    {&iso_lookup_join_node, iso_lower_lookup_join},
    {&iso_versions_node, iso_lower_versions},
    {&iso_sessions_node, iso_lower_sessions},
    {&iso_match_node, iso_lower_match},
};

static Operator *lower_node(IsoPlan *plan, Panes *panes, const Node *node)
{
    Operator *op = (Operator *)*iso_node_map_at(&plan->lowered, (uintptr_t)node);
    Lowering lowering = {.node = node, .sharing = iso_panes_of(panes, node)};

    if (op)
        return op;
    if (plan->lowered.count > MOST_NODES)
        iso_raise(ISO_ERROR_PLAN, "the job has more than %d steps", MOST_NODES);
    for (size_t port = 0; port < node->inputs.count; port++) {
        Operator *input = lower_node(plan, panes, node->inputs.items[port]);

        ISO_APPEND(lowering.inputs, input);
    }
    iso_error_place(node->place);
    for (size_t i = 0; i < ISO_LENGTH(kinds); i++)
        op = kinds[i].type == node->type ? kinds[i].lower(&lowering) : op;
    assert(op && op->node == node);
    op->columns = node->columns;
    op->windows = node->windows;
    op->updating = node->updating;
    op->ordered = node->ordered;
    *iso_node_map_at(&plan->lowered, (uintptr_t)node) = op;
    ISO_APPEND(plan->nodes, node);
    return op;
}

/* Operators of the same meaning are told apart by their order. */
static void name_operators(IsoPlan *plan)
{
    NodeMap taken = {0};

    for (size_t id = 0; id < plan->operators.count; id++) {
        Operator *op = plan->operators.items[id];

        op->identity = iso_digest_text(op->node->meaning, op->type->name);
        while (*iso_node_map_at(&taken, op->identity))
            op->identity++;
        *iso_node_map_at(&taken, op->identity) = op;
    }
}

void iso_plan_lower(IsoPlan *plan, NodeList sinks)
{
    Operator **ends = ISO_NEW_ARRAY(Operator *, sinks.count);
    Panes panes = {0};

    iso_panes_find(&panes, sinks);
    for (size_t i = 0; i < sinks.count; i++)
        ends[i] = lower_node(plan, &panes, sinks.items[i]);
    iso_error_place(NULL);
    iso_plan_prune(plan, ends, sinks.count);
    iso_plan_track_updates(plan);
    iso_plan_admit_late_rows(plan);
    iso_plan_push_limits(plan);
    iso_plan_choose_routes(plan);
    name_operators(plan);
}
