/* Gives each row its windows, in COLUMN_WINDOW_START and COLUMN_WINDOW_END. A tumbling window is a sliding
 * one whose slide is its size. */
#pragma once

#include "expr/expr.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    Expr *time;
    Timing timing; /* of `time` */
    int64_t size, slide, origin;
    bool cumulative; /* the windows of one period of `size` all start with it */
    /* Instead of a copy of the row per window, one row with the ends of its first and its last window. */
    bool as_range;
} WindowOperator;

extern const OperatorType iso_window_operator;
