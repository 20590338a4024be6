/* Builds the elements that work a row at a time: Filter, Map and Union. */
#include "pipeline/element.h"

const Node *iso_build_filter(const Element *element)
{
    const Node *input = element->inputs.items[0];

    return iso_filter_new(element->place, input,
                          iso_expr_condition(iso_bind_property(element, "condition", &input->columns)));
}

const Node *iso_build_map(const Element *element)
{
    ProjectNode *project = iso_project_begin(element->place, element->inputs.items[0], FIRST_COLUMN);
    ColumnScope scope = iso_scope_of(&element->inputs.items[0]->columns);

    iso_bind_select(element, &scope.base, project);
    if (project->outputs.count == 0)
        iso_raise(ISO_ERROR_PLAN, "select must name at least one column");
    return iso_node_finish(project);
}

/* Inputs are matched by column name, and their types are widened to a common one. */
static void add_union_column(const Element *element, UnionNode *node, const char *name)
{
    Type type = TYPE_OF(NULL);

    for (size_t port = 0; port < element->inputs.count; port++) {
        const Columns *columns = &element->inputs.items[port]->columns;

        iso_error_place(iso_format("%s, input %zu", element->place, port + 1));

        Expr *expr = iso_column_expr(columns, iso_column_named(columns, name));
        if (!iso_type_common(type, expr->type, &type))
            iso_raise(ISO_ERROR_PLAN, "\"%s\" is %s here but %s in an earlier input", name,
                      iso_type_name(expr->type), iso_type_name(type));
        ISO_APPEND(node->values.items[port], expr);
    }
    iso_error_place(element->place);
    for (size_t port = 0; port < element->inputs.count; port++) {
        Expr **expr = &node->values.items[port].items[node->names.count];

        *expr = iso_expr_cast(*expr, type, false);
    }
    ISO_APPEND(node->names, name);
}

const Node *iso_build_union(const Element *element)
{
    UnionNode *node = iso_node_new(&iso_union_node, element->place, NULL);
    const Columns *first = &element->inputs.items[0]->columns;
    ColumnList names = iso_visible_columns(first);

    node->base.inputs = element->inputs;
    for (size_t port = 0; port < element->inputs.count; port++) {
        size_t count = iso_visible_columns(&element->inputs.items[port]->columns).count;

        if (count != names.count)
            iso_raise(ISO_ERROR_PLAN,
                      "input %zu has %zu columns and input 1 has %zu; give them the same with a <Map>",
                      port + 1, count, names.count);
        ISO_APPEND(node->values, (ExprList){0});
    }
    for (size_t i = 0; i < names.count; i++)
        add_union_column(element, node, iso_column_label(first, names.items[i]));
    return iso_node_finish(node);
}
