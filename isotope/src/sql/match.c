/* Binds MATCH_RECOGNIZE: a match node, and a projection of its keys and measures. */
#include "sql/match.h"

#include <string.h>

#include "common/suggest.h"
#include "expr/session.h"
#include "plan/rows.h"
#include "sql/order.h"

#define NO_VARIABLE (-2)

typedef struct {
    const MatchSpec *spec;
    MatchNode *node;
    Scope *table;
} Clause;

/* Of a measure or a definition, or of the argument of a function in one. */
typedef struct {
    Scope base;
    const Clause *clause;
    int defined;          /* the variable whose condition this is, or NO_VARIABLE */
    int first_column;     /* that of the node's first value */
    const Syntax *inside; /* the call whose argument this is, or NULL */
    MatchValue read;      /* what a column stands for, but for its variable */
    int variable;         /* the one that the argument's columns are of */
} MatchScope;

static int variable_named(const MatchSpec *spec, const char *name)
{
    int variable = iso_match_find_variable(spec, name);
    Suggestion suggestion = {.typed = name};

    if (variable >= 0)
        return variable;
    for (size_t v = 0; v < spec->pattern.count; v++)
        common_suggest_offer(&suggestion, spec->pattern.items[v].name);
    iso_raise(ISO_ERROR_PLAN, "the PATTERN has no variable %s%s", name,
              suggestion.best ? iso_format("; did you mean %s?", suggestion.best) : "");
}

static Expr *add_value(const MatchScope *scope, MatchValue value)
{
    MatchNode *node = scope->clause->node;

    ISO_APPEND(node->values, value);
    return iso_expr_column(scope->first_column + (int)node->values.count - 1, iso_match_value_type(&value));
}

static bool is_row_column(const Clause *clause, const char *name)
{
    int column;

    return iso_match_find_variable(clause->spec, name) < 0 &&
           iso_column_matches(&iso_node_input(&clause->node->base, 0)->columns, NULL, name, &column);
}

static Expr *bind_column(Scope *base, const char *qualifier, const char *name)
{
    MatchScope *scope = (MatchScope *)base;
    const Clause *clause = scope->clause;
    bool is_field = qualifier && is_row_column(clause, qualifier);
    MatchValue value = scope->read;

    value.variable = qualifier && !is_field ? variable_named(clause->spec, qualifier) : MATCH_ANY_VARIABLE;
    value.expr = clause->table->column(clause->table, NULL, is_field ? qualifier : name);
    if (scope->inside && scope->variable != NO_VARIABLE && scope->variable != value.variable)
        iso_raise(ISO_ERROR_PLAN, "the columns in %s must be of one pattern variable", scope->inside->name);
    scope->variable = value.variable;

    Expr *column = value.kind == MATCH_AGGREGATE ? value.expr : add_value(scope, value);
    return is_field ? iso_expr_field(column, name) : column;
}

static MatchScope scope_inside(const MatchScope *outer, const Syntax *call, MatchValue read)
{
    MatchScope scope = *outer;

    if (outer->inside)
        iso_token_fail(call->token, "%s inside %s is not supported", call->name, outer->inside->name);
    scope.base.stamp = 0;
    scope.inside = call;
    scope.read = read;
    scope.variable = NO_VARIABLE;
    return scope;
}

static Expr *bind_aggregate(const MatchScope *outer, Syntax *call)
{
    MatchScope scope = scope_inside(outer, call, (MatchValue){.kind = MATCH_AGGREGATE});
    MeasureCalls calls = {0};
    Expr *result = iso_measure_bind(call, &scope.base, &calls,
                                    outer->first_column + (int)outer->clause->node->values.count);

    for (size_t i = 0; i < calls.count; i++)
        add_value(outer, (MatchValue){MATCH_AGGREGATE,
                                      scope.variable == NO_VARIABLE ? MATCH_ANY_VARIABLE : scope.variable,
                                      .call = calls.items[i]});
    return result;
}

static int64_t offset_of(const Syntax *call, int64_t otherwise)
{
    if (call->args.count == 1)
        return otherwise;

    const Syntax *offset = call->args.count == 2 ? call->args.items[1] : NULL;
    if (!offset || offset->kind != SYNTAX_LITERAL || !iso_type_is_integer(offset->type) ||
        offset->value.cell.integer < 0)
        iso_token_fail(call->token, "%s takes a value, and optionally a number of rows from 0 up",
                       call->name);
    return offset->value.cell.integer;
}

/* Each column in the argument is read from the row that the call names. */
static Expr *bind_navigation(const MatchScope *outer, const Syntax *call, MatchValueKind kind, int64_t offset)
{
    MatchScope scope = scope_inside(outer, call, (MatchValue){kind, .offset = offset});

    if (call->distinct || call->filter)
        iso_token_fail(call->token, "%s takes no DISTINCT or FILTER", call->name);
    return iso_expr_bind(call->args.items[0], &scope.base);
}

/* Flink has no physical offsets. It reads PREV of a column as LAST, unless the column is of the variable that
 * is being defined. */
static Expr *bind_neighbour(const MatchScope *scope, const Syntax *call, bool previous)
{
    int64_t offset = offset_of(call, 1);
    const Syntax *value = call->args.items[0];
    bool as_last = previous && value->kind == SYNTAX_COLUMN &&
                   (!value->qualifier ||
                    iso_match_find_variable(scope->clause->spec, value->qualifier) != scope->defined);

    if (scope->defined == NO_VARIABLE)
        iso_token_fail(call->token, "%s belongs in DEFINE; MEASURES take FIRST and LAST", call->name);
    if (offset && !as_last)
        iso_token_fail(
            call->token,
            "%s with a physical offset is not supported; LAST(x, 1) reads the match's previous row",
            call->name);
    return bind_navigation(scope, call, MATCH_LAST, offset);
}

static Expr *bind_time(const MatchScope *scope, const Syntax *call, bool is_rowtime)
{
    const Clause *clause = scope->clause;
    const Expr *time = clause->node->time;

    if (call->args.count > is_rowtime || call->star)
        iso_token_fail(call->token, "%s takes %s", call->name, is_rowtime ? "at most a column" : "nothing");
    if (!is_rowtime)
        return iso_expr_call("PROCTIME", NULL, 0);
    if (scope->defined != NO_VARIABLE || scope->inside)
        iso_token_fail(call->token,
                       "MATCH_ROWTIME is supported only in MEASURES, outside any function of rows");
    if (call->args.count) {
        MatchScope argument = scope_inside(scope, call, (MatchValue){.kind = MATCH_AGGREGATE});

        if (iso_expr_digest(iso_expr_bind(call->args.items[0], &argument.base)) != iso_expr_digest(time))
            iso_token_fail(call->token, "the argument of MATCH_ROWTIME must be the first column of ORDER BY");
    }
    /* Without an argument it is a TIMESTAMP, which shows an instant in UTC. */
    return iso_expr_column(iso_match_time_column(clause->node),
                           call->args.count ? time->type : TYPE_OF(TIMESTAMP));
}

static Expr *bind_special(Scope *base, Syntax *syntax)
{
    const MatchScope *scope = (const MatchScope *)base;
    const char *name = syntax->name;

    if (syntax->kind != SYNTAX_CALL || syntax->over)
        return NULL;
    if (iso_is_aggregate_function(name))
        return bind_aggregate(scope, syntax);
    if (strcmp(name, "FIRST") == 0 || strcmp(name, "LAST") == 0)
        return bind_navigation(scope, syntax, *name == 'F' ? MATCH_FIRST : MATCH_LAST, offset_of(syntax, 0));
    if (strcmp(name, "PREV") == 0 || strcmp(name, "NEXT") == 0)
        return bind_neighbour(scope, syntax, *name == 'P');
    if (strcmp(name, "MATCH_ROWTIME") == 0 || strcmp(name, "MATCH_PROCTIME") == 0)
        return bind_time(scope, syntax, strcmp(name, "MATCH_ROWTIME") == 0);
    if (strcmp(name, "CLASSIFIER") == 0 || strcmp(name, "MATCH_NUMBER") == 0)
        iso_token_fail(syntax->token, "%s is not supported", name);
    return NULL;
}

static Expr *bind_item(const Clause *clause, MatchItem item, int defined)
{
    MatchScope scope = {{.column = bind_column, .special = bind_special},
                        clause,
                        defined,
                        defined == NO_VARIABLE ? iso_match_value_column(clause->node, 0) : 0,
                        .read.kind = MATCH_LAST};

    return iso_expr_bind(item.value, &scope.base);
}

/* A condition on the latest row alone is computed once for the row, in a batch, and not for each run. */
static void compute_ahead(MatchNode *node, int defined)
{
    MatchVariable *variable = &node->variables.items[defined];
    Expr **columns = ISO_NEW_ARRAY(Expr *, node->values.count);

    for (int v = variable->first_value; v < variable->end_value; v++) {
        MatchValue value = node->values.items[v];

        if (value.kind != MATCH_LAST || value.offset ||
            (value.variable != defined && value.variable != MATCH_ANY_VARIABLE))
            return;
        columns[v] = value.expr;
    }
    if (iso_expr_may_fail(variable->condition))
        return;
    node->values.count = variable->first_value;
    ISO_APPEND(node->values,
               (MatchValue){MATCH_LAST, defined, .expr = iso_expr_substitute(variable->condition, columns)});
    variable->end_value = variable->first_value + 1;
    variable->condition = iso_expr_column(variable->first_value, TYPE_OF(BOOLEAN));
}

static void bind_definition(const Clause *clause, MatchItem item)
{
    MatchNode *node = clause->node;
    int defined = iso_match_find_variable(clause->spec, item.name->text);

    if (defined < 0) {
        iso_session_warn("%s: %s is not in the PATTERN, so its definition has no effect",
                         iso_token_place(item.name), item.name->text);
        return;
    }

    MatchVariable *variable = &node->variables.items[defined];
    variable->first_value = (int)node->values.count;
    variable->condition = iso_expr_condition(bind_item(clause, item, defined));
    variable->end_value = (int)node->values.count;
    compute_ahead(node, defined);
}

static Expr *plain_column(const Clause *clause, Syntax *syntax, const char *where)
{
    Expr *column = iso_expr_bind(syntax, clause->table);

    if (column->kind != EXPR_COLUMN)
        iso_token_fail(syntax->token, "MATCH_RECOGNIZE takes only columns in %s", where);
    return iso_node_column(iso_node_input(&clause->node->base, 0), column->column);
}

static void add_order(MatchNode *node, Expr *value, bool descending)
{
    int column = iso_node_materialize(&node->base.inputs.items[0], node->base.place, value);

    ISO_APPEND(node->order, (SortKey){.column = column, .descending = descending});
}

static void bind_order(const Clause *clause)
{
    MatchNode *node = clause->node;
    const OrderItems *order = &clause->spec->order;
    const Token *token = order->items[0].value->token;
    Expr *time = plain_column(clause, order->items[0].value, "ORDER BY");
    Timing timing = iso_node_timing(iso_node_input(&node->base, 0), time);
    bool batch = iso_session()->batch, by_arrival = iso_node_is_clock(iso_node_input(&node->base, 0), time);

    if (!iso_type_is_timestamp(time->type) || (!batch && !by_arrival && timing.kind < TIME_EVENT) ||
        order->items[0].descending)
        iso_token_fail(token, "the ORDER BY of MATCH_RECOGNIZE must start with %s, ascending",
                       batch ? "a timestamp" : "a time attribute");
    node->time = time;
    if (iso_type_is_wide(time->type)) {
        node->time = iso_expr_cast(time, TYPE_OF_KIND(time->type.kind), false);
        if (order->count > 1)
            add_order(node, time, false);
    }
    for (size_t i = 1; i < order->count; i++) {
        OrderItem item = order->items[i];
        Expr *column = plain_column(clause, item.value, "ORDER BY");

        if (by_arrival) {
            iso_session_warn("%s: no two rows have one processing time, so ordering by %s has no effect",
                             iso_token_place(item.value->token), column->name);
            continue;
        }
        if (item.nulls_first == item.descending)
            add_order(node, iso_expr_call("IS NULL", &column, 1), item.nulls_first);
        add_order(node, column, item.descending);
    }
}

static int64_t bind_within(const Clause *clause)
{
    Syntax *within = clause->spec->within;
    const Expr *interval = iso_expr_bind(within, clause->table);

    if (interval->kind != EXPR_CONSTANT || interval->type.kind != TYPE_INTERVAL || interval->value.null ||
        interval->value.cell.integer < 0)
        iso_token_fail(within->token, "WITHIN takes a constant interval of days or less, not below zero");
    return interval->value.cell.integer;
}

static const Node *append_only(const MatchSpec *spec, const char *place, const Node *input)
{
    if (input->updating && !iso_session()->batch)
        iso_token_fail(spec->token, "MATCH_RECOGNIZE on a table that updates is not supported");
    return input->updating ? iso_final_rows(place, input) : input;
}

const Node *iso_match_bind(const MatchSpec *spec, const Node *input, Scope *scope)
{
    const char *place = iso_token_place(spec->token);
    MatchNode *node = iso_node_new(&iso_match_node, place, append_only(spec, place, input));
    ProjectNode *result = iso_node_new(&iso_project_node, place, &node->base);
    Clause clause = {spec, node, scope};

    for (size_t k = 0; k < spec->partition.count; k++) {
        Expr *key = plain_column(&clause, spec->partition.items[k], "PARTITION BY");

        ISO_APPEND(node->keys, key);
        iso_project_add(result, key->name, iso_expr_column(FIRST_COLUMN + (int)k, key->type));
    }
    bind_order(&clause);
    for (size_t v = 0; v < spec->pattern.count; v++)
        ISO_APPEND(node->variables, spec->pattern.items[v]);
    for (size_t m = 0; m < spec->measures.count; m++) {
        MatchItem measure = spec->measures.items[m];

        for (size_t k = 0; k < node->keys.count; k++)
            if (strcmp(node->keys.items[k]->name, measure.name->text) == 0)
                iso_token_fail(measure.name, "%s is both a measure and a column of PARTITION BY",
                               measure.name->text);
        iso_project_add(result, measure.name->text, bind_item(&clause, measure, NO_VARIABLE));
    }
    node->measured = (int)node->values.count;
    for (size_t d = 0; d < spec->definitions.count; d++)
        bind_definition(&clause, spec->definitions.items[d]);
    node->within = spec->within ? bind_within(&clause) : 0;
    node->skip = spec->skip;
    if (spec->skip_to) {
        iso_token_point(spec->skip_to);
        node->skip_variable = variable_named(spec, spec->skip_to->text);
    }
    iso_node_finish(node);
    return iso_node_finish(result);
}
