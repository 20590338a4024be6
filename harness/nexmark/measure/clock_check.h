/* Checks a count per key in processing-time windows, whose rows differ from run to run. */
#pragma once

#include "harness/compare/rows.h"
#include "harness/nexmark/query.h"

typedef struct {
    const Query *query;
    int64_t size_ms;
    RowSet *keys; /* a row for each event, holding its key alone */
} ClockCheck;

/* Holds each entry's answer to the input, since no two engines see the same clock. */
void assay_clock_judge(Trial *trial);

/*
 * NULL if every window is aligned, has the right size and overlaps the run, and each key's counts add up to
 * its events. Otherwise what is wrong, for the caller to free.
 */
char *assay_clock_check(const ClockCheck *check, const RowSet *answer, double started_ms, double ended_ms);
