/* From the results of a live job, and the times at which they were read, to percentiles. */
#pragma once

#include "harness/core/samples.h"

#include <stdbool.h>

typedef struct {
    double due_ms, read_ms;
} Delivery;

typedef struct {
    Delivery *items;
    size_t count, capacity;
} Deliveries;

/* A result that was read before its trigger was due (the end of input closes windows early) is left out. */
void assay_deliveries_add(Deliveries *deliveries, double due_ms, double read_ms);

typedef struct {
    size_t triggers;
    bool sustained;
    double p50, p95, p99; /* NaN unless the rate was sustained, and there are enough triggers */
} Latency;

/* Each trigger counts once, with its last result. Those of the run's first moments are left out as warm-up.
 */
Latency assay_latency_of(Deliveries *deliveries, double start_ms, double length_ms);
