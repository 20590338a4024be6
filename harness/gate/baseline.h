/* Writes a run into the baseline file, which has the format of any results file. */
#pragma once

#include "harness/core/results.h"

/* Makes sure that `path` can be updated later. Gives what it holds now, or NULL if it does not exist. */
bool assay_baseline_prepare(const char *path, json_object **baseline, Error *error);

/* Replaces the entries that the run measured, and keeps all others. */
bool assay_baseline_update(const char *path, const Results *results, Error *error);
