/* What EXPLAIN ANALYZE says really ran. */
#pragma once

#include "harness/core/json.h"

/* A figure that the plan does not give is NaN, and a text NULL. Texts point into `explained`. */
typedef struct {
    json_object *explained;
    const char *path; /* "stock", "cpu", "gpu" or "opencl-cpu" */
    const char *device, *fallback_reason;
    const char *reason_left; /* why pg_ecef's planner stood aside */
    double rows, row_bytes;  /* of the answer; the second is the planner's guess */
    double rows_processed, workers;
    double counted_pairs, measured_pairs; /* in tiles */
    bool rows_rounded;                    /* PostgreSQL rounds the counts of a scan that ran more than once */
    bool jit;
    bool batched; /* pg_ecef ran it, or a part of it */
    double execution_ms, kernel_ms, transfer_ms, peak_device_bytes;
} Plan;

/* Before a plan is read, and after it is freed. */
Plan assay_plan_none(void);

/* Replaces `plan` with that in the output of EXPLAIN (ANALYZE, FORMAT JSON). False if it is not that. */
bool assay_plan_read(Plan *plan, const char *text);
void assay_plan_free(Plan *plan);

bool assay_plan_took(const Plan *plan, const char *path);
bool assay_plan_used_device(const Plan *plan);
