/* The running state of one aggregate function. A weight of -1 takes a value back. */
#pragma once

#include "base/pool.h"
#include "state/record.h"
#include "state/snapshot.h"

typedef enum {
    MEASURE_COUNT,
    MEASURE_SUM,
    MEASURE_AVG,
    MEASURE_MIN,
    MEASURE_MAX,
    MEASURE_SINGLE,     /* the only value */
    MEASURE_COLLECT,    /* a MULTISET */
    MEASURE_PERCENTILE, /* of DOUBLEs, or of ROWs of one and its frequency */
    MEASURE_MEMBERS,    /* ROWs of a key and a text: the texts with commas between them, by their keys */

    MEASURE_FIRST, /* this and the following depend on the order of the values */
    MEASURE_LAST,
    MEASURE_ARRAY,
    MEASURE_LIST, /* strings with a separator between them */
} MeasureKind;

/* One aggregate call in a plan. */
typedef struct {
    MeasureKind kind;
    bool distinct;
    int column; /* of the input; -1 for COUNT(*) */
    Type argument, result;
    Text parameter; /* a list's separator, or a percentile's fractions as doubles */

    /* A null is no value. One that counts, and one that has a sort key, is the last field of a ROW; this is
     * how many such ROWs are around it. */
    int wraps;

    /* The values come in an order that does not depend on the threads. Lists keep it, where they would sort,
     * and a sum of doubles is rounded after each value, as Flink's is. */
    bool in_order;
} Measure;

/* Where accumulators get memory. */
typedef struct {
    Pool *pool;
    Arena *scratch;
    uint64_t seed;
    uint64_t *arrivals; /* counts the values of all groups that may merge, so that they keep their order */
} GroupMemory;

typedef void (*ValueVisitor)(void *context, Cell value, int64_t weight);

/* The rows of a batch that have a value for one accumulator. */
typedef struct {
    struct Group *const *groups; /* per row of the batch */
    size_t offset;               /* of the state in a group */
    Vector values;
    const int64_t *retractions; /* may be NULL */
    const RowIndex *rows;
    int count;
} Additions;

static inline void *iso_addition_state(const Additions *additions, int row)
{
    return (char *)additions->groups[row] + additions->offset;
}

static inline int64_t iso_addition_weight(const Additions *additions, int row)
{
    return additions->retractions && additions->retractions[row] ? -1 : 1;
}

/* State starts as zeros. It has `merge`, or else it is a collection and has `each`. */
typedef struct {
    size_t size;
    void (*add)(const Measure *measure, void *state, Cell value, int64_t weight, const GroupMemory *memory);
    Value (*result)(const Measure *measure, void *state, Arena *arena);
    void (*merge)(void *state, const void *other, int64_t weight, Pool *pool);
    void (*each)(const Measure *measure, void *state, ValueVisitor visit, void *context);
    void (*release)(const Measure *measure, void *state, Pool *pool); /* if it takes memory */
    /* For one that takes memory. `load` adds what was saved. Without it, that is weights and values, up to a
     * weight of zero; and without `save` they come from `each`. */
    void (*save)(void *state, Buffer *out);
    void (*load)(const Measure *measure, void *state, Record *record, const GroupMemory *memory);

    /* For one that may grow large: saves its items apart if it has, and `save` then leaves them out. */
    void (*save_apart)(void *state, ItemWriter *items);
    void (*load_apart)(const Measure *measure, void *state, Record *run, const GroupMemory *memory);

    /* Optional: a quicker way than `add` for each. */
    void (*add_all)(const Measure *measure, const Additions *additions, const GroupMemory *memory);

    /* Optional: a quicker way than `each` and `add` to take in a collection of the same type. */
    void (*unite)(const Measure *measure, void *state, const void *other, const GroupMemory *memory);

    /* Its state is small or has each value once, and does not depend on the order of the values. */
    bool combines;
    size_t (*held)(const void *state); /* with that, if it grows: how many values it has */
} AccumulatorType;

/* sums.c: COUNT, SUM or AVG, ignoring DISTINCT. */
const AccumulatorType *iso_sum_accumulator(const Measure *measure);

/* double_sum.c */
extern const AccumulatorType iso_double_sum_accumulator;
void iso_double_sum_skip(Reader *saved);
Value iso_real_sum_result(const Measure *measure, double sum, int64_t count);

/* collections.c */
extern const AccumulatorType iso_extreme_accumulator, iso_sorted_accumulator, iso_distinct_accumulator;

/* value_set.c: COUNT(DISTINCT), if no value is taken back. */
extern const AccumulatorType iso_value_set_accumulator;

/* More distinct values than this are saved apart. */
#define FEW_VALUES 16

/* For a run of weights and values: the next that is not struck out, or NULL. */
const Row *iso_next_saved_value(const Measure *measure, Record *run, int64_t *weight);

/* sequence.c: values in their order of arrival; or only the first or the last, if none is taken back. */
extern const AccumulatorType iso_sequence_accumulator, iso_sequence_end_accumulator;

/* Large enough for the state of any iso_sum_accumulator. */
typedef struct {
    uint64_t words[7];
} SumState;
