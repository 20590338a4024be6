/* The options of `assay nexmark generate` and `assay nexmark run`. */
#pragma once

#include "harness/core/command.h"
#include "harness/nexmark/events/feed.h"

enum {
    API_TSX,
    API_GO
};

typedef struct {
    SuiteSettings suite;

    /* The events. */
    int64_t events, duration_ms, rate, disorder_ms, seed;
    const char *mix;

    /* `generate` alone. */
    const char *out;

    /* `run` alone. */
    const char *input, *expected, *save_output;
    TextList engines, queries;
    PairList params;
    int api;
    int64_t threads, warmups;
} NexmarkSettings;

extern const Option assay_event_options[];

/* The workload that the options describe. `rate` and `events` apply where they name none. */
bool assay_settings_workload(const NexmarkSettings *settings, int64_t rate, int64_t events,
                             Workload *workload, Error *error);

#define FILE_RATE 10000
