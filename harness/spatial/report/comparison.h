/* What --compare prints: the CPU against the device, and whether a GPU is worth it. */
#pragma once

#include "harness/spatial/trial.h"

/* A row for each trial of one data set. */
void assay_print_comparison(const Trial *trials, size_t count);

/* `trials` holds `queries` trials for each of `sizes` data sets. */
void assay_print_gpu_verdict(const Trial *trials, size_t queries, size_t sizes);
