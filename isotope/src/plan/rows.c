/* Filters and projections. */
#include "plan/rows.h"

static void filter_derive(Node *node)
{
    iso_node_mirror(node);
    node->sieve = iso_node_sieve_of(node, ((FilterNode *)node)->condition);
}

static void filter_visit(Node *node, NodeVisitor *visitor)
{
    iso_visit_expr(visitor, node, 0, &((FilterNode *)node)->condition);
}

const NodeType iso_filter_node = {"filter", sizeof(FilterNode), .derive = filter_derive,
                                  .visit = filter_visit};

const Node *iso_filter_new(const char *place, const Node *input, Expr *condition)
{
    if (!condition)
        return input;

    FilterNode *filter = iso_node_new(&iso_filter_node, place, input);
    filter->condition = condition;
    return iso_node_finish(filter);
}

static int find_output(const ProjectNode *project, int column)
{
    for (size_t i = 0; i < project->outputs.count; i++)
        if (project->outputs.items[i].expr->kind == EXPR_COLUMN &&
            project->outputs.items[i].expr->column == column)
            return FIRST_COLUMN + (int)i;
    return -1;
}

static void project_derive(Node *node)
{
    const ProjectNode *project = (const ProjectNode *)node;
    const Node *input = iso_node_input(node, 0);

    iso_node_mirror(node);
    node->columns.count = FIRST_COLUMN;
    node->columns.items[COLUMN_WINDOW_START].name = node->columns.items[COLUMN_WINDOW_END].name = NULL;
    for (size_t i = 0; i < project->outputs.count; i++) {
        Projection output = project->outputs.items[i];

        ISO_APPEND(node->columns,
                   (Column){output.name, output.side, output.expr->type, iso_node_timing(input, output.expr),
                            iso_node_meaning_of(input, output.expr)});
    }
    for (size_t k = 0; k < node->key.count; k++)
        node->has_key &= (node->key.items[k] = find_output(project, node->key.items[k])) >= 0;
}

static void project_visit(Node *node, NodeVisitor *visitor)
{
    ProjectNode *project = (ProjectNode *)node;

    ISO_OWN(project->outputs);
    for (size_t i = 0; i < project->outputs.count; i++) {
        visitor->digest = iso_digest_text(visitor->digest, project->outputs.items[i].name);
        iso_visit_expr(visitor, node, 0, &project->outputs.items[i].expr);
    }
}

const NodeType iso_project_node = {"project", sizeof(ProjectNode), .derive = project_derive,
                                   .visit = project_visit};

ProjectNode *iso_project_begin(const char *place, const Node *input, int end)
{
    ProjectNode *project = iso_node_new(&iso_project_node, place, input);

    iso_project_add_columns(project, FIRST_COLUMN, end);
    return project;
}

int iso_project_add(ProjectNode *project, const char *name, Expr *expr)
{
    if (name)
        iso_expr_label(expr, iso_format("the column \"%s\"", name));
    ISO_APPEND(project->outputs, (Projection){.name = name, .expr = expr});
    return FIRST_COLUMN + (int)project->outputs.count - 1;
}

void iso_project_add_columns(ProjectNode *project, int first, int end)
{
    const Node *input = iso_node_input(&project->base, 0);

    for (int c = first; c < end; c++)
        ISO_APPEND(project->outputs, (Projection){input->columns.items[c].name, iso_node_column(input, c),
                                                  input->columns.items[c].side});
}

static Expr *inline_column(Expr *part, void *project)
{
    if (part->kind != EXPR_COLUMN || part->column < FIRST_COLUMN)
        return NULL;
    return ((const ProjectNode *)project)->outputs.items[part->column - FIRST_COLUMN].expr;
}

Expr *iso_project_inline(const ProjectNode *project, Expr *expr)
{
    return iso_expr_replace(expr, inline_column, (void *)project);
}

int iso_node_materialize(const Node **node, const char *place, Expr *value)
{
    if (value->kind == EXPR_COLUMN)
        return value->column;

    ProjectNode *project = iso_project_begin(place, *node, iso_node_width(*node));
    int column = iso_project_add(project, NULL, value);
    *node = iso_node_finish(project);
    return column;
}

const Node *iso_rows_origin(const Node *node)
{
    while (node->type == &iso_filter_node || node->type == &iso_project_node)
        node = iso_node_input(node, 0);
    return node;
}

Expr *iso_rows_trace(const Node *node, Expr *expr)
{
    for (const Node *origin = iso_rows_origin(node); node != origin; node = iso_node_input(node, 0))
        if (node->type == &iso_project_node)
            expr = iso_project_inline((const ProjectNode *)node, expr);
    return expr;
}

const Node *iso_rows_replace_origin(const Node *node, const Node *origin)
{
    if (node->type != &iso_filter_node && node->type != &iso_project_node)
        return origin;
    return iso_node_with_input(node, 0, iso_rows_replace_origin(iso_node_input(node, 0), origin));
}
