/* One statement on one data set. */
#pragma once

#include "harness/runner/suite.h"
#include "harness/spatial/data/dataset.h"
#include "harness/spatial/query/statement.h"
#include "harness/spatial/server/features.h"

typedef struct {
    Workload base;
    Statement statement;
    Dataset *dataset;
    bool has_warned; /* the server's first warning has been shown */
} SpatialWorkload;
