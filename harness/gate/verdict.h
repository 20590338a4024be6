/* The gate's rule, for one result against its entry in the baseline. */
#pragma once

#include "harness/gate/under_load.h"

/* Those from VERDICT_REGRESSED on fail the check. */
typedef enum {
    VERDICT_NEW,
    VERDICT_EXEMPT,
    VERDICT_PASSED,
    VERDICT_BUSY, /* it is slower, and so is the machine */
    VERDICT_REGRESSED,
    VERDICT_WRONG,
    VERDICT_MISSING,
    VERDICT_OTHER_PATH,
} Verdict;

typedef struct {
    Verdict verdict;
    const char *measure; /* "median", "p99", or that of a run under load */
    double baseline_ms, actual_ms;
    size_t samples;
    bool noisy; /* the samples' scatter could have given the other verdict */
    char note[200];
} Finding;

/* `before` is NULL for a new result. */
Finding assay_verdict_on_median(const Gate *gate, json_object *before, json_object *now);

/* False if there is no live run to compare, or to miss. */
bool assay_verdict_on_latency(const Gate *gate, json_object *before, json_object *now, Finding *finding);

/* False unless the baseline has that measure, and the result was not stopped before it. */
bool assay_verdict_on_load(const Gate *gate, json_object *before, json_object *now,
                           const LoadMeasure *measure, Finding *finding);

const char *assay_verdict_name(Verdict verdict);
