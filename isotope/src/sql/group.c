/* Binds GROUP BY and the aggregates, and what a query computes from them. */
#include "plan/aggregate.h"
#include "plan/source.h"
#include "sql/binder.h"
#include "sql/window.h"

#define MOST_GROUPING_ARGUMENTS 63

/* Its node has the keys, then the measures; and with several sets, whether each key is left out, then which
 * repeat of its set a row is from. */
typedef struct {
    RowScope base;
    RowScope *input;
    Syntax *window;
    ExprList keys;
    MeasureCalls measures;
    NodeMap values; /* of the aggregate calls, by their syntax */
    bool has_sets;
} GroupScope;

static bool is_call(const Syntax *syntax, const char *name)
{
    return syntax->kind == SYNTAX_CALL && strcmp(syntax->name, name) == 0;
}

static bool is_aggregate(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_CALL && !syntax->over && iso_is_aggregate_function(syntax->name);
}

static bool is_grouping(const Syntax *syntax)
{
    return is_call(syntax, "GROUPING") || is_call(syntax, "GROUPING_ID") || is_call(syntax, "GROUP_ID");
}

static void find_aggregates(Syntax *syntax, SyntaxList *calls);

static void find_aggregates_in_window(const OverSpec *spec, SyntaxList *calls)
{
    for (size_t i = 0; i < spec->partition.count; i++)
        find_aggregates(spec->partition.items[i], calls);
    for (size_t i = 0; i < spec->order.count; i++)
        find_aggregates(spec->order.items[i].value, calls);
}

static bool note_aggregate(Syntax *part, void *context)
{
    SyntaxList *calls = context;

    if (is_aggregate(part))
        ISO_APPEND(*calls, part);
    if (part->over)
        find_aggregates_in_window(part->over, calls);
    return false;
}

static void find_aggregates(Syntax *syntax, SyntaxList *calls)
{
    iso_syntax_find(syntax, note_aggregate, calls);
}

static SyntaxList aggregates_of(const Query *query)
{
    const Select *select = &query->select;
    SyntaxList calls = {0};

    for (size_t i = 0; i < select->items.count; i++)
        find_aggregates(select->items.items[i].value, &calls);
    find_aggregates(select->having, &calls);
    find_aggregates(select->qualify, &calls);
    for (size_t i = 0; i < select->windows.count; i++)
        find_aggregates_in_window(select->windows.items[i].spec, &calls);
    for (size_t i = 0; i < query->order.count; i++)
        find_aggregates(query->order.items[i].value, &calls);
    return calls;
}

static int find_key(const GroupScope *scope, const Expr *expr)
{
    for (size_t k = 0; k < scope->keys.count; k++)
        if (iso_expr_digest(scope->keys.items[k]) == iso_expr_digest(expr))
            return (int)k;
    return -1;
}

static Expr *replace_key(Expr *part, void *context)
{
    const GroupScope *scope = context;
    int key = part->kind == EXPR_CONSTANT ? -1 : find_key(scope, part);

    if (key < 0 && part->kind == EXPR_COLUMN)
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be in GROUP BY, or inside an aggregate",
                  part->name ? part->name : "a column");
    return key < 0 ? NULL : iso_node_column(scope->base.node, FIRST_COLUMN + key);
}

static Expr *regroup(RowScope *scope, Expr *expr)
{
    return iso_expr_replace(expr, replace_key, scope);
}

static bool needs_groups(Syntax *part, void *scope)
{
    return is_aggregate(part) || is_grouping(part) || part->over || part->kind == SYNTAX_SUBQUERY ||
           iso_is_window_property(part) ||
           (part->kind == SYNTAX_COLUMN && !part->qualifier && iso_scope_alias(scope, part->name));
}

static Expr *bind_grouping(GroupScope *scope, const Syntax *call)
{
    int flags = FIRST_COLUMN + (int)(scope->keys.count + scope->measures.count);
    Expr *bits = iso_expr_integer(TYPE_OF(BIGINT), 0);

    if (is_call(call, "GROUP_ID") ? call->args.count
                                  : !call->args.count || call->args.count > MOST_GROUPING_ARGUMENTS)
        iso_token_fail(call->token, "%s takes %s", call->name,
                       is_call(call, "GROUP_ID") ? "no argument" : "from 1 to 63 keys");
    if (!call->args.count && scope->has_sets)
        return iso_node_column(scope->base.node, flags + (int)scope->keys.count);
    for (size_t a = 0; a < call->args.count; a++) {
        int key = find_key(scope, iso_expr_bind(call->args.items[a], &scope->input->base));

        if (key < 0)
            iso_token_fail(call->args.items[a]->token, "%s takes keys of the GROUP BY", call->name);
        if (scope->has_sets)
            bits = iso_expr_binary("+", iso_expr_binary("*", bits, iso_expr_integer(TYPE_OF(BIGINT), 2)),
                                   iso_node_column(scope->base.node, flags + key));
    }
    return bits;
}

static Expr *bind_special(Scope *base, Syntax *syntax)
{
    GroupScope *scope = (GroupScope *)base;

    if (is_aggregate(syntax))
        return (Expr *)*iso_node_map_at(&scope->values, (uintptr_t)syntax);
    if (is_grouping(syntax))
        return bind_grouping(scope, syntax);
    if (iso_is_window_property(syntax)) {
        Expr **keys = ISO_NEW_ARRAY(Expr *, scope->keys.count + 1);

        for (size_t k = 0; k < scope->keys.count; k++)
            keys[k] = iso_node_column(scope->base.node, FIRST_COLUMN + (int)k);
        iso_token_point(syntax->token);
        return iso_window_property_bind(syntax, scope->window, &scope->input->base, keys);
    }
    if (syntax->kind != SYNTAX_COLUMN && syntax->kind != SYNTAX_LITERAL &&
        !iso_syntax_find(syntax, needs_groups, scope)) {
        int key = find_key(scope, iso_expr_bind(syntax, &scope->input->base));

        if (key >= 0)
            return iso_node_column(scope->base.node, FIRST_COLUMN + key);
    }
    return iso_row_scope_special(base, syntax);
}

static void bind_window(GroupScope *scope, GroupingSets sets)
{
    for (size_t s = 0; s < sets.count; s++) {
        for (size_t k = 0; k < sets.items[s].count; k++) {
            Syntax *key = sets.items[s].items[k];

            if (iso_is_group_window(key) && scope->window && key != scope->window)
                iso_token_fail(key->token, "GROUP BY takes one window");
            scope->window = iso_is_group_window(key) ? key : scope->window;
        }
    }
    if (!scope->window)
        return;
    iso_token_point(scope->window->token);
    scope->keys = iso_group_window_bind(scope->window, &scope->input->base, &scope->input->node);
}

/* Returns the keys of each set, in the order of the scope's. */
static ColumnList *bind_keys(GroupScope *scope, GroupingSets sets)
{
    ColumnList *members = ISO_NEW_ARRAY(ColumnList, sets.count + 1);
    int window_keys = (int)scope->keys.count;

    for (size_t s = 0; s < sets.count; s++) {
        for (size_t k = 0; k < sets.items[s].count; k++) {
            Syntax *written = sets.items[s].items[k];
            Expr *key = written == scope->window ? NULL : iso_expr_bind(written, &scope->input->base);

            if (key && find_key(scope, key) < 0)
                ISO_APPEND(scope->keys, key);
        }
    }
    for (size_t s = 0; s < sets.count; s++) {
        bool *has = ISO_NEW_ARRAY(bool, scope->keys.count);

        for (size_t k = 0; k < sets.items[s].count; k++)
            if (sets.items[s].items[k] != scope->window)
                has[find_key(scope, iso_expr_bind(sets.items[s].items[k], &scope->input->base))] = true;
        for (int k = 0; k < (int)scope->keys.count; k++)
            if (has[k] || k < window_keys)
                ISO_APPEND(members[s], k);
    }
    return members;
}

/* One row even for no input, as SQL has it. A stream's aggregate does not emit that. */
static const Node *fill_when_empty(const char *place, const Node *aggregate, MeasureCalls measures)
{
    const Node *join = iso_join_new(place, JOIN_LEFT, iso_source_one_row(place), aggregate, NULL);
    ProjectNode *project = iso_project_begin(place, join, FIRST_COLUMN);

    for (size_t m = 0; m < measures.count; m++)
        iso_project_add(
            project, NULL,
            iso_measure_or_empty(&measures.items[m], iso_node_column(join, FIRST_COLUMN + (int)m)));
    return iso_node_finish(project);
}

static const Node *aggregate_set(const GroupScope *scope, const char *place, ColumnList members)
{
    AggregateNode *aggregate = iso_node_new(&iso_aggregate_node, place, scope->input->node);

    for (size_t k = 0; k < members.count; k++)
        ISO_APPEND(aggregate->keys, scope->keys.items[members.items[k]]);
    aggregate->measures = scope->measures;
    return iso_node_finish(aggregate);
}

static ExprList values_of_set(const GroupScope *scope, const Node *aggregate, const ColumnList *sets,
                              size_t set)
{
    ColumnList members = sets[set];
    ExprList values = {0}, flags = {0};
    int column = FIRST_COLUMN, repeats = 0;

    for (int k = 0; k < (int)scope->keys.count; k++) {
        bool has = column - FIRST_COLUMN < (int)members.count && members.items[column - FIRST_COLUMN] == k;

        ISO_APPEND(values,
                   has ? iso_node_column(aggregate, column++)
                       : iso_expr_constant(iso_type_nullable(scope->keys.items[k]->type), NULL_VALUE));
        ISO_APPEND(flags, iso_expr_integer(TYPE_OF(BIGINT), !has));
    }
    while (column < iso_node_width(aggregate))
        ISO_APPEND(values, iso_node_column(aggregate, column++));
    for (size_t k = 0; k < flags.count; k++)
        ISO_APPEND(values, flags.items[k]);
    for (size_t s = 0; s < set; s++)
        repeats += sets[s].count == members.count &&
                   (!members.count ||
                    memcmp(sets[s].items, members.items, members.count * sizeof *members.items) == 0);
    ISO_APPEND(values, iso_expr_integer(TYPE_OF(BIGINT), repeats));
    return values;
}

static const Node *aggregate_sets(const GroupScope *scope, const char *place, const ColumnList *sets,
                                  size_t count)
{
    UnionNode *all = iso_node_new(&iso_union_node, place, NULL);

    for (size_t s = 0; s < count; s++) {
        const Node *aggregate = aggregate_set(scope, place, sets[s]);

        ISO_APPEND(all->base.inputs, aggregate);
        ISO_APPEND(all->values, values_of_set(scope, aggregate, sets, s));
    }
    while (all->names.count < all->values.items[0].count)
        ISO_APPEND(all->names, NULL);
    return iso_node_finish(all);
}

static bool is_outer(Expr *argument)
{
    ExprList parts =
        argument && !iso_expr_reads(argument, 0, INT32_MAX) ? iso_expr_nodes(argument) : (ExprList){0};

    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i]->kind == EXPR_OUTER)
            return true;
    return false;
}

static void bind_measures(GroupScope *scope, SyntaxList calls)
{
    for (size_t i = 0; i < calls.count; i++) {
        Expr *value = iso_measure_bind(calls.items[i], &scope->input->base, &scope->measures,
                                       FIRST_COLUMN + (int)scope->keys.count);

        *iso_node_map_at(&scope->values, (uintptr_t)calls.items[i]) = value;
        if (scope->measures.count && is_outer(scope->measures.items[scope->measures.count - 1].argument))
            iso_token_fail(calls.items[i]->token,
                           "an aggregate of only an enclosing query's columns is not supported");
    }
}

RowScope *iso_group_bind(RowScope *rows, const Query *query)
{
    GroupingSets sets = query->select.groups;
    SyntaxList calls = aggregates_of(query);

    if (!sets.count && !calls.count && !query->select.having)
        return rows;

    const char *place = iso_token_place(query->token);
    GroupScope *scope = ISO_NEW(GroupScope);
    *scope = (GroupScope){*iso_row_scope(rows->context, rows->rows), rows, .has_sets = sets.count > 1};
    scope->base.base.special = bind_special;
    scope->base.regroup = regroup;
    scope->base.takes_subqueries = true;

    bind_window(scope, sets);
    const ColumnList *members = bind_keys(scope, sets);
    bind_measures(scope, calls);
    iso_error_place(place);
    if (!scope->keys.count && !scope->measures.count)
        iso_measure_add("COUNT", iso_expr_integer(TYPE_OF(INT), 1), false, &scope->measures, FIRST_COLUMN);
    scope->base.node = scope->has_sets ? aggregate_sets(scope, place, members, sets.count)
                                       : aggregate_set(scope, place, members[0]);
    if (!scope->keys.count && !scope->has_sets && (iso_session()->batch || rows->context->in_expression))
        scope->base.node = fill_when_empty(place, scope->base.node, scope->measures);
    return &scope->base;
}
