/* A baseline gets three runs, and so does a check whose first run looks slower. */
#include "harness/gate/under_load.h"

#include <math.h>

#define LOAD_RUNS 3

const LoadMeasure assay_load_measures[LOAD_MEASURES] = {
    {"per query", METRIC_QUERY_RATE, 1},
    {"p50", METRIC_P50, 0},
    {"p99", METRIC_P99, 0},
    {"per 1K rows", METRIC_INGEST_RATE, 1000},
};

/* It is its own inverse. */
static double as_time(const LoadMeasure *measure, double figure)
{
    return measure->per ? 1000 * measure->per / figure : figure;
}

double assay_load_time(const LoadMeasure *measure, json_object *entry)
{
    return assay_json_object(entry, "load") ? as_time(measure, assay_metric_get(entry, measure->metric))
                                            : NAN;
}

json_object *assay_load_samples(const LoadMeasure *measure, json_object *entry)
{
    return json_object_object_get(assay_json_at(entry, "load.samples_ms"), measure->name);
}

bool assay_sampler_wants_load(LoadSampler *sampler, const Gate *gate, Result *result)
{
    bool suspect = false;

    if (!assay_gate_guards(gate, result))
        return false;
    for (int i = 0; i < LOAD_MEASURES; i++) {
        const LoadMeasure *measure = &assay_load_measures[i];
        double time = assay_load_time(measure, result->fields),
               baseline = assay_load_time(measure, assay_gate_target(gate, result));

        if (!isnan(time))
            assay_samples_add(&sampler->times[i], time);
        assay_metric_set(result->fields, measure->metric,
                         as_time(measure, assay_samples_median(&sampler->times[i])));
        json_object_object_add(assay_json_child(assay_json_child(result->fields, "load"), "samples_ms"),
                               measure->name, assay_samples_to_json(&sampler->times[i]));
        suspect |= assay_gate_suspects(gate, &sampler->times[i], baseline);
    }
    return ++sampler->runs < LOAD_RUNS && (gate->settings->creates || sampler->runs > 1 || suspect);
}

void assay_sampler_free_load(LoadSampler *sampler)
{
    for (int i = 0; i < LOAD_MEASURES; i++)
        assay_samples_free(&sampler->times[i]);
}
