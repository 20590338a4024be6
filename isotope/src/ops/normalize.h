/* Turns upserts into a changelog. A row replaces the one that its key had, which is first taken back; a
 * retraction takes back the key's row, whatever else it holds. */
#pragma once

#include "ops/operator.h"

typedef struct {
    Operator base;
    int order_column; /* a row that is earlier in this than its key's latest is left out; or -1 */
} NormalizeOperator;

extern const OperatorType iso_normalize_operator;
