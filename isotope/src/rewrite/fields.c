/* Reads a ROW's field as a column of its own, from as near the source as it can. The ROW is then decoded and
 * kept only if something needs all of it. */
#include "plan/aggregate.h"
#include "plan/rows.h"
#include "plan/source.h"
#include "plan/window.h"
#include "rewrite/rewrite.h"

static Expr *field_of(const Expr *field, Expr *row)
{
    return iso_expr_field(row, field->args[0]->type.children->items[field->variant].name);
}

static Expr *expose_in_project(const Node **node, Expr *field)
{
    ProjectNode *project = iso_node_copy(*node);
    Expr *row = project->outputs.items[field->args[0]->column - FIRST_COLUMN].expr;

    if (!iso_expr_is_cheap(row))
        return NULL;

    int column = iso_project_add(project, NULL, field_of(field, row));
    return iso_node_column(*node = iso_node_finish(project), column);
}

/* A column of `*node` with this field of one of its columns, or NULL. The node may gain a last column. */
static Expr *expose(const Node **node, Expr *field)
{
    const NodeType *type = (*node)->type;

    if (type == &iso_source_node)
        return iso_source_flatten((const SourceNode *)*node, field);
    if (type == &iso_project_node)
        return expose_in_project(node, field);
    if (type != &iso_filter_node && type != &iso_window_node)
        return NULL;

    const Node *input = iso_node_input(*node, 0);
    Expr *column = expose(&input, field);
    if (column && input != iso_node_input(*node, 0))
        *node = iso_node_with_input(*node, 0, input);
    return column;
}

typedef struct {
    NodeVisitor base;
    const Node *input;
    bool changed;
} Exposer;

static Expr *replace_field(Expr *part, void *context)
{
    Exposer *exposer = context;

    if (!iso_expr_is_call(part, "ROW FIELD") || part->args[0]->kind != EXPR_COLUMN)
        return NULL;

    Expr *column = expose(&exposer->input, part);
    if (!column || column->kind != EXPR_COLUMN)
        return NULL;
    exposer->changed = true;
    return column;
}

static Expr *replace_fields(NodeVisitor *visitor, const Node *node, int port, Expr *expr)
{
    (void)node, (void)port;
    return iso_expr_replace(expr, replace_field, visitor);
}

const Node *iso_read_fields_at_source(const Node *node)
{
    if (node->type != &iso_project_node && node->type != &iso_filter_node &&
        node->type != &iso_aggregate_node)
        return NULL;

    Node *reader = iso_node_copy(node);
    Exposer exposer = {{.expr = replace_fields}, .input = iso_node_input(node, 0)};
    reader->type->visit(reader, &exposer.base);
    if (!exposer.changed ||
        (node->type == &iso_filter_node && iso_node_width(exposer.input) != iso_node_width(node)))
        return NULL;
    reader->inputs.items[0] = exposer.input;
    return iso_node_finish(reader);
}
