/* Where rows enter a plan. The runtime reads and decodes them, and emits them through this operator's task.
 */
#pragma once

#include "io/source.h"
#include "ops/operator.h"
#include "json/decode.h"

typedef struct {
    Operator base;
    const SourceType *connector;
    Endpoint endpoint;
    int time_column; /* -1 without a watermark */
    int64_t delay;   /* the watermark is this far behind the latest time */
    int64_t idle_timeout;
    JsonField *fields; /* per column */
} SourceOperator;

extern const OperatorType iso_source_operator;
