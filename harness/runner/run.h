/* One command of a suite, from its options to its report and its exit status. */
#pragma once

#include "harness/runner/suite.h"

/* The caller has set the run's `suite`, `settings` and `parser`, and zeroed the rest. */
ExitStatus assay_run(Run *run, Error *error);

/* For a suite's `plan`. Both must last as long as the run. */
void assay_run_add_workload(Run *run, Workload *workload);
bool assay_run_add_system(Run *run, System *system, Error *error);
System *assay_run_system_named(const Run *run, const char *name); /* or NULL */

/* The run's recorded settings, by which the gate tells whether two runs are alike. */
json_object *assay_run_conditions(const Run *run);

/* Makes a folder that an option names, which may be NULL, and fails now if it could not be written later. */
bool assay_output_dir_make(const char *option, const char *dir, Error *error);
