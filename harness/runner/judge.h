/* Decides whose answers are right. */
#pragma once

#include "harness/runner/suite.h"

/*
 * Judges the entries' verified answers. With `in_full`, those of --expected come before any system's, and the
 * suite's witnesses settle a difference.
 */
void assay_trial_judge(Trial *trial, bool in_full);

/* DIR/QUERY.jsonl of --expected, or NULL. The caller frees it. */
char *assay_expected_path(const Run *run, const Workload *workload);
