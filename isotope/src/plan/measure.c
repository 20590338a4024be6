/* Binds calls of aggregate functions, and gives them Flink's result types. */
#include "plan/measure.h"

#include <sys/param.h>

#include "expr/session.h"

#define MIN_MEAN_SCALE 6

static const char *const names[] = {"COUNT", "SUM", "AVG", "MIN", "MAX"};

static int find_kind(const char *name)
{
    for (size_t kind = 0; kind < ISO_LENGTH(names); kind++)
        if (strcmp(name, names[kind]) == 0)
            return (int)kind;
    return -1;
}

bool iso_is_aggregate_function(const char *name)
{
    return find_kind(name) >= 0;
}

static Type result_type(MeasureKind kind, Type argument)
{
    if (kind == MEASURE_COUNT)
        return TYPE_OF(BIGINT);
    if (kind != MEASURE_MIN && kind != MEASURE_MAX && !iso_type_is_number(argument))
        iso_raise(ISO_ERROR_PLAN, "%s takes a number, not %s", names[kind], iso_type_name(argument));
    if (kind == MEASURE_MIN || kind == MEASURE_MAX || argument.kind != TYPE_DECIMAL)
        return iso_type_nullable(argument);
    return iso_type_decimal(DECIMAL_MAX_PRECISION,
                            kind == MEASURE_AVG ? MAX(argument.scale, MIN_MEAN_SCALE) : argument.scale);
}

static bool same_call(const MeasureCall *a, const MeasureCall *b)
{
    return a->measure.kind == b->measure.kind && a->measure.distinct == b->measure.distinct &&
           (a->argument && b->argument ? iso_expr_digest(a->argument) == iso_expr_digest(b->argument)
                                       : a->argument == b->argument);
}

Expr *iso_measure_add(const char *name, Expr *argument, bool distinct, MeasureCalls *calls, int first)
{
    MeasureKind kind = find_kind(name);
    bool counts_rows =
        kind == MEASURE_COUNT && !distinct && argument->kind == EXPR_CONSTANT && !argument->value.null;
    MeasureCall call = {names[kind], {kind, distinct, .column = -1}, counts_rows ? NULL : argument};

    call.measure.argument = counts_rows ? TYPE_OF(NULL) : argument->type;
    call.measure.result = result_type(kind, argument->type);

    /* A pipeline's state has each call as it is written. */
    size_t position = iso_session()->sql ? 0 : calls->count;
    while (position < calls->count && !same_call(&calls->items[position], &call))
        position++;
    if (position == calls->count)
        ISO_APPEND(*calls, call);

    Expr *result = iso_expr_column(first + (int)position, call.measure.result);
    result->name = call.name;
    return result;
}

Expr *iso_measure_bind(Syntax *call, Scope *rows, MeasureCalls *calls, int first)
{
    iso_token_point(call->token);
    if (call->star ? find_kind(call->name) != MEASURE_COUNT : call->args.count != 1)
        iso_raise(ISO_ERROR_PLAN, "%s takes one argument", call->name);

    Expr *argument =
        call->star ? iso_expr_integer(TYPE_OF(INT), 1) : iso_expr_bind(call->args.items[0], rows);
    if (call->filter) {
        Expr *args[] = {iso_expr_condition(iso_expr_bind(call->filter, rows)), argument,
                        iso_expr_constant(argument->type, NULL_VALUE)};

        argument = iso_expr_call("IF", args, 3);
    }
    iso_token_point(call->token);
    return iso_measure_add(call->name, argument, call->distinct, calls, first);
}

Expr *iso_measure_or_empty(const MeasureCall *call, Expr *result)
{
    return call->measure.kind == MEASURE_COUNT
               ? iso_expr_binary("COALESCE", result, iso_expr_integer(TYPE_OF(BIGINT), 0))
               : result;
}

void iso_visit_measures(NodeVisitor *visitor, Node *node, MeasureCalls *calls)
{
    ISO_OWN(*calls);
    for (size_t i = 0; i < calls->count; i++) {
        iso_visit_number(visitor, 2 * calls->items[i].measure.kind + calls->items[i].measure.distinct);
        iso_visit_expr(visitor, node, 0, &calls->items[i].argument);
    }
}
