/* COUNT, SUM and AVG. As in Flink, a sum of integers wraps, and a mean of integers is cut toward zero. */
#include "state/accumulator.h"
#include "value/decimal.h"

/* COUNT shares this state: a cell that is not an integer only makes a sum that nobody reads. */
typedef struct {
    int64_t count;
    uint64_t sum;
} IntegerSum;

static void merge_integers(void *state, const void *other, int64_t weight, Pool *pool)
{
    (void)pool;
    IntegerSum *to = state;
    const IntegerSum *from = other;
    to->count += weight * from->count;
    to->sum += (uint64_t)weight * from->sum;
}

static void add_integer(const Measure *measure, void *state, Cell value, int64_t weight,
                        const GroupMemory *memory)
{
    merge_integers(state, &(IntegerSum){1, measure->kind == MEASURE_COUNT ? 0 : (uint64_t)value.integer},
                   weight, memory->pool);
}

static void add_all_integers(const Measure *measure, const Additions *additions, const GroupMemory *memory)
{
    const Additions all = *additions;
    bool counts = measure->kind == MEASURE_COUNT;

    for (int i = 0; i < all.count; i++) {
        int row = all.rows[i];
        merge_integers(iso_addition_state(&all, row),
                       &(IntegerSum){1, counts ? 0 : (uint64_t)all.values.integers[row]},
                       iso_addition_weight(&all, row), memory->pool);
    }
}

static Value integer_result(const Measure *measure, void *state, Arena *arena)
{
    (void)arena;
    const IntegerSum *total = state;
    if (measure->kind == MEASURE_COUNT)
        return (Value){.cell.integer = total->count};
    if (total->count <= 0)
        return NULL_VALUE;
    int64_t result = measure->kind == MEASURE_AVG ? (int64_t)total->sum / total->count : (int64_t)total->sum;
    return (Value){.cell.integer = iso_integer_wrap(measure->result.kind, result)};
}

/* `wraps` extends the sum past 128 bits, so that the order of the values cannot make it overflow. */
typedef struct {
    int64_t count, wraps;
    Decimal sum;
} DecimalSum;

static void merge_decimals(void *state, const void *other, int64_t weight, Pool *pool)
{
    (void)pool;
    DecimalSum *to = state;
    const DecimalSum *from = other;
    Decimal sum;
    to->count += weight * from->count;
    to->wraps += weight * from->wraps;
    if (weight > 0 ? __builtin_add_overflow(to->sum, from->sum, &sum)
                   : __builtin_sub_overflow(to->sum, from->sum, &sum))
        to->wraps += sum < 0 ? 1 : -1;
    to->sum = sum;
}

static void add_decimal(const Measure *measure, void *state, Cell value, int64_t weight,
                        const GroupMemory *memory)
{
    (void)measure;
    merge_decimals(state, &(DecimalSum){.count = 1, .sum = value.decimal}, weight, memory->pool);
}

static Value decimal_result(const Measure *measure, void *state, Arena *arena)
{
    (void)arena;
    const DecimalSum *total = state;
    Value result = {.cell.decimal = total->sum};
    if (total->count <= 0 || total->wraps || !iso_decimal_fits(total->sum, DECIMAL_MAX_PRECISION))
        return NULL_VALUE;
    if (measure->kind == MEASURE_AVG &&
        !iso_decimal_divide((Scaled){total->sum, measure->argument.scale}, (Scaled){total->count, 0},
                            measure->result, &result.cell.decimal))
        return NULL_VALUE;
    return result;
}

typedef struct {
    int64_t count;
    double sum;
} RunningSum;

static void merge_running(void *state, const void *other, int64_t weight, Pool *pool)
{
    (void)pool;
    RunningSum *to = state;
    const RunningSum *from = other;
    to->count += weight * from->count;
    to->sum += (double)weight * from->sum;
}

/* A sum of FLOATs is one itself at each step, but their mean is worked out in a DOUBLE. */
static void add_running(const Measure *measure, void *state, Cell value, int64_t weight,
                        const GroupMemory *memory)
{
    RunningSum *total = state;
    merge_running(total, &(RunningSum){1, value.real}, weight, memory->pool);
    if (measure->result.kind == TYPE_FLOAT && measure->kind == MEASURE_SUM)
        total->sum = (float)total->sum;
}

static Value running_result(const Measure *measure, void *state, Arena *arena)
{
    (void)arena;
    const RunningSum *total = state;
    return iso_real_sum_result(measure, total->sum, total->count);
}

_Static_assert(sizeof(DecimalSum) <= sizeof(SumState), "SumState is too small");

const AccumulatorType *iso_sum_accumulator(const Measure *measure)
{
    static const AccumulatorType integers = {
        sizeof(IntegerSum),          add_integer,     integer_result, .merge = merge_integers,
        .add_all = add_all_integers, .combines = true};
    static const AccumulatorType decimals = {sizeof(DecimalSum), add_decimal, decimal_result,
                                             .merge = merge_decimals, .combines = true};
    static const AccumulatorType running = {sizeof(RunningSum), add_running, running_result,
                                            .merge = merge_running};
    if (iso_type_is_real(measure->result))
        return measure->in_order && !measure->distinct ? &running : &iso_double_sum_accumulator;
    return measure->result.kind == TYPE_DECIMAL ? &decimals : &integers;
}
