/* Moves filters towards the sources. A row's watermark is fixed at its source, so no row becomes late by
 * that. */
#include "plan/rows.h"
#include "plan/unnest.h"
#include "plan/window.h"
#include "rewrite/rewrite.h"

/* The condition of a filter on a node of this type, or NULL. */
static Expr *filter_on(const Node *node, const NodeType *type)
{
    return node->type == &iso_filter_node && iso_node_input(node, 0)->type == type
               ? ((const FilterNode *)node)->condition
               : NULL;
}

const Node *iso_merge_filters(const Node *node)
{
    Expr *condition = filter_on(node, &iso_filter_node);

    if (!condition)
        return NULL;

    const FilterNode *earlier = (const FilterNode *)iso_node_input(node, 0);
    return iso_filter_new(node->place, iso_node_input(&earlier->base, 0),
                          iso_expr_and(earlier->condition, condition));
}

/* Moves the conjuncts for which `move` gives an expression over the input's input. One that stays may be what
 * keeps a later one from failing, so from there on only those move that cannot fail. */
static const Node *pass_input(const Node *node, Expr *(*move)(const Node *input, Expr *conjunct))
{
    const Node *input = iso_node_input(node, 0);
    ExprList conjuncts = {0};
    Expr *before = NULL, *after = NULL;

    iso_expr_conjuncts(((const FilterNode *)node)->condition, &conjuncts);
    for (size_t i = 0; i < conjuncts.count; i++) {
        Expr *conjunct = conjuncts.items[i],
             *moved = after && iso_expr_may_fail(conjunct) ? NULL : move(input, conjunct);

        before = iso_expr_and(before, moved);
        after = iso_expr_and(after, moved ? NULL : conjunct);
    }
    if (!before)
        return NULL;
    return iso_filter_new(
        node->place,
        iso_node_with_input(input, 0, iso_filter_new(node->place, iso_node_input(input, 0), before)), after);
}

static Expr *through_project(const Node *input, Expr *conjunct)
{
    const ProjectNode *project = (const ProjectNode *)input;

    for (size_t i = 0; i < project->outputs.count; i++)
        if (!iso_expr_is_cheap(project->outputs.items[i].expr) &&
            iso_expr_reads(conjunct, FIRST_COLUMN + (int)i, FIRST_COLUMN + (int)i + 1))
            return NULL;
    return iso_project_inline(project, conjunct);
}

const Node *iso_filter_before_project(const Node *node)
{
    return filter_on(node, &iso_project_node) ? pass_input(node, through_project) : NULL;
}

/* Both nodes repeat a row, with their own columns added. An UNNEST may also drop it. */
static Expr *through_repetition(const Node *input, Expr *conjunct)
{
    bool own = iso_expr_reads(conjunct, 0, FIRST_COLUMN) ||
               iso_expr_reads(conjunct, iso_node_width(iso_node_input(input, 0)), INT32_MAX);

    return own || iso_expr_reads_clock(conjunct) ||
                   (input->type == &iso_unnest_node && iso_expr_may_fail(conjunct))
               ? NULL
               : conjunct;
}

const Node *iso_filter_before_window(const Node *node)
{
    return filter_on(node, &iso_window_node) || filter_on(node, &iso_unnest_node)
               ? pass_input(node, through_repetition)
               : NULL;
}

const Node *iso_filter_before_union(const Node *node)
{
    Expr *condition = filter_on(node, &iso_union_node);

    if (!condition)
        return NULL;

    UnionNode *all = iso_node_copy(iso_node_input(node, 0));
    for (size_t port = 0; port < all->base.inputs.count; port++)
        all->base.inputs.items[port] = iso_filter_new(node->place, all->base.inputs.items[port],
                                                      iso_expr_substitute(condition, all->exprs[port].items));
    return iso_node_finish(all);
}
