/* Builds an Aggregate as three operators: a projection of the measures' arguments, the aggregation that fits
 * its keys, and a projection of the select. */
#include <string.h>
#include <sys/param.h>

#include "ops/aggregate.h"
#include "ops/window.h"
#include "plan/build.h"

#define MIN_MEAN_SCALE 6

typedef struct {
    Scope base;
    const Element *element;
    Operator *arguments; /* the first projection */
    AggregateOperator *aggregate;
    Operator *keys;      /* a stand-in that names the keys, as the last projection will */
    ExprList key_values; /* per column of `keys`, over the aggregation's output */
} GroupScope;

static Type result_type(MeasureKind kind, const char *name, Type argument)
{
    if (kind == MEASURE_COUNT)
        return TYPE_OF(BIGINT);
    if (kind == MEASURE_MIN || kind == MEASURE_MAX)
        return argument;
    if (!iso_type_is_number(argument))
        iso_raise(ISO_ERROR_PLAN, "%s takes a number, not %s", name, iso_type_name(argument));
    if (argument.kind != TYPE_DECIMAL)
        return argument;
    return (Type){TYPE_DECIMAL, DECIMAL_MAX_PRECISION,
                  kind == MEASURE_AVG ? MAX(argument.scale, MIN_MEAN_SCALE) : argument.scale};
}

/* NULL for a plain count of rows. A FILTER turns the rows that it rejects into nulls. */
static Expr *bind_argument(GroupScope *scope, Syntax *call, MeasureKind kind)
{
    if (call->star ? kind != MEASURE_COUNT : call->args.count != 1)
        iso_raise(ISO_ERROR_PLAN, "%s takes one argument", call->name);
    OperatorScope rows = iso_scope_of(scope->element->inputs.items[0]);
    rows.base.label = scope->base.label;
    Expr *argument =
        call->star ? iso_expr_integer(TYPE_OF(INT), 1) : iso_expr_bind(call->args.items[0], &rows.base);
    if (call->filter) {
        Expr *args[] = {iso_expr_condition(iso_expr_bind(call->filter, &rows.base)), argument,
                        iso_expr_constant(argument->type, NULL_VALUE)};
        argument = iso_expr_call("IF", args, 3);
    }
    bool counts_rows =
        kind == MEASURE_COUNT && !call->distinct && argument->kind == EXPR_CONSTANT && !argument->value.null;
    return counts_rows ? NULL : argument;
}

static Expr *bind_measure(Scope *base, Syntax *call)
{
    static const char *const names[] = {"COUNT", "SUM", "AVG", "MIN", "MAX"};
    GroupScope *scope = (GroupScope *)base;
    Measure measure = {.distinct = call->distinct, .column = -1};
    while (strcmp(call->name, names[measure.kind]) != 0)
        if (++measure.kind == ISO_LENGTH(names))
            return NULL;
    Expr *argument = bind_argument(scope, call, measure.kind);
    if (argument) {
        measure.argument = argument->type;
        measure.column = iso_project_add(scope->element, scope->arguments, NULL, argument);
    }
    measure.result = result_type(measure.kind, call->name, measure.argument);
    Operator *op = &scope->aggregate->base;
    ISO_APPEND(scope->aggregate->measures, measure);
    ISO_APPEND(op->columns, (Column){.name = names[measure.kind], .type = measure.result});
    return iso_column_expr(op, (int)op->columns.count - 1);
}

static Expr *bind_key(Scope *base, const char *qualifier, const char *name)
{
    GroupScope *scope = (GroupScope *)base;
    const Operator *input = scope->element->inputs.items[0];
    bool is_key = strcmp(name, "window_time") == 0;
    for (size_t c = FIRST_COLUMN; c < scope->keys->columns.count; c++)
        is_key |= strcmp(scope->keys->columns.items[c].name, name) == 0;
    if (!is_key) {
        iso_column_find(input, qualifier, name);
        iso_raise(ISO_ERROR_PLAN, "\"%s\" must be in groupBy, or inside an aggregate such as MAX(%s)", name,
                  name);
    }
    OperatorScope keys = iso_scope_of(scope->keys);
    int64_t shift;
    const Expr *key = iso_expr_unshift(keys.base.column(&keys.base, qualifier, name), &shift);
    return iso_expr_shift(scope->key_values.items[key->column], shift);
}

/* The input's columns to group by: the bounds of an open window, then groupBy. */
static ColumnList find_keys(const Element *element)
{
    const Operator *input = element->inputs.items[0];
    NameList names = iso_property_names(element->json, "groupBy");
    ColumnList keys = {0};
    for (int c = COLUMN_WINDOW_START; input->windows && c <= COLUMN_WINDOW_END; c++)
        ISO_APPEND(keys, c);
    for (size_t i = 0; i < names.count; i++) {
        if (input->windows &&
            (strcmp(names.items[i], "window_start") == 0 || strcmp(names.items[i], "window_end") == 0))
            continue;
        int column = iso_column_named(input, names.items[i]);
        bool repeated = false;
        for (size_t k = 0; k < keys.count; k++)
            repeated |= keys.items[k] == column;
        if (!repeated)
            ISO_APPEND(keys, column);
    }
    return keys;
}

/* The key whose passing ends a group: of the strongest kind, and of a window's two bounds the end. */
static int find_time_key(const Operator *input, ColumnList keys)
{
    int best = -1;
    for (size_t k = 0; k < keys.count; k++) {
        Timing timing = input->columns.items[keys.items[k]].timing;
        Timing rival = best < 0 ? (Timing){0} : input->columns.items[best].timing;
        if (iso_timing_is_firm(timing) &&
            (timing.kind > rival.kind || (timing.family == rival.family && timing.offset > rival.offset)))
            best = keys.items[k];
    }
    return best;
}

static void choose_aggregation(const Element *element, AggregateOperator *op, ColumnList keys)
{
    const Operator *input = element->inputs.items[0];
    Timing *end = &op->base.columns.items[COLUMN_WINDOW_END].timing;
    op->first_end_column = -1;
    if (input->windows == WINDOWS_SESSION) {
        op->base.type = &iso_session_aggregate_operator;
        op->first_end_column = COLUMN_WINDOW_START;
        op->time_column = COLUMN_WINDOW_END;
        op->timing = input->columns.items[COLUMN_WINDOW_START].timing;
        op->base.updating = op->timing.kind < TIME_EVENT;
        if (!op->base.updating)
            *end =
                (Timing){TIME_WINDOW, op->timing.domain, op->timing.offset, .family = ++*element->families};
        return;
    }
    op->time_column = find_time_key(input, keys);
    op->timing = op->time_column < 0 ? (Timing){0} : input->columns.items[op->time_column].timing;
    op->base.updating = op->timing.kind != TIME_WINDOW;
    if (!op->base.updating) {
        op->base.type = &iso_window_aggregate_operator;
        op->first_end_column = op->time_column;
        op->base.columns.items[COLUMN_WINDOW_END].type = input->columns.items[op->time_column].type;
        *end = op->timing;
    }
}

/* A key's value in the output. Window bounds are not stored with each group: they follow from the window's
 * end. */
static Expr *add_key(AggregateOperator *op, int column)
{
    Column key = op->base.inputs.items[0].from->columns.items[column];
    Expr *end = iso_column_expr(&op->base, COLUMN_WINDOW_END);
    if (op->base.type == &iso_session_aggregate_operator && column < FIRST_COLUMN)
        return iso_column_expr(&op->base, column);
    if (op->base.type == &iso_window_aggregate_operator && key.timing.family == op->timing.family &&
        key.type.kind == end->type.kind)
        return iso_expr_shift(end, key.timing.offset - op->timing.offset);
    iso_operator_add_key(&op->base, 0, column);
    Timing timing =
        op->base.type == &iso_aggregate_operator ? iso_timing_when_updating(key.timing) : (Timing){0};
    ISO_APPEND(op->output_key, (Field){(int)op->base.columns.count, key.type});
    ISO_APPEND(op->base.columns, (Column){key.name, key.side, key.type, timing});
    return iso_column_expr(&op->base, (int)op->base.columns.count - 1);
}

/* Straight below overlapping windows, and unless a measure reads their bounds, rows need no copy per window.
 */
static void share_slices(GroupScope *scope)
{
    AggregateOperator *op = scope->aggregate;
    const Operator *input = scope->element->inputs.items[0];
    const WindowOperator *window = (const WindowOperator *)input;
    if (input->type != &iso_window_operator || op->base.updating || window->slide >= window->size ||
        op->time_column != COLUMN_WINDOW_END)
        return;
    bool *used = ISO_NEW_ARRAY(bool, input->columns.count);
    const ExprList *exprs = ((ProjectOperator *)scope->arguments)->exprs;
    for (size_t c = input->columns.count; c < exprs->count; c++)
        iso_expr_mark_columns(exprs->items[c], used);
    if (used[COLUMN_WINDOW_START] || used[COLUMN_WINDOW_END])
        return;
    WindowOperator *ranges = ISO_NEW(WindowOperator);
    *ranges = *window;
    ranges->as_range = true;
    ranges->base.inputs = (__typeof__(ranges->base.inputs)){0};
    iso_operator_add_input(&ranges->base, input->inputs.items[0].from);
    scope->arguments->inputs.items[0].from = &ranges->base;
    op->first_end_column = COLUMN_WINDOW_START;
    op->slide = window->slide;
}

Operator *iso_build_aggregate(const Element *element)
{
    GroupScope scope = {{.column = bind_key, .aggregate = bind_measure},
                        element,
                        .arguments = iso_project_new(element, element->inputs.items[0], true)};
    AggregateOperator *op = scope.aggregate =
        iso_operator_new(element, &iso_aggregate_operator, sizeof *op, scope.arguments);
    ColumnList keys = find_keys(element);
    choose_aggregation(element, op, keys);

    Operator *select = iso_project_new(element, &op->base, false);
    select->columns.items[COLUMN_WINDOW_END] = (Column){.type = TYPE_OF(TIMESTAMP)};
    if (op->base.type != &iso_aggregate_operator)
        op->base.columns.items[COLUMN_WINDOW_END].name = "window_end";
    scope.keys = iso_operator_new(element, NULL, sizeof(Operator), NULL);
    for (int c = 0; c < FIRST_COLUMN; c++)
        ISO_APPEND(scope.key_values, NULL);
    for (size_t k = 0; k < keys.count; k++) {
        Column key = scope.arguments->columns.items[keys.items[k]];
        if (keys.items[k] < FIRST_COLUMN)
            key.name = keys.items[k] == COLUMN_WINDOW_START ? "window_start" : "window_end";
        Expr *value = add_key(op, keys.items[k]);
        ISO_APPEND(scope.keys->columns, key);
        ISO_APPEND(scope.key_values, value);
        int column = iso_project_add(element, select, key.name, value);
        select->columns.items[column].side = key.side;
    }
    iso_bind_select(element, &scope.base, select);
    if (select->columns.count == FIRST_COLUMN)
        iso_raise(ISO_ERROR_PLAN, "an <Aggregate> needs groupBy or select");
    share_slices(&scope);
    return select;
}
