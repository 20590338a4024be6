/* Binds a query's WITH, and the bodies that are no SELECT: VALUES and the set operations. */
#include <assert.h>

#include "plan/aggregate.h"
#include "plan/source.h"
#include "plan/unnest.h"
#include "sql/binder.h"

typedef ISO_LIST(ExprList) ExprTable;

const Node *iso_query_rename(const Node *node, NameList names)
{
    if (!names.count)
        return node;

    ProjectNode *project = iso_project_begin(node->place, node, iso_node_width(node));
    if (names.count != project->outputs.count)
        iso_token_fail(names.items[0], "the query has %zu columns, but there are %zu names for them",
                       project->outputs.count, names.count);
    for (size_t i = 0; i < names.count; i++)
        project->outputs.items[i].name = names.items[i]->text;
    return iso_node_finish(project);
}

/* Converts each column to the common type of its rows. `what` is a row, for messages. */
static void unify_columns(ExprTable rows, const char *what)
{
    assert(rows.count > 0);

    size_t width = rows.items[0].count;

    for (size_t r = 0; r < rows.count; r++)
        if (rows.items[r].count != width)
            iso_raise(ISO_ERROR_PLAN, "%s %zu has %zu columns, but the first has %zu", what, r + 1,
                      rows.items[r].count, width);
    for (size_t c = 0; c < width; c++) {
        Type common = TYPE_OF(NULL);

        for (size_t r = 0; r < rows.count; r++) {
            Type before = common, type = rows.items[r].items[c]->type;

            if (!iso_type_common(before, type, &common))
                iso_raise(ISO_ERROR_PLAN,
                          "column %zu is %s in %s %zu, but %s before it; CAST converts a value", c + 1,
                          iso_type_name(type), what, r + 1, iso_type_name(before));
        }
        for (size_t r = 0; r < rows.count; r++)
            rows.items[r].items[c] = iso_expr_cast(rows.items[r].items[c], common, false);
    }
}

/* Several rows are the elements of an array. A column of bare nulls stays out of it, and without a type. */
static ExprList unnest_rows(const char *place, const Node **node, ExprTable rows)
{
    ExprList elements = {0}, values = rows.items[0];

    for (size_t r = 0; r < rows.count; r++) {
        ExprList fields = {0};

        ISO_APPEND(fields, iso_expr_integer(TYPE_OF(BOOLEAN), true));
        for (size_t c = 0; c < values.count; c++)
            if (values.items[c]->type.kind != TYPE_NULL)
                ISO_APPEND(fields, rows.items[r].items[c]);
        ISO_APPEND(elements, iso_expr_call("ROW", fields.items, (int)fields.count));
    }

    int column = iso_node_width(*node), field = 1;
    *node = iso_unnest_new(place, *node, iso_expr_call("ARRAY", elements.items, (int)elements.count), false);

    Expr *element = iso_node_column(*node, column);
    for (size_t c = 0; c < values.count; c++)
        if (values.items[c]->type.kind != TYPE_NULL)
            values.items[c] = iso_expr_field(element, element->type.children->items[field++].name);
    return values;
}

static const Node *bind_values(const Context *context, const Query *query)
{
    const char *place = iso_token_place(query->token);
    RowScope *scope = iso_row_scope(context, (Relation){.node = iso_source_one_row(place)});
    ExprTable rows = {0};

    scope->takes_subqueries = true;
    for (size_t r = 0; r < query->rows.count; r++) {
        ISO_APPEND(rows, (ExprList){0});
        for (size_t c = 0; c < query->rows.items[r].count; c++)
            ISO_APPEND(rows.items[r], iso_expr_bind(query->rows.items[r].items[c], &scope->base));
    }
    iso_error_place(place);
    unify_columns(rows, "row");

    ExprList values = rows.count == 1 ? rows.items[0] : unnest_rows(place, &scope->node, rows);
    ProjectNode *project = iso_project_begin(place, scope->node, FIRST_COLUMN);
    for (size_t c = 0; c < values.count; c++)
        iso_project_add(project, iso_format("EXPR$%zu", c), values.items[c]);
    return iso_node_finish(project);
}

/* Unfinished. */
static UnionNode *begin_union(const Context *context, const Query *query)
{
    NodeList inputs = {0};

    for (size_t port = 0; port < query->operands.count; port++) {
        const Node *input = iso_query_bind(context, query->operands.items[port], false);

        ISO_APPEND(inputs, input);
    }

    UnionNode *all = iso_union_begin(iso_token_place(query->token), inputs);
    iso_error_place(all->base.place);
    unify_columns((ExprTable){all->values.items, .count = all->values.count}, "query");
    return all;
}

/* How many copies of a row the result has, from how many each side has. */
static Expr *count_copies(const Query *query, Expr *left, Expr *right)
{
    Expr *zero = iso_expr_integer(TYPE_OF(BIGINT), 0);

    if (query->all)
        return iso_expr_binary(query->kind == QUERY_EXCEPT ? "-" : "LEAST", left, right);
    return iso_expr_and(iso_expr_binary(">", left, zero),
                        iso_expr_binary(query->kind == QUERY_EXCEPT ? "=" : ">", right, zero));
}

/* For the keys of a set operation: a late row counts as any other. */
static Expr *timeless(const Node *node, int column)
{
    Expr *value = iso_node_column(node, column);

    return node->columns.items[column].timing.trails ? iso_expr_untimed(value) : value;
}

static const Node *bind_set_operation(const Context *context, const Query *query)
{
    UnionNode *all = begin_union(context, query);
    const char *place = all->base.place;
    int end = FIRST_COLUMN + (int)all->names.count, sides = query->kind == QUERY_UNION ? 0 : 2;

    for (int side = 0; side < sides; side++) {
        ISO_APPEND(all->names, NULL);
        for (int port = 0; port < sides; port++)
            ISO_APPEND(all->values.items[port], port == side ? iso_expr_integer(TYPE_OF(INT), 1)
                                                             : iso_expr_constant(TYPE_OF(INT), NULL_VALUE));
    }
    iso_node_finish(all);
    if (!sides && query->all)
        return &all->base;

    AggregateNode *groups = iso_node_new(&iso_aggregate_node, place, &all->base);
    Expr *counts[2];
    for (int c = FIRST_COLUMN; c < end; c++)
        ISO_APPEND(groups->keys, timeless(&all->base, c));
    for (int side = 0; side < sides; side++)
        counts[side] =
            iso_measure_add("COUNT", iso_node_column(&all->base, end + side), false, &groups->measures, end);

    const Node *node = iso_node_finish(groups);
    if (sides) {
        Expr *copies = count_copies(query, counts[LEFT], counts[RIGHT]);

        node = query->all ? iso_unnest_new(place, node, copies, false) : iso_filter_new(place, node, copies);
    }

    ProjectNode *project = iso_project_begin(place, node, FIRST_COLUMN);
    for (int c = FIRST_COLUMN; c < end; c++)
        iso_project_add(project, all->names.items[c - FIRST_COLUMN], iso_node_column(node, c));
    return iso_node_finish(project);
}

const Node *iso_query_bind(const Context *around, const Query *query, bool shows)
{
    Context *context = ISO_NEW(Context);

    *context = *around;
    if (++context->depth > SYNTAX_MAX_NESTING)
        iso_token_fail(query->token, "queries and views nest more than %d deep", SYNTAX_MAX_NESTING);
    for (size_t i = 0; i < query->with.count; i++) {
        NamedQuery with = query->with.items[i];
        NamedRows *named = ISO_NEW(NamedRows);

        *named = (NamedRows){with.name->text,
                             iso_query_rename(iso_query_bind(context, with.query, false), with.columns),
                             context->named};
        context->named = named;
    }
    if (query->kind == QUERY_SELECT)
        return iso_select_bind(context, query, shows);

    const Node *rows = query->kind == QUERY_VALUES ? bind_values(context, query)
                       : query->kind == QUERY_NESTED
                           ? iso_query_bind(context, query->operands.items[0], shows && !query->order.count)
                           : bind_set_operation(context, query);
    return iso_select_all(context, query, rows, shows);
}
