/* The results of a run, and the JSON file that holds them. */
#pragma once

#include "harness/results/metrics.h"
#include "harness/results/run_file.h"

/* A new result is unverified: only a check makes it ok. */
typedef enum {
    STATUS_UNVERIFIED,
    STATUS_OK,
    STATUS_FAILED,
    STATUS_SKIPPED,
} Status;

/* One query on one system. */
typedef struct {
    char *query, *system;
    Status status;
    char *reason;       /* why it is not ok, or NULL */
    Samples samples_ms; /* left out of the file unless the result stands */
    Samples cold_samples_ms;
    json_object *fields;     /* what the suite adds, through harness/core/json.h */
    const char *engine_file; /* that describes a user's system, or NULL; only a baseline names it */
} Result;

typedef struct {
    const char *suite;
    json_object *environment; /* the machine; suites add "versions" and "settings" with assay_json_child */
    Result **results;
    size_t count, capacity;
} Results;

void assay_results_init(Results *results, const char *suite);
void assay_results_truncate(Results *results, size_t count); /* drops all but the first `count` */
void assay_results_free(Results *results);

/* The result stays at this address until assay_results_free. */
Result *assay_results_add(Results *results, const char *query, const char *system);

/* Sets the status and the reason, which may be NULL. FAILED and skipped are final. */
void assay_result_judge(Result *result, Status status, const char *reason);
bool assay_result_stands(const Result *result); /* it is neither of those */

/* New JSON: one entry, and the whole file. */
json_object *assay_result_describe(const Result *result, const char *suite);
json_object *assay_results_describe(const Results *results);

bool assay_results_save(const Results *results, const char *path, Error *error);

/* EXIT_WRONG if any result is FAILED. */
ExitStatus assay_results_exit_status(const Results *results);

const char *assay_status_name(Status status);
