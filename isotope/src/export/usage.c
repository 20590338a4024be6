/* Works out, from the sinks back, what is used of each node. The columns are those that its operator keeps.
 */
#include "export/usage.h"

#include "plan/aggregate.h"
#include "plan/join.h"
#include "plan/rank.h"
#include "plan/rows.h"
#include "plan/sink.h"
#include "plan/window.h"

Usage *iso_usage_of(PlanUsage *plan, const Node *node)
{
    return (Usage *)*iso_node_map_at(&plan->usages, (uintptr_t)node);
}

static void list_node(PlanUsage *plan, const Node *node)
{
    if (iso_usage_of(plan, node))
        return;
    for (size_t port = 0; port < node->inputs.count; port++)
        list_node(plan, node->inputs.items[port]);

    Usage *usage = ISO_NEW(Usage);
    usage->columns = ISO_NEW_ARRAY(bool, node->columns.count);
    *iso_node_map_at(&plan->usages, (uintptr_t)node) = usage;
    ISO_APPEND(plan->nodes, node);
}

typedef struct {
    NodeVisitor base;
    PlanUsage *plan;
    const Node *node;
} Marker;

static Expr *mark_reads(NodeVisitor *visitor, const Node *copy, int port, Expr *expr)
{
    const Marker *marker = (const Marker *)visitor;
    const Node *read = port == OWN_COLUMNS ? marker->node : iso_node_input(copy, port);

    iso_expr_mark_columns(expr, iso_usage_of(marker->plan, read)->columns);
    return expr;
}

static bool computes_columns(const Node *node)
{
    return node->type == &iso_project_node || node->type == &iso_union_node;
}

/* What a column of the node is in one input, or NULL. */
static Expr *origin_of(const Node *node, int port, int column)
{
    const Node *input = iso_node_input(node, port);

    if (node->type == &iso_union_node)
        return ((const UnionNode *)node)->exprs[port].items[column];
    if (node->type == &iso_project_node && column >= FIRST_COLUMN)
        return ((const ProjectNode *)node)->outputs.items[column - FIRST_COLUMN].expr;
    if (node->type == &iso_aggregate_node || (column < FIRST_COLUMN && node->inputs.count > 1))
        return NULL;
    column -= port ? iso_node_width(iso_node_input(node, LEFT)) - FIRST_COLUMN : 0;
    return column >= (port ? FIRST_COLUMN : 0) && column < iso_node_width(input)
               ? iso_node_column(input, column)
               : NULL;
}

static void add_own_needs(const Node *node, Usage *input)
{
    if (node->type == &iso_window_node) {
        const WindowNode *window = (const WindowNode *)node;

        input->session |= window->kind == WINDOW_SESSION;
        input->columns[COLUMN_WATERMARK] |= window->kind == WINDOW_FIXED && window->timing.trails;
    } else if (node->type == &iso_rank_node) {
        const RankNode *rank = (const RankNode *)node;

        input->order |= rank->ties == TIES_EARLIER_FIRST || rank->ties == TIES_LATER_FIRST;
        input->columns[COLUMN_WATERMARK] |= rank->emits_first && rank->order.count;
        if (rank->settling_column >= 0)
            input->columns[rank->settling_column] = true;
    }
}

static void pass_usage(PlanUsage *plan, const Node *node)
{
    const Usage *own = iso_usage_of(plan, node);
    bool row_by_row = node->type == &iso_project_node || node->type == &iso_filter_node;

    if (!computes_columns(node))
        node->type->visit(iso_node_copy(node), &(Marker){{.expr = mark_reads}, plan, node}.base);
    for (int port = 0; port < (int)node->inputs.count; port++) {
        Usage *input = iso_usage_of(plan, iso_node_input(node, port));

        for (int c = 0; c < iso_node_width(node); c++) {
            bool used = own->columns[c] || (node->type == &iso_sink_node && c >= FIRST_COLUMN);
            Expr *origin = used ? origin_of(node, port, c) : NULL;

            if (origin)
                iso_expr_mark_columns(origin, input->columns);
        }
        input->order |= own->order && node->ordered;
        input->session |= own->session && node->type != &iso_aggregate_node;
        input->ungrouped |= row_by_row ? own->ungrouped : node->type != &iso_aggregate_node;
        add_own_needs(node, input);
    }
}

PlanUsage iso_usage_find(NodeList sinks)
{
    PlanUsage plan = {0};

    for (size_t i = 0; i < sinks.count; i++)
        list_node(&plan, sinks.items[i]);
    for (size_t i = plan.nodes.count; i-- > 0;)
        pass_usage(&plan, plan.nodes.items[i]);
    return plan;
}
