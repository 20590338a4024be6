/* What --dry-run prints. */
#pragma once

#include "harness/spatial/trial.h"

/* A script that psql can run. `trials` holds `queries` trials for each of `sizes` data sets. */
/* With a `zoneless` time column, a query depends on the session's zone, which the script then sets. */
void assay_print_dry_run(const Trial *trials, size_t queries, size_t sizes, bool zoneless);
