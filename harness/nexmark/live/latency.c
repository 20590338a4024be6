/* Turns deliveries into percentiles, unless they show a backlog that keeps growing. */
#include "harness/nexmark/live/latency.h"

#include "harness/core/memory.h"

#include <math.h>
#include <stdlib.h>

#define WARM_UP_MS 2000
#define WARM_UP_SHARE 0.2

/* Lag may grow by this share of the run, or by the floor if that is more, and still count as steady. */
#define GROWTH_SHARE 0.03
#define GROWTH_FLOOR_MS 250

void assay_deliveries_add(Deliveries *deliveries, double due_ms, double read_ms)
{
    if (!(read_ms >= due_ms))
        return;
    deliveries->items =
        assay_grow(deliveries->items, &deliveries->capacity, deliveries->count + 1, sizeof(Delivery));
    deliveries->items[deliveries->count++] = (Delivery){due_ms, read_ms};
}

static int by_due_then_read(const void *left, const void *right)
{
    const Delivery *a = left, *b = right;
    if (a->due_ms != b->due_ms)
        return a->due_ms < b->due_ms ? -1 : 1;
    return (a->read_ms > b->read_ms) - (a->read_ms < b->read_ms);
}

static double least_of(const double *values, size_t count)
{
    return assay_samples_quantile(&(Samples){(double *)values, count, count}, 0);
}

/* An engine that keeps up gets back to its floor after any pause. One that does not never sees it again. */
static bool lag_grows(const Samples *latencies, double length_ms)
{
    size_t quarter = (latencies->count + 3) / 4;
    if (quarter == 0)
        return false;
    double floor_ms = least_of(latencies->values, latencies->count);
    double at_the_end_ms = least_of(latencies->values + latencies->count - quarter, quarter);
    return at_the_end_ms - floor_ms > fmax(GROWTH_SHARE * length_ms, GROWTH_FLOOR_MS);
}

/* p99 needs 100 samples, p95 needs 20, and p50 needs 2. */
static double percentile(const Samples *latencies, size_t percent)
{
    return latencies->count * (100 - percent) >= 100
               ? assay_samples_quantile(latencies, (double)percent / 100)
               : NAN;
}

Latency assay_latency_of(Deliveries *deliveries, double start_ms, double length_ms)
{
    const Delivery *items = deliveries->items;
    if (deliveries->count)
        qsort(deliveries->items, deliveries->count, sizeof *items, by_due_then_read);
    double from_ms = start_ms + fmin(WARM_UP_MS, WARM_UP_SHARE * length_ms);
    Samples latencies = {0};
    for (size_t i = 0; i < deliveries->count; i++) {
        bool last_of_trigger = i + 1 == deliveries->count || items[i + 1].due_ms != items[i].due_ms;
        if (last_of_trigger && items[i].due_ms >= from_ms && items[i].due_ms <= start_ms + length_ms)
            assay_samples_add(&latencies, items[i].read_ms - items[i].due_ms);
    }
    Latency latency = {latencies.count, !lag_grows(&latencies, length_ms), NAN, NAN, NAN};
    if (latency.sustained) {
        latency.p50 = percentile(&latencies, 50);
        latency.p95 = percentile(&latencies, 95);
        latency.p99 = percentile(&latencies, 99);
    }
    assay_samples_free(&latencies);
    return latency;
}
