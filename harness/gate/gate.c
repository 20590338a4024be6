/* Opens the baseline for a run, finds entries in it, and hands the finished run on. */
#include "harness/gate/gate.h"

#include "harness/core/files.h"
#include "harness/gate/baseline.h"
#include "harness/gate/check.h"

#include <string.h>

bool assay_gate_open(Gate *gate, Error *error)
{
    const SuiteSettings *settings = gate->settings;
    assay_json_set_text(gate->results->environment, "command", settings->command);
    if (settings->create_baseline && settings->check_regression)
        return assay_fail(error, "give --create-baseline or --check-regression, not both");
    if (settings->create_baseline)
        return assay_baseline_prepare(settings->baseline, &gate->baseline, error);
    if (!settings->check_regression)
        return true;
    if (!assay_file_exists(settings->baseline))
        return assay_fail(error, "there is no baseline at %s; make one with --create-baseline",
                          settings->baseline);
    gate->baseline = assay_run_file_load(settings->baseline, error);
    if (!gate->baseline)
        return false;
    for (size_t i = 0; i < assay_run_file_count(gate->baseline); i++)
        if (assay_json_is(assay_run_file_entry(gate->baseline, i), "suite", gate->results->suite))
            return true;
    return assay_fail(error, "%s has nothing in common with this run: it has no %s results",
                      settings->baseline, gate->results->suite);
}

void assay_gate_close(Gate *gate)
{
    json_object_put(gate->baseline);
    gate->baseline = NULL;
}

ExitStatus assay_gate_conclude(Gate *gate, Error *error)
{
    if (gate->settings->check_regression)
        return assay_gate_check(gate, stdout, error);
    ExitStatus status = assay_results_exit_status(gate->results);
    if (!gate->settings->create_baseline)
        return status;
    if (status != EXIT_OK) {
        assay_error_set(error, "an answer FAILED, so %s is not written", gate->settings->baseline);
        return status;
    }
    return assay_baseline_update(gate->settings->baseline, gate->results, error) ? EXIT_OK : EXIT_USAGE;
}

bool assay_gate_guards(const Gate *gate, const Result *result)
{
    return (gate->settings->create_baseline || gate->settings->check_regression) &&
           (result->status == STATUS_OK || result->status == STATUS_UNVERIFIED) &&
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
    return gate->settings->check_regression ? assay_gate_counterpart(gate, result, SAME_WORK).entry : NULL;
}

/* A lucky round can hide a slowdown as an unlucky one can feign it, so halfway to the limit is suspect. */
bool assay_gate_suspects(const Gate *gate, const Samples *samples, double baseline)
{
    double limit = assay_gate_limit(gate, baseline);
    return assay_samples_median(samples) > (baseline + limit) / 2 ||
           assay_samples_median_range(samples).high > limit;
}
