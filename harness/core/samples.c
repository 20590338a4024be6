/* Repeated measurements and their statistics. */
#include "harness/core/samples.h"

#include "harness/core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void assay_samples_add(Samples *samples, double value)
{
    samples->values = assay_grow(samples->values, &samples->capacity, samples->count + 1, sizeof value);
    samples->values[samples->count++] = value;
}

void assay_samples_free(Samples *samples)
{
    free(samples->values);
    *samples = (Samples){0};
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double assay_samples_quantile(const Samples *samples, double fraction)
{
    if (samples->count == 0)
        return NAN;
    OWNED double *sorted = assay_alloc(samples->count, sizeof *sorted);
    memcpy(sorted, samples->values, samples->count * sizeof *sorted);
    qsort(sorted, samples->count, sizeof *sorted, ascending);
    double rank = fraction * (double)(samples->count - 1);
    double below = sorted[(size_t)floor(rank)], above = sorted[(size_t)ceil(rank)];
    return below == above ? below : below + (above - below) * (rank - floor(rank));
}

double assay_samples_median(const Samples *samples)
{
    return assay_samples_quantile(samples, 0.5);
}

double assay_samples_spread(const Samples *samples)
{
    if (samples->count < 2)
        return NAN;
    double range = assay_samples_quantile(samples, 1) - assay_samples_quantile(samples, 0);
    return range / 2 / assay_samples_median(samples);
}

/* The count of samples below the true median is binomial, with a deviation of sqrt(n) / 2. */
Range assay_samples_median_range(const Samples *samples)
{
    double reach = fmin(0.5, 1.96 / 2 / sqrt((double)samples->count));
    return (Range){assay_samples_quantile(samples, 0.5 - reach),
                   assay_samples_quantile(samples, 0.5 + reach)};
}

double assay_samples_geometric_mean(const Samples *samples)
{
    double sum = 0;
    for (size_t i = 0; i < samples->count; i++)
        sum += log(samples->values[i]);
    return samples->count ? exp(sum / (double)samples->count) : NAN;
}

double assay_samples_mean(const Samples *samples)
{
    double sum = 0;
    for (size_t i = 0; i < samples->count; i++)
        sum += samples->values[i];
    return samples->count ? sum / (double)samples->count : NAN;
}

Range assay_samples_mean_range(const Samples *samples)
{
    static const double few[] = {NAN, NAN, 12.71, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    double count = (double)samples->count, mean = assay_samples_mean(samples), squares = 0;
    for (size_t i = 0; i < samples->count; i++)
        squares += (samples->values[i] - mean) * (samples->values[i] - mean);
    double t = samples->count < COUNT_OF(few) ? few[samples->count] : 1.96 + 2.7 / (count - 1);
    double reach = t * sqrt(squares / (count - 1) / count);
    return (Range){mean - reach, mean + reach};
}
