/* The ways in which rows may be matching a pattern, and the order in which they are preferred. */
#pragma once

#include "ops/match_values.h"

/* A partial match, or a complete one that waits while one with an earlier start may still complete. */
typedef struct {
    int64_t start, start_time; /* of its first row */
    int64_t variable;          /* the first that can take another row */
    Summary **summaries;
    int64_t taken[]; /* rows, per variable */
} Run;

/* A binary heap by start, in which NULL stands for the run that the next row would start. Of two runs with
 * one start that complete on one row, Flink emits the one that its own binary heap lists first. So the
 * answer depends on each move here being the textbook's, and on the NULL. */
typedef ISO_LIST(Run *) Runs;

static inline int64_t iso_run_start(const Run *run)
{
    return run ? run->start : INT64_MAX;
}

void iso_runs_add(Runs *runs, Run *run);
Run *iso_runs_take(Runs *runs);

/* Makes a heap of them again, after some were left out. */
void iso_runs_restore(Runs *runs);

/* The rows of a variable, or of all. */
RowRange iso_run_rows(const Run *run, int variable, int variable_count);
