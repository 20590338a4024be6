/* Builds an Aggregate: the aggregation, and a projection of its keys and its select. */
#include "plan/aggregate.h"

#include "pipeline/element.h"

typedef struct {
    Scope base;
    const Columns *rows;
    Columns keys; /* as the aggregation will have them */
    AggregateNode *aggregate;
} GroupScope;

static Expr *bind_measure(Scope *base, Syntax *call)
{
    GroupScope *scope = (GroupScope *)base;
    ColumnScope rows = iso_scope_of(scope->rows);

    if (call->kind != SYNTAX_CALL || !iso_is_aggregate_function(call->name))
        return NULL;
    rows.base.label = base->label;
    return iso_measure_bind(call, &rows.base, &scope->aggregate->measures, (int)scope->keys.count);
}

static Expr *bind_key(Scope *base, const char *qualifier, const char *name)
{
    GroupScope *scope = (GroupScope *)base;
    ColumnScope keys = iso_scope_of(&scope->keys);

    if (strcmp(name, "window_time") != 0 && !iso_column_matches(&scope->keys, NULL, name, &(int){0}) &&
        !(qualifier && iso_column_matches(&scope->keys, NULL, qualifier, &(int){0}))) {
        iso_column_find(scope->rows, qualifier, name);
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be in groupBy, or inside an aggregate such as MAX(%s)", name,
                  name);
    }
    return keys.base.column(&keys.base, qualifier, name);
}

/* The input's columns to group by: the bounds of an open window, then groupBy. */
static ColumnList find_keys(const Element *element)
{
    const Node *input = element->inputs.items[0];
    NameList names = iso_property_names(element->json, "groupBy");
    ColumnList keys = {0};

    for (int c = COLUMN_WINDOW_START; input->windows && c <= COLUMN_WINDOW_END; c++)
        ISO_APPEND(keys, c);
    for (size_t i = 0; i < names.count; i++) {
        if (input->windows &&
            (strcmp(names.items[i], "window_start") == 0 || strcmp(names.items[i], "window_end") == 0))
            continue;

        int column = iso_column_named(&input->columns, names.items[i]);
        bool repeated = false;
        for (size_t k = 0; k < keys.count; k++)
            repeated |= keys.items[k] == column;
        if (!repeated)
            ISO_APPEND(keys, column);
    }
    return keys;
}

const Node *iso_build_aggregate(const Element *element)
{
    const Node *input = element->inputs.items[0];
    GroupScope scope = {{.column = bind_key, .special = bind_measure},
                        &input->columns,
                        iso_leading_columns(),
                        iso_node_new(&iso_aggregate_node, element->place, input)};
    ProjectNode *select = iso_project_begin(element->place, &scope.aggregate->base, FIRST_COLUMN);
    ColumnList keys = find_keys(element);

    for (size_t k = 0; k < keys.count; k++) {
        Column key = input->columns.items[keys.items[k]];

        if (keys.items[k] < FIRST_COLUMN)
            key.name = keys.items[k] == COLUMN_WINDOW_START ? "window_start" : "window_end";
        ISO_APPEND(scope.aggregate->keys, iso_node_column(input, keys.items[k]));
        ISO_APPEND(scope.keys, key);
        ISO_APPEND(select->outputs,
                   (Projection){key.name, iso_column_expr(&scope.keys, FIRST_COLUMN + (int)k), key.side});
    }
    iso_bind_select(element, &scope.base, select);
    if (select->outputs.count == 0)
        iso_raise(ISO_ERROR_PLAN, "an <Aggregate> needs groupBy or select");
    iso_node_finish(scope.aggregate);
    return iso_node_finish(select);
}
