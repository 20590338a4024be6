/* Turns --queries and --param into the queries of a run. */
#pragma once

#include "harness/nexmark/settings.h"
#include "harness/nexmark/tables.h"

/* Adds each to the run as a workload, and its tables to `tables`. `suite_dir` is suites/nexmark. */
bool assay_catalog_load(Run *run, const char *suite_dir, Tables *tables, Error *error);
