/* The running state of one aggregate function. A weight of -1 takes a value back. */
#pragma once

#include "base/pool.h"
#include "state/snapshot.h"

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

/* State starts as zeros. It is either a sum, and has `merge`, or a collection, and has `each`. */
typedef struct {
    size_t size;
    void (*add)(const Measure *measure, void *state, Cell value, int64_t weight, const GroupMemory *memory);
    Value (*result)(const Measure *measure, void *state);
    void (*merge)(void *state, const void *other, int64_t weight, Pool *pool);
    void (*each)(const Measure *measure, void *state, ValueVisitor visit, void *context);
    void (*release)(const Measure *measure, void *state, Pool *pool); /* if it takes memory */
    /* For a sum that takes memory. `load` adds what was saved. */
    void (*save)(const void *state, Buffer *out);
    void (*load)(void *state, Reader *reader, Pool *pool);
} AccumulatorType;

/* sums.c: COUNT, SUM or AVG, ignoring DISTINCT. */
const AccumulatorType *iso_sum_accumulator(const Measure *measure);

/* double_sum.c */
extern const AccumulatorType iso_double_sum_accumulator;

/* collections.c */
extern const AccumulatorType iso_extreme_accumulator, iso_retractable_extreme_accumulator,
    iso_distinct_accumulator;

/* Large enough for the state of any iso_sum_accumulator. */
typedef struct {
    uint64_t words[7];
} SumState;
