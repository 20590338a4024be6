/* The options of `assay spatial`. */
#pragma once

#include "harness/runner/settings.h"

typedef struct {
    SuiteSettings suite;
    CountList sizes;
    int orbits; /* an OrbitClass, or FLEET_MIXED */
    int64_t objects, timespan_ms, seed;
    int64_t clients, ingest, duration_ms;
    const char *dsn, *templates;
    bool keep, compare;

    int workload;
    int index;
    int device;
    bool dry_run;
    const char *table, *columns, *from, *to;
    TextList ephemerides;
    int64_t step_ms;
    const char *eop;
    int units;      /* a Units */
    int time_scale; /* a TimeScale */
    const char *gpu_pattern;
    PairList gpu_settings, cpu_settings;
} SpatialSettings;

enum {
    WORKLOAD_TEMPLATES,
    WORKLOAD_EVERYDAY,
};

enum {
    INDEX_BTREE,
    INDEX_GIST,
};

enum {
    DEVICE_GPU,
    DEVICE_ANY,
};
