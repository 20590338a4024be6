/* Decides how much more to measure a result, so that the noise of a shared machine decides no verdict. */
#pragma once

#include "harness/gate/gate.h"

/* Opens after the usual samples: `while (assay_sampler_wants(&sampler))`, add one to the result. In
 * the end the result holds the samples that count. */
typedef struct {
    const Gate *gate;
    Result *result;
    double (*pace)(int cores);         /* the yardstick */
    double baseline_ms, baseline_pace; /* NaN if there is none to meet */
    double started_ms, last_pace;
    int round;
} Sampler;

Sampler assay_sampler_open(const Gate *gate, Result *result);
bool assay_sampler_wants(Sampler *sampler);

/* The rate of the baseline's live run, which a check must use too; 0 if there is none. */
int64_t assay_sampler_live_rate(const Gate *gate, const Result *result);

/* The percentiles of each live run of one result. Starts zeroed. */
typedef struct {
    Samples percentiles[3];
} LiveSampler;

/* Call after each live run. Sets the result's "latency_ms" to the medians so far; true for another run. */
bool assay_sampler_wants_live(LiveSampler *sampler, const Gate *gate, Result *result);
void assay_sampler_free_live(LiveSampler *sampler);
