/* Binds the aggregate functions that count and calculate. Types, overflow and rounding are Flink's. */
#include <string.h>
#include <sys/param.h>

#include "plan/measuring.h"
#include "value/nested.h"

#define MIN_MEAN_SCALE 6

static Expr *number_argument(const Measuring *call)
{
    Expr *argument = call->args.items[0];

    if (!iso_type_is_number(argument->type))
        iso_raise(ISO_ERROR_PLAN, "%s takes a number, not %s", call->name, iso_type_name(argument->type));
    return argument;
}

static Type widest(Type type, int least_scale)
{
    return type.kind == TYPE_DECIMAL ? iso_type_decimal(DECIMAL_MAX_PRECISION, MAX(type.scale, least_scale))
                                     : iso_type_nullable(type);
}

static Expr *count_of(const Measuring *call, Expr *value)
{
    return iso_measuring_add(call, (Measure){MEASURE_COUNT, .result = TYPE_OF(BIGINT)}, value);
}

static Expr *sum_of(const Measuring *call, Expr *value)
{
    return iso_measuring_add(call, (Measure){MEASURE_SUM, .result = widest(value->type, 0)}, value);
}

/* Several arguments count where none is null. */
Expr *iso_bind_count(const Measuring *call)
{
    Expr *known = NULL;

    if (call->args.count == 1)
        return count_of(call, call->args.items[0]);
    for (size_t i = 0; i < call->args.count; i++)
        known = iso_expr_and(known, iso_expr_is_known(call->args.items[i]));
    return count_of(call,
                    iso_expr_only_if(known, iso_expr_call("ROW", call->args.items, (int)call->args.count)));
}

Expr *iso_bind_sum(const Measuring *call)
{
    Expr *sum = sum_of(call, number_argument(call));

    if (strcmp(call->name, "SUM") == 0)
        return sum;
    return iso_expr_binary("COALESCE", sum, iso_expr_constant(sum->type, (Value){.cell.decimal = 0}));
}

/* With OVER, Flink divides a sum of the argument's own type, which may wrap, or round as a FLOAT does. */
Expr *iso_bind_mean(const Measuring *call)
{
    Expr *value = number_argument(call);
    Type type = widest(value->type, MIN_MEAN_SCALE);

    if (!call->is_over || (type.kind != TYPE_FLOAT && type.kind >= TYPE_BIGINT))
        return iso_measuring_add(call, (Measure){MEASURE_AVG, .result = type}, value);

    Expr *sum = sum_of(call, value);
    return iso_expr_cast(iso_expr_binary("/", sum, count_of(call, value)), type, false);
}

/* With OVER, Flink brings each step back to the result's type. */
static Expr *step(const Measuring *call, Expr *value, Type type)
{
    return call->is_over ? iso_expr_cast(value, type, false) : value;
}

/* (SUM(x * x) - SUM(x) * SUM(x) / n) / n, with n - 1 as the last divisor for a sample. */
Expr *iso_bind_variance(const Measuring *call)
{
    Expr *argument = number_argument(call), *one = iso_expr_integer(TYPE_OF(BIGINT), 1);
    Type type = widest(argument->type, MIN_MEAN_SCALE);
    Expr *value = iso_expr_cast(argument, type, false);
    Expr *squares = step(call, sum_of(call, step(call, iso_expr_binary("*", value, value), type)), type);
    Expr *sum = iso_expr_cast(sum_of(call, argument), type, false), *count = count_of(call, argument);
    Expr *excess =
        iso_expr_binary("/", step(call, iso_expr_binary("*", sum, sum), type), step(call, count, type));
    Expr *divisor = strstr(call->name, "_POP") ? step(call, count, type)
                                               : iso_expr_only_if(iso_expr_binary(">", count, one),
                                                                  iso_expr_binary("-", count, one));
    Expr *result = iso_expr_binary(
        "/", step(call, iso_expr_binary("-", squares, step(call, excess, type)), type), divisor);

    if (strstr(call->name, "STDDEV"))
        result = iso_expr_binary("POWER", step(call, result, type),
                                 iso_expr_constant(TYPE_OF(DOUBLE), (Value){.cell.real = 0.5}));
    return iso_expr_cast(result, type, false);
}

static double check_fraction(Type type, Value value)
{
    Expr *fraction = iso_type_is_number(type)
                         ? iso_expr_cast(iso_expr_constant(type, value), TYPE_OF(DOUBLE), false)
                         : NULL;

    if (!fraction || value.null || !(fraction->value.cell.real >= 0 && fraction->value.cell.real <= 1))
        iso_raise(ISO_ERROR_PLAN, "a percentage of PERCENTILE must be a number from 0 to 1");
    return fraction->value.cell.real;
}

static Text read_fractions(const Expr *percentages)
{
    ISO_LIST(double) fractions = {0};

    if (percentages->kind != EXPR_CONSTANT)
        iso_raise(ISO_ERROR_PLAN, "the percentage of PERCENTILE must be a constant");
    if (percentages->type.kind != TYPE_ARRAY || percentages->value.null) {
        ISO_APPEND(fractions, check_fraction(percentages->type, percentages->value));
    } else {
        for (NestedReader items = iso_nested_open(percentages->type, percentages->value.cell.text);
             items.position < items.count;)
            ISO_APPEND(fractions,
                       check_fraction(iso_type_child(percentages->type, 0), iso_nested_next(&items)));
    }
    return (Text){(const char *)fractions.items, fractions.count * sizeof(double)};
}

Expr *iso_bind_percentile(const Measuring *call)
{
    Expr *value = iso_expr_cast(number_argument(call), TYPE_OF(DOUBLE), false),
         *percentages = call->args.items[1];
    Measure measure = {MEASURE_PERCENTILE, .parameter = read_fractions(percentages),
                       .result = percentages->type.kind == TYPE_ARRAY ? iso_type_array(TYPE_OF(DOUBLE))
                                                                      : TYPE_OF(DOUBLE)};

    if (call->args.count == 2)
        return iso_measuring_add(call, measure, value);

    Expr *frequency = call->args.items[2];
    if (!iso_type_is_integer(frequency->type))
        iso_raise(ISO_ERROR_PLAN, "the frequency of PERCENTILE must be a whole number, not %s",
                  iso_type_name(frequency->type));

    Expr *counts = iso_expr_and(iso_expr_is_known(value),
                                iso_expr_binary(">", frequency, iso_expr_integer(TYPE_OF(INT), 0)));
    return iso_measuring_add(call, measure,
                             iso_expr_only_if(counts, iso_expr_binary("ROW", value, frequency)));
}
