/* The table of aggregate functions, and the measures that their calls come to. */
#include "plan/measure.h"

#include <xxhash.h>

#include "expr/session.h"
#include "plan/measuring.h"

typedef struct {
    const char *name;
    MeasureBinder *bind;
    size_t least, most; /* arguments */
    bool for_pipelines, treats_nulls;
} AggregateFunction;

static Expr *refuse_approximation(const Measuring *call)
{
    iso_raise(ISO_ERROR_PLAN, "%s is not supported; COUNT(DISTINCT ...) gives the exact number", call->name);
}

static const AggregateFunction functions[] = {
    {"COUNT", iso_bind_count, 1, TYPE_MAX_FIELDS, .for_pipelines = true},
    {"SUM", iso_bind_sum, 1, 1, .for_pipelines = true},
    {"AVG", iso_bind_mean, 1, 1, .for_pipelines = true},
    {"MIN", iso_bind_extreme, 1, 1, .for_pipelines = true},
    {"MAX", iso_bind_extreme, 1, 1, .for_pipelines = true},
    {"$SUM0", iso_bind_sum, 1, .most = 1},
    {"SUM0", iso_bind_sum, 1, .most = 1},
    {"STDDEV", iso_bind_variance, 1, .most = 1},
    {"STDDEV_POP", iso_bind_variance, 1, .most = 1},
    {"STDDEV_SAMP", iso_bind_variance, 1, .most = 1},
    {"VARIANCE", iso_bind_variance, 1, .most = 1},
    {"VAR_POP", iso_bind_variance, 1, .most = 1},
    {"VAR_SAMP", iso_bind_variance, 1, .most = 1},
    {"PERCENTILE", iso_bind_percentile, 2, .most = 3},
    {"FIRST_VALUE", iso_bind_end, 1, 1, .treats_nulls = true},
    {"LAST_VALUE", iso_bind_end, 1, 1, .treats_nulls = true},
    {"SINGLE_VALUE", iso_bind_single, 1, .most = 1},
    {"COLLECT", iso_bind_collect, 1, .most = 1},
    {"ARRAY_AGG", iso_bind_array_agg, 1, 1, .treats_nulls = true},
    {"LISTAGG", iso_bind_listagg, 1, .most = 2},
    {"JSON_ARRAYAGG", iso_bind_json_arrayagg, 1, 1, .treats_nulls = true},
    {"JSON_OBJECTAGG", iso_bind_json_objectagg, 2, 2, .treats_nulls = true},
    {"APPROX_COUNT_DISTINCT", refuse_approximation, 1, .most = TYPE_MAX_FIELDS},
};

static const AggregateFunction *find_function(const char *name)
{
    for (size_t i = 0; i < ISO_LENGTH(functions); i++)
        if (strcmp(name, functions[i].name) == 0 && (functions[i].for_pipelines || iso_session()->sql))
            return &functions[i];
    return NULL;
}

bool iso_is_aggregate_function(const char *name)
{
    return find_function(name) != NULL;
}

Expr *iso_expr_only_if(Expr *condition, Expr *value)
{
    return iso_expr_call("CASE", (Expr *[]){condition, value, iso_expr_constant(value->type, NULL_VALUE)}, 3);
}

Expr *iso_expr_is_known(Expr *value)
{
    return iso_expr_call("NOT", (Expr *[]){iso_expr_call("IS NULL", &value, 1)}, 1);
}

uint64_t iso_measure_digest(const Measure *measure)
{
    uint64_t digest = 2 * measure->kind + measure->distinct;

    return measure->kind <= MEASURE_MAX
               ? digest
               : XXH3_64bits_withSeed(measure->parameter.bytes, measure->parameter.length,
                                      iso_digest_type(digest, measure->result));
}

static bool same_call(const MeasureCall *a, const MeasureCall *b)
{
    return iso_measure_digest(&a->measure) == iso_measure_digest(&b->measure) &&
           (a->argument && b->argument ? iso_expr_digest(a->argument) == iso_expr_digest(b->argument)
                                       : a->argument == b->argument);
}

Expr *iso_measuring_add(const Measuring *call, Measure measure, Expr *argument)
{
    argument = call->filter ? iso_expr_only_if(call->filter, argument) : argument;

    bool counts_rows = measure.kind == MEASURE_COUNT && !call->distinct && argument->kind == EXPR_CONSTANT &&
                       !argument->value.null;
    measure.distinct = call->distinct;
    measure.in_order = iso_session()->sql;
    measure.column = -1;
    measure.argument = counts_rows ? TYPE_OF(NULL) : argument->type;
    measure.result = iso_type_nullable(measure.result);

    /* A pipeline's state has each call as it is written. */
    MeasureCall added = {call->name, measure, counts_rows ? NULL : argument};
    size_t position = iso_session()->sql ? 0 : call->calls->count;
    while (position < call->calls->count && !same_call(&call->calls->items[position], &added))
        position++;
    if (position == call->calls->count)
        ISO_APPEND(*call->calls, added);

    Expr *result = iso_expr_column(call->first + (int)position, measure.result);
    result->name = call->name;
    return result;
}

Expr *iso_measure_add(const char *name, Expr *argument, bool distinct, MeasureCalls *calls, int first)
{
    return find_function(name)->bind(
        &(Measuring){name, {&argument, 1, 1}, .distinct = distinct, .calls = calls, .first = first});
}

static void check_call(const Syntax *call, const AggregateFunction *function)
{
    size_t most = iso_session()->sql ? function->most : 1;

    iso_token_point(call->token);
    if (call->star ? function->bind != iso_bind_count
                   : call->args.count < function->least || call->args.count > most)
        iso_raise(ISO_ERROR_PLAN, "%s takes %s", call->name,
                  most == 1 || most == TYPE_MAX_FIELDS ? "one argument"
                  : most == function->least            ? iso_format("%zu arguments", most)
                                            : iso_format("%zu or %zu arguments", function->least, most));
    if (call->nulls != NULLS_UNSAID && !function->treats_nulls)
        iso_raise(ISO_ERROR_PLAN, "%s takes no IGNORE NULLS or RESPECT NULLS", call->name);
}

Expr *iso_measure_bind(Syntax *call, Scope *rows, MeasureCalls *calls, int first)
{
    const AggregateFunction *function = find_function(call->name);
    Measuring measuring = {function->name,
                           .distinct = call->distinct,
                           .is_over = call->over != NULL,
                           .nulls = call->nulls,
                           .calls = calls,
                           .first = first};

    check_call(call, function);
    if (call->star)
        ISO_APPEND(measuring.args, iso_expr_integer(TYPE_OF(INT), 1));
    for (size_t i = 0; i < call->args.count; i++)
        ISO_APPEND(measuring.args, iso_expr_bind(call->args.items[i], rows));
    if (call->filter)
        measuring.filter = iso_expr_condition(iso_expr_bind(call->filter, rows));
    iso_token_point(call->token);
    return function->bind(&measuring);
}

Expr *iso_measure_or_empty(const MeasureCall *call, Expr *result)
{
    return call->measure.kind == MEASURE_COUNT
               ? iso_expr_binary("COALESCE", result, iso_expr_integer(TYPE_OF(BIGINT), 0))
               : result;
}

/* Rows that have been through several threads arrive in no order that could be repeated. Their event time
 * stands in for it, and then their values. */
static MeasureCall sort_values(MeasureCall call, const Node *input)
{
    int time = iso_event_time_column(&input->columns, FIRST_COLUMN, iso_node_width(input));

    if (time < 0 || call.measure.distinct || input->columns.items[time].timing.domain != EVENT_TIME) {
        iso_session_warn("%s takes its values in ascending order, since its rows come in no order",
                         call.name);
        return call;
    }
    call.argument = iso_expr_only_if(iso_expr_is_known(call.argument),
                                     iso_expr_binary("ROW", iso_node_column(input, time), call.argument));
    call.measure.argument = call.argument->type;
    call.measure.wraps++;
    return call;
}

MeasureCall iso_measure_for(MeasureCall call, const Node *input, bool subtracts)
{
    if (call.measure.kind < MEASURE_FIRST) {
        call.measure.in_order &= input->ordered && !input->updating && !subtracts;
        return call;
    }
    call.measure.in_order = input->ordered;
    return input->ordered ? call : sort_values(call, input);
}

void iso_visit_measure(NodeVisitor *visitor, Node *node, MeasureCall *call)
{
    iso_visit_number(visitor, (int64_t)iso_measure_digest(&call->measure));
    iso_visit_expr(visitor, node, 0, &call->argument);
}

void iso_visit_measures(NodeVisitor *visitor, Node *node, MeasureCalls *calls)
{
    ISO_OWN(*calls);
    for (size_t i = 0; i < calls->count; i++)
        iso_visit_measure(visitor, node, &calls->items[i]);
}
