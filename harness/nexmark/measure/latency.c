/* Turns deliveries into percentiles, and tells whether they waited behind a backlog. */
#include "harness/nexmark/measure/latency.h"

#include "harness/core/memory.h"

#include <math.h>
#include <stdlib.h>

#define WARM_UP_MS 2000
#define WARM_UP_SHARE 0.2

/* A result this near to the engine's least latency had no backlog before it. */
#define SLACK_MS 100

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
    Latency latency = {.triggers = latencies.count,
                       percentile(&latencies, 50),
                       percentile(&latencies, 95),
                       percentile(&latencies, 99)};
    for (size_t part = 0; part < LATENCY_PARTS; part++) {
        size_t from = latencies.count * part / LATENCY_PARTS,
               count = latencies.count * (part + 1) / LATENCY_PARTS - from;
        Samples slice = {count ? latencies.values + from : NULL, count, count};
        latency.floors[part] = assay_samples_quantile(&slice, 0);
        latency.tails[part] = assay_samples_quantile(&slice, 0.99);
    }
    assay_samples_free(&latencies);
    return latency;
}

/* An engine that keeps up has no backlog at the start or at the end, and gets back to its floor after a
 * pause. */
bool assay_latency_is_sustained(const Latency *latency, double idle_ms)
{
    int behind = 0;
    for (size_t part = 0; part < LATENCY_PARTS; part++)
        if (latency->floors[part] > idle_ms + SLACK_MS)
            behind += part == 0 || part == LATENCY_PARTS - 1 ? LATENCY_PARTS : 1;
    return 2 * behind < LATENCY_PARTS;
}

bool assay_latency_is_level(const Latency *latency)
{
    double least = INFINITY, most = 0;
    for (size_t part = 0; part < LATENCY_PARTS; part++) {
        least = fmin(least, latency->floors[part]);
        most = fmax(most, latency->floors[part]);
    }
    return most - least <= SLACK_MS;
}
