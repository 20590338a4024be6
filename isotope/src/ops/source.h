/* Where rows enter a plan. The runtime reads and decodes them, and emits them through this operator's task.
 */
#pragma once

#include "io/external.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    const TableReader *reader;
    int time_column; /* -1 without a watermark */
    int64_t delay;   /* the watermark is this far behind the latest time */
    int64_t idle_timeout;
    bool read_first;

    /* Per column. One that is supplied is first as `supplied` says, and `computed` then reads all of those.
     */
    DecodedColumn *supplied;
    Expr **computed;
    bool computes; /* a needed column has an expression */
} SourceOperator;

extern const OperatorType iso_source_operator;

static inline const char *iso_source_name(const SourceOperator *op)
{
    return op->reader->endpoint.name;
}
