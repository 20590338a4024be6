/* How many times as good one system is as another, with the range of that over the rounds of samples. */
#pragma once

#include "harness/report/runs.h"
#include "harness/results/metrics.h"

/* NaN where there is none. */
typedef struct {
    double value;
    Range range;
} Ratio;

/* NaN unless both are ok and had the same sink, and the entry took its own path. */
Ratio assay_ratio_of(const StoredRun *run, json_object *entry, const char *base, MetricId id);

/* "9.81–12.3", or "-". */
Figure assay_ratio_range(Ratio ratio);

/* Sums up the ratios of several queries. Starts zeroed. */
typedef struct {
    Samples values, lows, highs;
    Samples rounds; /* each round's sum of logarithms */
    bool unpaired;  /* the queries do not all have the same rounds */
} Mean;

/* Does nothing with an entry that has no ratio. */
void assay_mean_add(Mean *mean, const StoredRun *run, json_object *entry, const char *base, MetricId id);
Ratio assay_mean_of(const Mean *mean); /* geometric */
void assay_mean_free(Mean *mean);
