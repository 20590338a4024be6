/* The options that both suites take. */
#pragma once

#include "harness/gate/gate.h"

/* Must be the first member of a suite's settings, for `assay_suite_options` to fill. */
typedef struct {
    TextList queries;
    PairList params;
    int64_t runs, warmups, timeout_ms;
    double tolerance;
    const char *expected, *reference, *save_output, *json, *title, *config, *work_dir;
    GateSettings gate;
} SuiteSettings;

extern const Option assay_suite_options[];
