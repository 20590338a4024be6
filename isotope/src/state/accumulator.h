/* The running state of one aggregate function. A weight of -1 takes a value back. */
#pragma once

#include "base/pool.h"
#include "value/type.h"

typedef enum {
    MEASURE_COUNT,
    MEASURE_SUM,
    MEASURE_AVG,
    MEASURE_MIN,
    MEASURE_MAX
} MeasureKind;

/* One aggregate call in a plan. */
typedef struct {
    MeasureKind kind;
    bool distinct;
    int column; /* of the input; -1 for COUNT(*) */
    Type argument, result;
} Measure;

/* Where accumulators get memory. */
typedef struct {
    Pool *pool;
    Arena *scratch;
    uint64_t seed;
} GroupMemory;

typedef void (*ValueVisitor)(void *context, Cell value, int64_t weight);

/* State starts as zeros. It is either flat, and has `merge`, or a collection, and has `each` and `release`.
 */
typedef struct {
    size_t size;
    void (*add)(const Measure *measure, void *state, Cell value, int64_t weight, const GroupMemory *memory);
    Value (*result)(const Measure *measure, void *state);
    void (*merge)(void *state, const void *other, int64_t weight);
    void (*each)(const Measure *measure, void *state, ValueVisitor visit, void *context);
    void (*release)(const Measure *measure, void *state, Pool *pool);
    /* For state that rounds: whether values that were taken back may have left a mark on the result. Call it
     * after each merge. `memo` starts as zero, and is kept for the next call. */
    bool (*has_drifted)(const void *state, double *memo);
} AccumulatorType;

/* sums.c: COUNT, SUM or AVG, ignoring DISTINCT. */
const AccumulatorType *iso_sum_accumulator(const Measure *measure);

/* collections.c */
extern const AccumulatorType iso_extreme_accumulator, iso_retractable_extreme_accumulator,
    iso_distinct_accumulator;

/* Large enough for the state of any iso_sum_accumulator. */
typedef struct {
    uint64_t words[6];
} SumState;
