/* One statement on one data set: every system is warmed up, timed in turn, and checked against stock. */
#pragma once

#include "harness/gate/gate.h"
#include "harness/spatial/session.h"

typedef struct {
    SessionSpec session;
    System systems; /* how many of them run */
    int64_t runs;
    double tolerance;
    const Gate *gate;
} TrialSpec;

typedef struct {
    Result *result;  /* the verdict and the warm samples; NULL for a system that was not asked for */
    Samples cold_ms; /* with the column cache emptied; none where there is no cache */
    Samples cpu_seconds;
    double peak_rss_bytes;
    Plan plan, cold_plan;
} Measurement;

typedef struct {
    Statement statement;
    int64_t size;
    json_object *workload; /* the fields that each of its results starts with */
    double answer_rows;
    bool refused;  /* stock raised an error, so nothing was measured */
    char *warning; /* the first that stock gave, or NULL */
    Measurement systems[SYSTEMS];
} Trial;

/* Why the server cannot run the template at all, for the caller to free; or NULL. */
char *assay_trial_obstacle(const Template *template, const Features *features);

/*
 * Measures a trial whose statement, size and workload are set, and adds a result for each system. A wrong
 * answer is a result, and so is an error. False means that the run cannot go on: the server takes no session.
 */
bool assay_trial_run(Trial *trial, const TrialSpec *spec, Results *results, Error *error);
void assay_trial_free(Trial *trial);

/* Median times. NaN for a wrong answer, and for the cold time of a system that has no cache to empty. */
double assay_trial_ms(const Trial *trial, System system, bool cold);

/* How many times faster `system` is than `base`. NaN unless it was verified and really took its own path. A
 * `base` with no cache has one time, which a cold one is held against too. */
double assay_trial_speedup(const Trial *trial, System base, System system, bool cold);

double assay_trial_peak_device_bytes(const Trial *trial, System system);
