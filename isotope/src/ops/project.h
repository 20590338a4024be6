/* Computes each output column from an expression. With several inputs, it is a union. */
#pragma once

#include "expr/expr.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    ExprList *exprs; /* per input, an expression per column */
} ProjectOperator;

extern const OperatorType iso_project_operator;
