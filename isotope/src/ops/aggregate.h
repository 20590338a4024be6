/* The three aggregations, and what they share. Each emits the start and end of its window where it has one,
 * then from FIRST_COLUMN on the keys and the measures. */
#pragma once

#include "ops/output.h"
#include "state/group.h"

/* Of each window, only the first n groups by one measure matter. */
typedef struct {
    int64_t n; /* 0: all do */
    int measure;
    bool descending;
} GroupLimit;

typedef struct {
    Operator base;
    ISO_LIST(Measure) measures;
    Layout output_key;
    /* The input column whose passing frees a group, or -1. For windows: the end of a row's last window. */
    int time_column;
    Timing timing;
    /* For windows: the end of a row's first window, and the distance between ends if windows overlap. */
    int first_end_column;
    int64_t slide;
    bool cumulative;  /* of overlapping windows, no row leaves one before all do */
    bool keeps_rows;  /* sessions emit their rows, with the input's columns, in place of measures */
    GroupLimit limit; /* for overlapping windows */
} AggregateOperator;

/* Emits updates, once per round for each group that changed. */
extern const OperatorType iso_aggregate_operator;

/* Emits each window once, when the watermark passes it. */
extern const OperatorType iso_window_aggregate_operator;

/* Merges rows into sessions. They are emitted at the watermark, or as updates if the time is not event time.
 */
extern const OperatorType iso_session_aggregate_operator;

typedef struct {
    Task base;
    GroupShape shape;
    Pool pool;
    GroupMemory memory;
    uint64_t arrivals;
    Value *results;
    Output output;
} AggregateTask;

void iso_aggregate_require(Operator *base);
GroupShape iso_aggregate_shape(const AggregateOperator *op);
/* The measures are part 0. */
void iso_aggregate_list_kept(const Operator *base, Kept *kept);
void iso_aggregate_open(AggregateTask *task);

/* Starts an output row with these results. */
static inline void iso_aggregate_emit(AggregateTask *task, const Row *key, const Value *results,
                                      bool retraction)
{
    int first = FIRST_COLUMN + (int)task->output.layout->count;
    iso_output_add(&task->output, key, retraction);
    for (int i = 0; i < task->shape.measure_count; i++)
        iso_output_copy(&task->output, first + i, &results[i]);
}
