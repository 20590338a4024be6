/* Keeps the first n rows of each partition, in an order. */
#pragma once

#include "ops/operator.h"
#include "plan/rank.h"

typedef struct {
    Operator base;
    SortKeys order;
    SortKeys by_value; /* what breaks ties, with TIES_BY_VALUE */
    int64_t n;
    Ties ties;
    bool dense;          /* n counts the distinct ranks */
    bool waits;          /* each partition is emitted once, when it ends */
    int number_column;   /* -1 unless the number of a row is read */
    int closing_column;  /* a partition key whose passing ends the partition, or -1 */
    int settling_column; /* for updating input: one whose passing means that a row is final, or -1 */
    Layout stored;
} TopNOperator;

extern const OperatorType iso_topn_operator;
