/* Repeated measurements and their statistics. Every statistic of no samples is NaN. */
#pragma once

#include <stddef.h>

/* Starts zeroed. Values stay in the order of measurement. */
typedef struct {
    double *values;
    size_t count, capacity;
} Samples;

void assay_samples_add(Samples *samples, double value);
void assay_samples_free(Samples *samples);

/* `fraction` runs from 0 (the least) to 1 (the greatest), interpolating between neighbours. */
double assay_samples_quantile(const Samples *samples, double fraction);
double assay_samples_median(const Samples *samples);

/* Half the range as a fraction of the median: the tables' "±". NaN for fewer than two samples. */
double assay_samples_spread(const Samples *samples);

typedef struct {
    double low, high;
} Range;

/* Where the true median lies, 19 times in 20, if the samples are independent. Few samples give their range.
 */
Range assay_samples_median_range(const Samples *samples);

double assay_samples_mean(const Samples *samples);
/* The same for the true mean, by Student's t. NaN for fewer than two samples. */
Range assay_samples_mean_range(const Samples *samples);

double assay_samples_geometric_mean(const Samples *samples);
