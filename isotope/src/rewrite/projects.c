/* Merges projections into what reads them. */
#include "plan/aggregate.h"
#include "plan/rank.h"
#include "plan/rows.h"
#include "rewrite/rewrite.h"

static Expr *inline_expr(NodeVisitor *visitor, const Node *node, int port, Expr *expr)
{
    (void)visitor;
    return iso_project_inline((const ProjectNode *)iso_node_input(node, port), expr);
}

/* Only a projection that computes next to nothing, so that no work is repeated and no expression grows. */
static const Node *absorb_input(const Node *node)
{
    const ProjectNode *project = (const ProjectNode *)iso_node_input(node, 0);

    if (project->base.type != &iso_project_node)
        return NULL;
    for (size_t i = 0; i < project->outputs.count; i++)
        if (!iso_expr_is_cheap(project->outputs.items[i].expr) && iso_node_reads(node, FIRST_COLUMN + (int)i))
            return NULL;

    Node *merged = iso_node_copy(node);
    merged->type->visit(merged, &(NodeVisitor){.expr = inline_expr});
    merged->inputs.items[0] = iso_node_input(&project->base, 0);
    return iso_node_finish(merged);
}

const Node *iso_merge_projects(const Node *node)
{
    return node->type == &iso_project_node ? absorb_input(node) : NULL;
}

/* An aggregation then sees the window that it follows, and two that differ only in names become one. */
const Node *iso_project_into_aggregate(const Node *node)
{
    return node->type == &iso_aggregate_node ? absorb_input(node) : NULL;
}

/* Among inserts, a distinct row is final as soon as it has come. */
const Node *iso_distinct_as_first(const Node *node)
{
    const AggregateNode *distinct = (const AggregateNode *)node;

    if (node->type != &iso_aggregate_node || distinct->measures.count || distinct->time_key >= 0 ||
        iso_node_input(node, 0)->updating)
        return NULL;

    ProjectNode *keys = iso_project_begin(node->place, iso_node_input(node, 0), FIRST_COLUMN);
    RankNode *first = iso_node_new(&iso_rank_node, node->place, &keys->base);
    for (size_t k = 0; k < distinct->keys.count; k++) {
        Expr *key = distinct->keys.items[k];

        /* A row that came late must not be left out further on. */
        bool timed = iso_node_timing(iso_node_input(node, 0), key).kind != TIME_NONE;
        ISO_APPEND(first->partition, iso_project_add(keys, node->columns.items[FIRST_COLUMN + k].name,
                                                     timed ? iso_expr_untimed(key) : key));
    }
    iso_node_finish(keys);
    first->n = 1;
    first->rule = RANK_FIRST;
    return iso_node_finish(first);
}
