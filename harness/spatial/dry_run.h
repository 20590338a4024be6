/* What --dry-run prints: a script that psql can run. */
#pragma once

#include "harness/spatial/workload.h"

/* Each data set has `queries` workloads. With a `zoneless` time column, a query depends on the session's
 * zone, which the script then sets. */
void assay_print_dry_run(Workload *const *workloads, size_t count, size_t queries, bool zoneless);
