/* The table of metrics. */
#include "harness/results/metrics.h"

#include <math.h>
#include <string.h>

const Metric assay_metrics[METRIC_COUNT] = {
    [METRIC_MEDIAN_MS] = {"median_ms", "median", "ms", LESS_IS_BETTER, assay_figure_number, NULL,
                          "samples_ms"},
    [METRIC_CPU_SECONDS] = {"cpu_seconds", "CPU", "s", LESS_IS_BETTER, assay_figure_number, NULL},
    [METRIC_RATE] = {"events_per_second", "", "events/s", MORE_IS_BETTER, assay_figure_count, "nexmark"},
    [METRIC_GC_SHARE] = {"gc_share", "collecting", "", LESS_IS_BETTER, assay_figure_percent, "nexmark"},
    [METRIC_PEAK_MEMORY] = {"peak_memory_bytes", "peak memory", "", LESS_IS_BETTER, assay_figure_bytes,
                            "nexmark"},
    [METRIC_STATE] = {"state_bytes", "state", "", LESS_IS_BETTER, assay_figure_bytes, "nexmark"},
    [METRIC_P50] = {"latency_ms.p50", "p50", "ms", LESS_IS_BETTER, assay_figure_number, NULL},
    [METRIC_P95] = {"latency_ms.p95", "p95", "ms", LESS_IS_BETTER, assay_figure_number, NULL},
    [METRIC_P99] = {"latency_ms.p99", "p99", "ms", LESS_IS_BETTER, assay_figure_number, NULL,
                    "live.p99_parts_ms"},
    [METRIC_SUSTAINED_RATE] = {"sustained_events_per_second", "sustained", "events/s", MORE_IS_BETTER,
                               assay_figure_count, "nexmark"},
    [METRIC_CHECKPOINT_OVERHEAD] = {"checkpoint_overhead", "overhead", "", LESS_IS_BETTER,
                                    assay_figure_percent, "nexmark"},
    [METRIC_COLD_MS] = {"cold_ms", "cold", "ms", LESS_IS_BETTER, assay_figure_number, "spatial",
                        "cold_samples_ms"},
    [METRIC_SESSION_MEMORY] = {"peak_rss_bytes", "session memory", "", LESS_IS_BETTER, assay_figure_bytes,
                               "spatial"},
    [METRIC_DEVICE_MEMORY] = {"peak_device_bytes", "peak device memory", "", LESS_IS_BETTER,
                              assay_figure_bytes, "spatial"},
    [METRIC_PAIR_RATE] = {"pairs_per_second", "", "pairs/s", MORE_IS_BETTER, assay_figure_count, "spatial"},
    [METRIC_QUERY_RATE] = {"queries_per_second", "", "queries/s", MORE_IS_BETTER, assay_figure_number,
                           "spatial"},
    [METRIC_INGEST_RATE] = {"ingest_rows_per_second", "ingest", "rows/s", MORE_IS_BETTER, assay_figure_count,
                            "spatial"},
};

static const char *const details[] = {"cold_samples_ms", "checkpoints", "live", "sustained",
                                      "profile",         "pairs",       "load"};

double assay_metric_get(json_object *entry, MetricId id)
{
    json_object *value = assay_json_at(entry, assay_metrics[id].name);
    bool numeric = json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return numeric && !assay_json_is(entry, "status", "FAILED") ? json_object_get_double(value) : NAN;
}

void assay_metric_set(json_object *entry, MetricId id, double value)
{
    OWNED char *name = assay_copy(assay_metrics[id].name);
    char *member = name;
    strsep(&member, ".");
    assay_json_set_number(member ? assay_json_child(entry, name) : entry, member ? member : name, value);
}

void assay_metrics_clear(json_object *entry, const char *suite)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (!assay_metrics[id].suite || strcmp(assay_metrics[id].suite, suite) == 0)
            assay_metric_set(entry, id, NAN);
    for (size_t i = 0; i < COUNT_OF(details); i++)
        json_object_object_del(entry, details[i]);
}
