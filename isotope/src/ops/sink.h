/* Where rows leave a plan: counts them, digests them, and writes them as JSON Lines. Its columns are its
 * input's. A task's `shared` is the Sink, or NULL to write nothing. */
#pragma once

#include "io/sink.h"
#include "ops/operator.h"

typedef struct {
    Operator base;
    const SinkType *connector;
    Endpoint endpoint;
    Layout key; /* each row's line follows a line with these columns */
} SinkOperator;

extern const OperatorType iso_sink_operator;
