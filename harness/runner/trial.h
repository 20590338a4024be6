/* Takes one workload through every system. */
#pragma once

#include "harness/runner/suite.h"

/* Adds a result for each system. A wrong answer is a result, and so is a crash. */
void assay_trial_run(Run *run, Workload *workload);

/* Where --save-output puts that answer, or NULL. The caller frees it. */
char *assay_saved_path(const Run *run, const System *system, const Workload *workload);
