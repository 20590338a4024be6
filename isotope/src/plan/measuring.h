/* What the files that bind aggregate functions share. Most functions are an expression over a few measures.
 */
#pragma once

#include "plan/measure_call.h"

/* A call whose arguments are bound. */
typedef struct {
    const char *name;
    ExprList args;
    Expr *filter; /* may be NULL */
    bool distinct, is_over;
    NullTreatment nulls;
    MeasureCalls *calls;
    int first;
} Measuring;

/* Adds a measure of the argument, with the call's DISTINCT and FILTER. Returns its result. */
Expr *iso_measuring_add(const Measuring *call, Measure measure, Expr *argument);

/* The value where the condition holds, and else null. */
Expr *iso_expr_only_if(Expr *condition, Expr *value);

Expr *iso_expr_is_known(Expr *value);

/* Each returns the value of a call. measure_numbers.c: */
typedef Expr *MeasureBinder(const Measuring *call);

MeasureBinder iso_bind_count, iso_bind_sum, iso_bind_mean, iso_bind_variance, iso_bind_percentile;

/* measure_values.c */
MeasureBinder iso_bind_extreme, iso_bind_end, iso_bind_single, iso_bind_collect, iso_bind_array_agg,
    iso_bind_listagg, iso_bind_json_arrayagg, iso_bind_json_objectagg;
