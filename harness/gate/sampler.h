/* Decides how much more to measure a result, so that the noise of a shared machine decides no verdict. */
#pragma once

#include "harness/gate/gate.h"
#include "harness/gate/pace.h"
#include "harness/gate/yardstick.h"

/* Opens after the usual samples: `while (assay_sampler_wants(&sampler))`, add one to the result. In
 * the end the result holds the samples that count. */
typedef struct {
    const Gate *gate;
    Result *result;
    Yardstick (*read)(int cores);
    Readings readings;
    double baseline_ms; /* NaN if there is none to meet */
    MachinePace baseline_pace;
    double cpu_share, started_ms;
    int round;
    bool has_warned;
} Sampler;

/* `cpu_seconds` is that of a usual sample, or NaN. */
Sampler assay_sampler_open(const Gate *gate, Result *result, double cpu_seconds);
void assay_sampler_close(Sampler *sampler);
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
