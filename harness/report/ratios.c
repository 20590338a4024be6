/* The systems take turns, so each round of samples gives a ratio of its own, in which the machine's drift
 * cancels. */
#include "harness/report/ratios.h"

#include <math.h>

static Samples samples_of(json_object *entry, MetricId id)
{
    const char *name = assay_metrics[id].samples;
    return assay_samples_from_json(name ? assay_json_at(entry, name) : NULL);
}

/* A latency under a backlog, or of an answer that nobody checked, is none. */
static bool ran_live_alike(json_object *entry, json_object *rival)
{
    json_object *ours = assay_json_object(entry, "live"), *theirs = assay_json_object(rival, "live");
    return assay_json_flag(ours, "verified") && assay_json_flag(theirs, "verified") &&
           assay_json_number(ours, "rate") == assay_json_number(theirs, "rate");
}

/* The everyday queries ask what having pg_ecef does to a mix, so those that it leaves alone count too. */
static bool counts_on_any_path(json_object *entry)
{
    return assay_json_is(entry, "workload", "everyday") && assay_json_is(entry, "system", "cpu");
}

static Ratio measure(const StoredRun *run, json_object *entry, const char *base, MetricId id, Samples *rounds)
{
    json_object *rival = assay_run_rival(run, entry, base);
    if (!assay_json_is(entry, "status", "ok") || !assay_json_is(rival, "status", "ok") ||
        (assay_json_is(entry, "path", "stock") && !counts_on_any_path(entry)) ||
        !json_object_equal(json_object_object_get(entry, "sink"), json_object_object_get(rival, "sink")) ||
        (id == METRIC_P99 && !ran_live_alike(entry, rival)))
        return (Ratio){NAN, {NAN, NAN}};
    if (id == METRIC_COLD_MS && assay_json_is(entry, "path", "stock"))
        id = METRIC_MEDIAN_MS;
    /* A base with no cache to empty has only the one time. */
    MetricId base_id = id == METRIC_COLD_MS && isnan(assay_metric_get(rival, id)) ? METRIC_MEDIAN_MS : id;
    double power = assay_metrics[id].direction == LESS_IS_BETTER ? 1 : -1;
    Ratio ratio = {pow(assay_metric_get(rival, base_id) / assay_metric_get(entry, id), power), {NAN, NAN}};
    Samples ours = samples_of(entry, id), theirs = samples_of(rival, base_id);
    for (size_t i = 0; ours.count == theirs.count && i < ours.count; i++)
        assay_samples_add(rounds, pow(theirs.values[i] / ours.values[i], power));
    for (int end = 0; ours.count > 1 && theirs.count > 1 && end <= 1; end++) {
        double bound =
            rounds->count
                ? assay_samples_quantile(rounds, end)
                : pow(assay_samples_quantile(&theirs, end) / assay_samples_quantile(&ours, !end), power);
        ratio.range = (Range){fmin(fmin(ratio.range.low, bound), ratio.value),
                              fmax(fmax(ratio.range.high, bound), ratio.value)};
    }
    assay_samples_free(&ours);
    assay_samples_free(&theirs);
    return ratio.value > 0 && isfinite(ratio.value) ? ratio : (Ratio){NAN, {NAN, NAN}};
}

Ratio assay_ratio_of(const StoredRun *run, json_object *entry, const char *base, MetricId id)
{
    Samples rounds = {0};
    Ratio ratio = measure(run, entry, base, id, &rounds);
    assay_samples_free(&rounds);
    return ratio;
}

Figure assay_ratio_range(Ratio ratio)
{
    Figure figure = {"-"};
    if (isfinite(ratio.range.low) && isfinite(ratio.range.high))
        snprintf(figure.text, sizeof figure.text, "%.16s–%.16s", assay_figure_number(ratio.range.low).text,
                 assay_figure_number(ratio.range.high).text);
    return figure;
}

void assay_mean_add(Mean *mean, const StoredRun *run, json_object *entry, const char *base, MetricId id)
{
    Samples rounds = {0};
    Ratio ratio = measure(run, entry, base, id, &rounds);
    while (!isnan(ratio.value) && mean->values.count == 0 && mean->rounds.count < rounds.count)
        assay_samples_add(&mean->rounds, 0);
    if (!isnan(ratio.value)) {
        mean->unpaired |= rounds.count < 2 || rounds.count != mean->rounds.count;
        for (size_t i = 0; !mean->unpaired && i < rounds.count; i++)
            mean->rounds.values[i] += log(rounds.values[i]);
        assay_samples_add(&mean->values, ratio.value);
        assay_samples_add(&mean->lows, ratio.range.low);
        assay_samples_add(&mean->highs, ratio.range.high);
    }
    assay_samples_free(&rounds);
}

Ratio assay_mean_of(const Mean *mean)
{
    double value = assay_samples_geometric_mean(&mean->values), count = (double)mean->values.count;
    if (mean->unpaired || count == 0)
        return (Ratio){
            value, {assay_samples_geometric_mean(&mean->lows), assay_samples_geometric_mean(&mean->highs)}};
    return (Ratio){value,
                   {fmin(value, exp(assay_samples_quantile(&mean->rounds, 0) / count)),
                    fmax(value, exp(assay_samples_quantile(&mean->rounds, 1) / count))}};
}

void assay_mean_free(Mean *mean)
{
    assay_samples_free(&mean->values);
    assay_samples_free(&mean->lows);
    assay_samples_free(&mean->highs);
    assay_samples_free(&mean->rounds);
}
