/* The results of a run, and the JSON file that holds them. */
#include "harness/results/results.h"

#include "harness/core/machine.h"
#include "harness/core/memory.h"

#include <stdlib.h>

const char *assay_status_name(Status status)
{
    static const char *const names[] = {
        [STATUS_UNVERIFIED] = "unverified",
        [STATUS_OK] = "ok",
        [STATUS_FAILED] = "FAILED",
        [STATUS_SKIPPED] = "skipped",
    };
    return names[status];
}

void assay_results_init(Results *results, const char *suite)
{
    *results = (Results){.suite = suite, .environment = assay_machine_describe()};
}

void assay_results_truncate(Results *results, size_t count)
{
    while (results->count > count) {
        Result *result = results->results[--results->count];
        free(result->query);
        free(result->system);
        free(result->reason);
        assay_samples_free(&result->samples_ms);

        assay_samples_free(&result->cold_samples_ms);
        json_object_put(result->fields);
        free(result);
    }
}

void assay_results_free(Results *results)
{
    assay_results_truncate(results, 0);
    free(results->results);
    json_object_put(results->environment);
    *results = (Results){0};
}

Result *assay_results_add(Results *results, const char *query, const char *system)
{
    Result *result = assay_alloc(1, sizeof *result);
    result->query = assay_copy(query);
    result->system = assay_copy(system);
    result->fields = json_object_new_object();
    results->results = assay_grow(results->results, &results->capacity, results->count + 1, sizeof result);
    results->results[results->count++] = result;
    return result;
}

void assay_result_judge(Result *result, Status status, const char *reason)
{
    if (!assay_result_stands(result))
        return;
    free(result->reason);
    result->status = status;
    result->reason = reason ? assay_copy(reason) : NULL;
}

static void set_samples(json_object *object, MetricId id, const Samples *samples)
{
    assay_metric_set(object, id, assay_samples_median(samples));
    json_object_object_add(object, assay_metrics[id].samples, assay_samples_to_json(samples));
}

/* A result may fail at any step, and then keeps no figure from an earlier one. */
json_object *assay_result_describe(const Result *result, const char *suite)
{
    json_object *object = json_object_new_object();
    assay_json_set_text(object, "suite", suite);
    assay_json_set_text(object, "query", result->query);
    assay_json_set_text(object, "system", result->system);
    assay_json_set_text(object, "status", assay_status_name(result->status));
    assay_json_set_text(object, "reason", result->reason);
    assay_metrics_clear(object, suite);
    assay_json_merge(object, result->fields);
    bool counts = assay_result_stands(result);
    set_samples(object, METRIC_MEDIAN_MS, counts ? &result->samples_ms : &(Samples){0});
    if (result->cold_samples_ms.count)
        set_samples(object, METRIC_COLD_MS, &result->cold_samples_ms);
    if (!counts)
        assay_metrics_clear(object, suite);
    return object;
}

bool assay_result_stands(const Result *result)
{
    return result->status == STATUS_OK || result->status == STATUS_UNVERIFIED;
}

json_object *assay_results_describe(const Results *results)
{
    json_object *file = assay_run_file_new(results->environment);
    for (size_t i = 0; i < results->count; i++)
        assay_run_file_add(file, assay_result_describe(results->results[i], results->suite));
    return file;
}

bool assay_results_save(const Results *results, const char *path, Error *error)
{
    OWNED_JSON *file = assay_results_describe(results);
    return assay_run_file_save(file, path, error);
}

ExitStatus assay_results_exit_status(const Results *results)
{
    for (size_t i = 0; i < results->count; i++)
        if (results->results[i]->status == STATUS_FAILED)
            return EXIT_WRONG;
    return EXIT_OK;
}
