/* Where rows leave a plan: counts them, digests them, and encodes them as records. Its columns are its
 * input's. A task's `shared` is the Sink, or NULL to write nothing. */
#pragma once

#include "io/external.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    const TableWriter *writer;
    const SinkType *connector;
    Endpoint endpoint;
    Layout key;
    ExprList attributes; /* by their numbers; NULL for one that the table lacks */
} SinkOperator;

extern const OperatorType iso_sink_operator;
