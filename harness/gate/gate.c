/* Finds entries in the baseline. */
#include "harness/gate/gate.h"

#include <string.h>

bool assay_gate_guards(const Gate *gate, const Result *result)
{
    return (gate->settings->creates || gate->settings->checks) && assay_result_stands(result) &&
           !(gate->exempt && strcmp(result->system, gate->exempt) == 0);
}

Measured assay_gate_counterpart(const Gate *gate, const Result *result, Likeness likeness)
{
    OWNED_JSON *entry = assay_result_describe(result, gate->results->suite);
    for (size_t i = 0; i < assay_run_file_count(gate->baseline); i++) {
        Measured stored = assay_identity_at(gate->baseline, i);
        bool usable = likeness == SAME_ANSWER ? assay_json_text(stored.entry, "answer_digest") != NULL
                                              : assay_json_number(stored.entry, "median_ms") >= 0;
        if (usable && assay_identity_alike(stored, (Measured){entry, gate->results->environment}, likeness))
            return stored;
    }
    return (Measured){0};
}

double assay_gate_limit(const Gate *gate, double baseline)
{
    return baseline + baseline * gate->settings->threshold / 100;
}

json_object *assay_gate_target(const Gate *gate, const Result *result)
{
    return gate->settings->checks ? assay_gate_counterpart(gate, result, SAME_WORK).entry : NULL;
}

/* A lucky round can hide a slowdown as an unlucky one can feign it, so halfway to the limit is suspect. */
bool assay_gate_suspects(const Gate *gate, const Samples *samples, double baseline)
{
    double limit = assay_gate_limit(gate, baseline);
    return assay_samples_median(samples) > (baseline + limit) / 2 ||
           assay_samples_median_range(samples).high > limit;
}
