/* Keeps the rows for which a condition is true. */
#pragma once

#include "expr/expr.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    Expr *condition;
    bool counts_late; /* the condition is that a row is on time */
} FilterOperator;

extern const OperatorType iso_filter_operator;
