/* The regression gate, for every suite: its settings, and the baseline's entries that a result is held to. */
#pragma once

#include "common/options.h"
#include "harness/compare/answer.h"
#include "harness/results/identity.h"
#include "harness/results/results.h"

typedef struct {
    bool creates, checks;
    const char *baseline;
    double threshold; /* in per cent */
    int64_t sample_ms;
} GateSettings;

/* With neither flag, nothing of the gate has any effect on a run. */
typedef struct {
    const GateSettings *settings;
    Results *results;
    size_t runs;
    bool has_queries, has_params; /* the user has named some */
    bool skips_latency;           /* at the user's wish */
    const char *exempt;           /* a system whose speed is not ours to guard, or NULL */
    const char *how_to_add;       /* a system that the run left out */
    json_object *baseline;        /* NULL if there is none yet */
} Gate;

/* Whether the gate is on, and the result has a speed that it guards. */
bool assay_gate_guards(const Gate *gate, const Result *result);

/* The baseline's entry that is like this result, whose fields must already describe its workload. */
Measured assay_gate_counterpart(const Gate *gate, const Result *result, Likeness likeness);

/* The entry whose times this result must meet; NULL if there is none, or this is no check. */
json_object *assay_gate_target(const Gate *gate, const Result *result);

/* The greatest figure that passes. */
double assay_gate_limit(const Gate *gate, double baseline);

/* Whether the samples are near enough to that limit, or past it, to be worth more of them. */
bool assay_gate_suspects(const Gate *gate, const Samples *samples, double baseline);
