/* One measure of an aggregation. */
#pragma once

#include "plan/node.h"
#include "state/accumulator.h"

typedef struct {
    const char *name;
    Measure measure; /* but for its column */
    Expr *argument;  /* NULL for a plain count of rows. A FILTER turns the rows that it rejects into nulls */
} MeasureCall;

typedef ISO_LIST(MeasureCall) MeasureCalls;
