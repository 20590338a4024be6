/* Binds one SELECT, clause by clause in the order in which they take effect. */
#include "plan/aggregate.h"
#include "plan/source.h"
#include "sql/binder.h"
#include "sql/order.h"

static void add_output(Projections *outputs, const char *name, Expr *value)
{
    if (outputs->count > PLAN_MAX_COLUMNS)
        iso_raise(ISO_ERROR_PLAN, "a row has more than %d columns and fields", PLAN_MAX_COLUMNS);
    ISO_APPEND(*outputs, (Projection){name ? name : iso_format("EXPR$%zu", outputs->count), .expr = value});
}

static const char *unused_name(NodeMap *taken, const char *name)
{
    const char *unused = name;
    uintptr_t number = (uintptr_t)*iso_node_map_at(taken, iso_digest_text(1, name));

    while (*iso_node_map_at(taken, iso_digest_text(0, unused)))
        unused = iso_format("%s%zu", name, (size_t)number++);
    *iso_node_map_at(taken, iso_digest_text(0, unused)) = unused;
    *(uintptr_t *)iso_node_map_at(taken, iso_digest_text(1, name)) = number;
    return unused;
}

const Node *iso_query_number_twins(const Node *node)
{
    ProjectNode *project = iso_project_begin(node->place, node, iso_node_width(node));
    NodeMap taken = {0};

    for (size_t i = 0; i < project->outputs.count; i++)
        project->outputs.items[i].name = unused_name(&taken, project->outputs.items[i].name);
    return iso_node_finish(project);
}

static void expand_star(RowScope *scope, const Syntax *star, Projections *outputs, NodeMap *taken)
{
    iso_token_point(star->token);
    if (star->kind == SYNTAX_COLUMN && (!star->qualifier || iso_scope_has_table(scope, star->qualifier))) {
        for (size_t i = 0; i < scope->rows.attributes.count; i++) {
            const NamedColumn *attribute = &scope->rows.attributes.items[i];

            if (star->qualifier ? attribute->table && strcmp(attribute->table, star->qualifier) == 0
                                : !attribute->merged)
                add_output(outputs, unused_name(taken, attribute->name),
                           iso_scope_attribute(scope, attribute));
        }
        return;
    }

    Expr *row = star->qualifier ? iso_scope_find(scope, NULL, star->qualifier)
                                : iso_expr_bind(star->args.items[0], &scope->base);
    if (!row || row->type.kind != TYPE_ROW)
        iso_token_fail(star->token, "what stands before .* must be a table or a ROW");
    for (int f = 0; f < row->type.children->count; f++)
        add_output(outputs, unused_name(taken, row->type.children->items[f].name),
                   iso_expr_field(row, row->type.children->items[f].name));
}

static bool note_over(Syntax *part, void *calls)
{
    if (part->over)
        ISO_APPEND(*(SyntaxList *)calls, part);
    return false;
}

static SyntaxList calls_with_over(Syntax *syntax)
{
    SyntaxList calls = {0};

    iso_syntax_find(syntax, note_over, &calls);
    return calls;
}

/* OVER comes first, since a subquery's join would take the time attributes away. */
static Projections bind_items(RowScope *scope, const Select *select)
{
    Projections outputs = {0};
    NodeMap taken = {0};

    for (size_t i = 0; i < select->items.count; i++) {
        SyntaxList calls = calls_with_over(select->items.items[i].value);

        for (size_t c = 0; c < calls.count; c++)
            iso_expr_bind(calls.items[c], &scope->base);
    }
    for (size_t i = 0; i < select->items.count; i++) {
        SelectItem item = select->items.items[i];

        if (iso_syntax_is_star(item.value) && !item.alias) {
            expand_star(scope, item.value, &outputs, &taken);
            continue;
        }
        add_output(&outputs, item.alias ? item.alias->text : iso_syntax_name(item.value),
                   iso_expr_bind(item.value, &scope->base));
        unused_name(&taken, outputs.items[outputs.count - 1].name);
    }
    if (!outputs.count)
        iso_token_fail(select->items.items[0].value->token, "there are no columns to select");
    return outputs;
}

typedef struct {
    RowScope *scope;
    const Select *select;
} AliasSearch;

static bool names_over(Syntax *part, void *context)
{
    const AliasSearch *search = context;

    for (size_t i = 0; part->kind == SYNTAX_COLUMN && !part->qualifier && i < search->select->items.count;
         i++) {
        SelectItem item = search->select->items.items[i];

        if (item.alias && strcmp(item.alias->text, part->name) == 0 && calls_with_over(item.value).count) {
            iso_token_point(part->token);
            return !iso_scope_find(search->scope, NULL, part->name);
        }
    }
    return false;
}

/* A condition on the alias of a call with OVER can only mean what QUALIFY does. Those are returned. */
static SyntaxList bind_where(RowScope *scope, const Select *select)
{
    SyntaxList all = {0}, now = {0}, later = {0};

    iso_syntax_conjuncts(select->where, &all);
    for (size_t i = 0; i < all.count; i++) {
        SyntaxList *list =
            iso_syntax_find(all.items[i], names_over, &(AliasSearch){scope, select}) ? &later : &now;

        ISO_APPEND(*list, all.items[i]);
    }
    iso_scope_filter(scope, now);
    return later;
}

/* The position of the output that has the value. Without DISTINCT it adds one if need be. */
static size_t bind_order_item(RowScope *scope, Syntax *item, Projections *outputs, bool distinct)
{
    if (item->kind == SYNTAX_LITERAL && iso_type_is_integer(item->type)) {
        if (item->value.cell.integer < 1 || (size_t)item->value.cell.integer > scope->aliases.count)
            iso_token_fail(item->token, "ORDER BY %lld, but the query has %zu columns",
                           (long long)item->value.cell.integer, scope->aliases.count);
        return (size_t)item->value.cell.integer - 1;
    }

    Expr *value = iso_expr_bind(item, &scope->base);
    for (size_t i = 0; i < outputs->count; i++)
        if (iso_expr_digest(outputs->items[i].expr) == iso_expr_digest(value))
            return i;
    if (distinct)
        iso_token_fail(item->token, "with DISTINCT, ORDER BY takes only what is selected");
    add_output(outputs, NULL, value);
    return outputs->count - 1;
}

static const Node *project_outputs(const char *place, const Node *input, Projections outputs)
{
    ProjectNode *project = iso_project_begin(place, input, FIRST_COLUMN);

    for (size_t i = 0; i < outputs.count; i++)
        iso_project_add(project, outputs.items[i].name, outputs.items[i].expr);
    return iso_node_finish(project);
}

/* The scope's aliases are the outputs. */
static const Node *finish(RowScope *scope, const Query *query, bool shows)
{
    const char *place = iso_token_place(query->token);
    Projections outputs = scope->aliases;
    OrderKeys keys = {0};

    ISO_OWN(outputs);
    for (size_t i = 0; i < query->order.count; i++) {
        OrderItem item = query->order.items[i];
        size_t output = bind_order_item(scope, item.value, &outputs, query->select.distinct);

        ISO_APPEND(keys, (OrderKey){FIRST_COLUMN + (int)output, item.descending, item.nulls_first});
    }
    iso_error_place(place);

    const Node *node = project_outputs(place, scope->node, outputs);
    if (query->select.distinct)
        node = iso_distinct_new(place, node);
    if ((keys.count && shows) || query->offset || query->limit >= 0) {
        const char *order_place = keys.count ? iso_token_place(query->order.items[0].value->token) : place;

        iso_error_place(order_place);
        node = iso_order_bind(order_place, iso_rewrite_part(scope->context->rewriter, node), keys,
                              query->offset, query->limit, shows);
    }
    if (node->type == &iso_project_node && iso_node_input(node, 0) == scope->node &&
        outputs.count == scope->aliases.count)
        return node;
    outputs.count = scope->aliases.count;
    for (size_t i = 0; i < outputs.count; i++)
        outputs.items[i].expr = iso_node_column(node, FIRST_COLUMN + (int)i);
    return project_outputs(place, node, outputs);
}

const Node *iso_select_bind(const Context *context, const Query *query, bool shows)
{
    const Select *select = &query->select;
    RowScope *scope = iso_row_scope(
        context, select->from ? iso_from_bind(context, select->from)
                              : (Relation){.node = iso_source_one_row(iso_token_place(query->token))});
    SyntaxList having = {0};

    scope->takes_subqueries = true;
    SyntaxList qualify = bind_where(scope, select);

    /* Its windows and ranks must know what WHERE makes of a join. */
    if (select->from && select->from->kind == FROM_JOIN)
        scope->node = iso_rewrite_part(context->rewriter, scope->node);
    scope = iso_group_bind(scope, query);
    iso_syntax_conjuncts(select->having, &having);
    iso_scope_filter(scope, having);

    scope->select = select;
    scope->aliases = bind_items(scope, select);
    scope->base.stamp = 0;
    iso_syntax_conjuncts(select->qualify, &qualify);
    iso_scope_filter(scope, qualify);
    return finish(scope, query, shows);
}

const Node *iso_select_all(const Context *context, const Query *query, const Node *rows, bool shows)
{
    if (!query->order.count && !query->offset && query->limit < 0)
        return rows;

    RowScope *scope = iso_row_scope(context, iso_relation_of(rows, NULL));
    for (int c = FIRST_COLUMN; c < iso_node_width(rows); c++)
        add_output(&scope->aliases, rows->columns.items[c].name, iso_node_column(rows, c));
    return finish(scope, query, shows);
}
