/* One statement on one data set. */
#pragma once

#include "harness/runner/suite.h"
#include "harness/spatial/data/dataset.h"
#include "harness/spatial/query/statement.h"
#include "harness/spatial/server/features.h"

typedef struct {
    Workload base;
    Statement bound, statement; /* the second has the definition of a user's table too */
    Statement excerpt;          /* its text is NULL if stock runs the whole */
    Dataset *dataset;
    bool has_warned; /* the server's first warning has been shown */
} SpatialWorkload;
