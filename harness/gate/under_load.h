/* What the gate takes from a run under load. Each figure counts as a time, so that more is worse. */
#pragma once

#include "harness/gate/gate.h"

#define LOAD_MEASURES 4

typedef struct {
    const char *name;
    MetricId metric;
    double per; /* for a rate, so many of what it counts are timed; 0 for a time */
} LoadMeasure;

extern const LoadMeasure assay_load_measures[LOAD_MEASURES];

/* In milliseconds; NaN if the result lacks it. */
double assay_load_time(const LoadMeasure *measure, json_object *entry);
/* Those of each run. */
json_object *assay_load_samples(const LoadMeasure *measure, json_object *entry);

/* Starts zeroed. */
typedef struct {
    Samples times[LOAD_MEASURES];
    int runs;
} LoadSampler;

/* Call after each run. Sets the result's figures to the medians so far; true for another run. */
bool assay_sampler_wants_load(LoadSampler *sampler, const Gate *gate, Result *result);
void assay_sampler_free_load(LoadSampler *sampler);
