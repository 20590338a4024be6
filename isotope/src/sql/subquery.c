/* Turns the subqueries of an expression into joins, with SQL's rules for nulls. */
#include "plan/aggregate.h"
#include "plan/source.h"
#include "rewrite/decorrelate.h"
#include "sql/binder.h"

/* A comparison with SOME row is true if `matches` has a row; or else unknown if `doubts` has one. Both may
 * read the scope's columns. */
typedef struct {
    const Node *matches, *doubts;
} Test;

static const Node *bind_query(RowScope *scope, const Syntax *subquery)
{
    Context context = *scope->context;

    context.outer = scope;
    context.in_expression = true;
    return iso_query_bind(&context, subquery->query, false);
}

static Expr *is_null(Expr *value)
{
    return iso_expr_call("IS NULL", &value, 1);
}

static const Node *distinct_values(const char *place, const Node *rows, Expr *value)
{
    AggregateNode *distinct = iso_node_new(&iso_aggregate_node, place, rows);

    ISO_APPEND(distinct->keys, value);
    return iso_node_finish(distinct);
}

/* Whether it has exactly one row, made of joins that can as well be the scope's own. */
static bool has_one_row(const Node *node)
{
    const JoinNode *join = (const JoinNode *)node;

    if (node->type == &iso_join_node)
        return join->kind == JOIN_LEFT && !join->condition && iso_node_input(node, RIGHT)->has_key &&
               !iso_node_input(node, RIGHT)->key.count && has_one_row(iso_node_input(node, LEFT));
    return node->type == &iso_project_node ? has_one_row(iso_node_input(node, 0)) : iso_node_is_one_row(node);
}

/* Adds the columns of a node that has at most one row, or nulls, and returns their values. */
static ExprList attach(RowScope *scope, const char *place, const Node *node)
{
    bool inlines = has_one_row(node);
    ExprList values = {0};

    if (inlines && node->inputs.count)
        values = attach(scope, place, iso_node_input(node, 0));
    while (values.count < FIRST_COLUMN)
        ISO_APPEND(values, NULL);
    if (inlines && node->type == &iso_project_node) {
        const ProjectNode *project = (const ProjectNode *)node;
        Expr **inputs = iso_copy_items(values.items, values.count * sizeof *values.items);

        values.count = FIRST_COLUMN;
        for (size_t i = 0; i < project->outputs.count; i++)
            ISO_APPEND(values,
                       iso_expr_import(iso_expr_substitute(project->outputs.items[i].expr, inputs), scope));
    } else if (!iso_node_is_one_row(node)) {
        const Node *right = inlines ? iso_node_input(node, RIGHT) : node;
        int distance = iso_node_width(scope->node) - FIRST_COLUMN;

        scope->node = iso_dependent_join(place, JOIN_LEFT, scope->node, right, scope, NULL);
        for (int c = FIRST_COLUMN; c < iso_node_width(right); c++)
            ISO_APPEND(values, iso_node_column(scope->node, c + distance));
    }
    return values;
}

static Expr *bind_scalar(RowScope *scope, const char *place, const Node *rows)
{
    if (iso_node_width(rows) != FIRST_COLUMN + 1)
        iso_raise(ISO_ERROR_PLAN, "a subquery that stands for a value must have one column, not %d",
                  iso_node_width(rows) - FIRST_COLUMN);
    if (has_one_row(rows) || (rows->has_key && !rows->key.count))
        return attach(scope, place, rows).items[FIRST_COLUMN];

    /* Several rows are an error only for an outer row that reads them. */
    AggregateNode *summary = iso_node_new(&iso_aggregate_node, place, rows);
    Expr *last = iso_measure_add("LAST_VALUE", iso_node_column(rows, FIRST_COLUMN), false, &summary->measures,
                                 FIRST_COLUMN);
    Expr *count =
        iso_measure_add("COUNT", iso_expr_integer(TYPE_OF(INT), 1), false, &summary->measures, FIRST_COLUMN);
    Expr *only = iso_expr_binary("ONLY ROW", last, count);
    return iso_expr_substitute(only, attach(scope, place, iso_node_finish(summary)).items);
}

static Expr *has_rows(RowScope *scope, const char *place, const Node *rows)
{
    const Node *mark = distinct_values(place, rows, iso_expr_integer(TYPE_OF(BOOLEAN), true));

    return iso_expr_binary("COALESCE", attach(scope, place, mark).items[FIRST_COLUMN],
                           iso_expr_integer(TYPE_OF(BOOLEAN), false));
}

/* An order holds for some row if it does for the least or the greatest. */
static const Node *compare_extremes(const char *place, const char *name, Expr *left, const Node *rows)
{
    AggregateNode *extremes = iso_node_new(&iso_aggregate_node, place, rows);
    Expr *condition = NULL;

    for (int greatest = 0; greatest < 2; greatest++) {
        if (!strchr(name, greatest ? '<' : '>'))
            continue;

        Expr *extreme = iso_measure_add(greatest ? "MAX" : "MIN", iso_node_column(rows, FIRST_COLUMN), false,
                                        &extremes->measures, FIRST_COLUMN);
        Expr *holds = iso_expr_binary(name, left, extreme);
        condition = condition ? iso_expr_binary("OR", condition, holds) : holds;
    }
    return iso_filter_new(place, iso_node_finish(extremes), condition);
}

static Test compare_value(const char *place, const char *name, Expr *left, const Node *rows)
{
    Expr *right = iso_node_column(rows, FIRST_COLUMN);
    const Node *nulls = distinct_values(place, rows, is_null(right));

    return (Test){
        strcmp(name, "=") == 0 ? iso_filter_new(place, rows, iso_expr_binary("=", left, right))
                               : compare_extremes(place, name, left, rows),
        left->type.not_null && right->type.not_null
            ? NULL
            : iso_filter_new(place, nulls,
                             iso_expr_binary("OR", iso_node_column(nulls, FIRST_COLUMN), is_null(left)))};
}

static Test bind_test(RowScope *scope, const char *place, const Syntax *subquery)
{
    if (!subquery->args.count)
        return (Test){.matches = bind_query(scope, subquery)};

    Syntax *left = subquery->args.items[0];
    bool is_row = left->kind == SYNTAX_CALL && strcmp(left->name, "ROW") == 0;
    ExprList values = {0};
    for (size_t i = 0; i < (is_row ? left->args.count : 1); i++)
        ISO_APPEND(values,
                   iso_scope_export(scope, iso_expr_bind(is_row ? left->args.items[i] : left, &scope->base)));

    const Node *rows = bind_query(scope, subquery);
    iso_error_place(place);
    if ((size_t)iso_node_width(rows) != FIRST_COLUMN + values.count)
        iso_raise(ISO_ERROR_PLAN, "the subquery has %d columns, but is compared with %zu",
                  iso_node_width(rows) - FIRST_COLUMN, values.count);
    if (values.count == 1)
        return compare_value(place, subquery->name, values.items[0], rows);
    if (strcmp(subquery->name, "=") != 0)
        iso_raise(ISO_ERROR_PLAN, "comparing several columns with a subquery is supported only for IN");

    Expr *equal = NULL;
    for (size_t i = 0; i < values.count; i++)
        equal = iso_expr_and(
            equal, iso_expr_binary("=", values.items[i], iso_node_column(rows, FIRST_COLUMN + (int)i)));
    return (Test){iso_filter_new(place, rows, equal), iso_filter_new(place, rows, is_null(equal))};
}

Expr *iso_subquery_value(RowScope *scope, Syntax *subquery)
{
    const char *place = iso_token_place(subquery->token);

    if (strcmp(subquery->name, "VALUE") == 0) {
        const Node *rows = bind_query(scope, subquery);

        iso_error_place(place);
        return bind_scalar(scope, place, rows);
    }

    Test test = bind_test(scope, place, subquery);
    Expr *matches = has_rows(scope, place, test.matches);
    if (!test.doubts)
        return matches;
    return iso_expr_binary(
        "OR", matches,
        iso_expr_and(has_rows(scope, place, test.doubts), iso_expr_constant(TYPE_OF(BOOLEAN), NULL_VALUE)));
}

/* The right rows of a semi or an anti join count once, if they agree in all that its condition reads. */
static const Node *without_repeats(const JoinNode *join)
{
    const Node *right = iso_node_input(&join->base, RIGHT);
    AggregateNode *distinct = iso_node_new(&iso_aggregate_node, join->base.place, right);
    int distance = join->sides[RIGHT].first_output - FIRST_COLUMN;
    ExprList values = {0};

    for (int c = FIRST_COLUMN; c < iso_node_width(right); c++) {
        Expr *value = iso_node_column(right, c);
        bool read = join->condition && iso_expr_reads(join->condition, c + distance, c + distance + 1);

        ISO_APPEND(values, read ? iso_expr_column(FIRST_COLUMN + (int)distinct->keys.count, value->type)
                                : iso_expr_constant(iso_type_nullable(value->type), NULL_VALUE));
        if (read)
            ISO_APPEND(distinct->keys, right->columns.items[c].timing.kind ? iso_expr_untimed(value) : value);
    }
    if (!distinct->keys.count)
        ISO_APPEND(distinct->keys, iso_expr_integer(TYPE_OF(BOOLEAN), true));

    ProjectNode *same = iso_project_begin(join->base.place, iso_node_finish(distinct), FIRST_COLUMN);
    for (size_t i = 0; i < values.count; i++)
        iso_project_add(same, NULL, values.items[i]);
    return iso_node_with_input(&join->base, RIGHT, iso_node_finish(same));
}

/* A join that time frees is left as it is, since the distinct rows would be kept for ever. */
static void keep_rows(RowScope *scope, const char *place, JoinKind kind, const Node *rows)
{
    int width = iso_node_width(scope->node);
    const Node *node = iso_dependent_join(place, kind, scope->node, rows, scope, NULL);
    const JoinNode *join = (const JoinNode *)node;

    if (!join->sides[LEFT].low && !iso_node_input(node, RIGHT)->has_key && !node->correlated)
        node = without_repeats(join);
    scope->node = iso_node_finish(iso_project_begin(place, node, width));
}

bool iso_subquery_filter(RowScope *scope, Syntax *condition)
{
    bool negated = false;

    for (;
         condition->kind == SYNTAX_CALL && strcmp(condition->name, "NOT") == 0 && condition->args.count == 1;
         negated = !negated)
        condition = condition->args.items[0];
    if (condition->kind != SYNTAX_SUBQUERY || strcmp(condition->name, "VALUE") == 0 ||
        !scope->takes_subqueries)
        return false;

    const char *place = iso_token_place(condition->token);
    Test test = bind_test(scope, place, condition);
    keep_rows(scope, place, negated ? JOIN_ANTI : JOIN_SEMI, test.matches);
    if (negated && test.doubts)
        keep_rows(scope, place, JOIN_ANTI, test.doubts);
    return true;
}
