/* Every figure that a result can have. Results, tables, charts, CSV and the gate all go by this table. */
#pragma once

#include "harness/core/json.h"
#include "harness/core/table.h"

typedef enum {
    METRIC_MEDIAN_MS,
    METRIC_CPU_SECONDS,
    METRIC_RATE,
    METRIC_GC_SHARE,
    METRIC_PEAK_MEMORY,
    METRIC_STATE,
    METRIC_P50,
    METRIC_P95,
    METRIC_P99,
    METRIC_SUSTAINED_RATE,
    METRIC_CHECKPOINT_OVERHEAD,
    METRIC_COLD_MS,
    METRIC_SESSION_MEMORY,
    METRIC_DEVICE_MEMORY,
    METRIC_PAIR_RATE,
    METRIC_QUERY_RATE,
    METRIC_INGEST_RATE,
    METRIC_COUNT,
} MetricId;

typedef struct {
    const char *name; /* in a result's JSON; "a.b" is a member of the object a */
    const char *heading, *unit;
    enum {
        LESS_IS_BETTER,
        MORE_IS_BETTER
    } direction;
    Figure (*format)(double value);
    const char *suite;   /* whose results have it, as null if it was not measured; NULL for both */
    const char *samples; /* the name of the figures that it sums up, or NULL */
} Metric;

extern const Metric assay_metrics[METRIC_COUNT];

/* NaN if it was not measured; and if the answer FAILED, whatever the file says. */
double assay_metric_get(json_object *entry, MetricId id);
void assay_metric_set(json_object *entry, MetricId id, double value);
/* Sets each of the suite's to null, and drops the details behind them. */
void assay_metrics_clear(json_object *entry, const char *suite);
