/* From the results of a live job, and the times at which they were read, to percentiles and the signs of a
 * backlog. */
#pragma once

#include "harness/core/samples.h"

#include <stdbool.h>

#define LATENCY_PARTS 5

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
    double p50, p95, p99; /* NaN unless there are enough triggers */
    /* Of each fifth of the triggers, in the order in which they were due; NaN if it has none. */
    double floors[LATENCY_PARTS], tails[LATENCY_PARTS]; /* the least latency, and p99 */
} Latency;

/* Each trigger counts once, with its last result. Those of the run's first moments are left out as warm-up.
 */
Latency assay_latency_of(Deliveries *deliveries, double start_ms, double length_ms);

/* Whether the engine had no backlog. `idle_ms` is its least latency when it has little to do; 0 if unknown.
 */
bool assay_latency_is_sustained(const Latency *latency, double idle_ms);

/* Whether its least latency stays the same, so that it may be the engine's own delay and no backlog. */
bool assay_latency_is_level(const Latency *latency);
