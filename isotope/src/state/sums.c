/* COUNT, SUM and AVG. As in Flink, a sum of integers wraps, and a mean of integers is cut toward zero. */
#include <math.h>

#include "state/accumulator.h"
#include "value/decimal.h"

/* COUNT shares this state: a cell that is not an integer only makes a sum that nobody reads. */
typedef struct {
    int64_t count;
    uint64_t sum;
} IntegerSum;

static void merge_integers(void *state, const void *other, int64_t weight)
{
    IntegerSum *to = state;
    const IntegerSum *from = other;
    to->count += weight * from->count;
    to->sum += (uint64_t)weight * from->sum;
}

static void add_integer(const Measure *measure, void *state, Cell value, int64_t weight,
                        const GroupMemory *memory)
{
    (void)memory;
    merge_integers(state, &(IntegerSum){1, measure->kind == MEASURE_COUNT ? 0 : (uint64_t)value.integer},
                   weight);
}

static Value integer_result(const Measure *measure, void *state)
{
    const IntegerSum *total = state;
    if (measure->kind == MEASURE_COUNT)
        return (Value){.cell.integer = total->count};
    if (total->count <= 0)
        return NULL_VALUE;
    int64_t result = measure->kind == MEASURE_AVG ? (int64_t)total->sum / total->count : (int64_t)total->sum;
    return (Value){.cell.integer = measure->result.kind == TYPE_INT ? (int32_t)result : result};
}

/* `wraps` extends the sum past 128 bits, so that the order of the values cannot make it overflow. */
typedef struct {
    int64_t count, wraps;
    Decimal sum;
} DecimalSum;

static void merge_decimals(void *state, const void *other, int64_t weight)
{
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
    (void)measure, (void)memory;
    merge_decimals(state, &(DecimalSum){.count = 1, .sum = value.decimal}, weight);
}

static Value decimal_result(const Measure *measure, void *state)
{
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

/* A compensated sum of the finite values; the others are counted, so that they can be taken back too. */
typedef struct {
    int64_t count, nans, above, below;
    double sum, error;
} DoubleSum;

static void merge_doubles(void *state, const void *other, int64_t weight)
{
    DoubleSum *to = state;
    const DoubleSum *from = other;
    double term = (double)weight * from->sum, sum = to->sum + term, taken = sum - to->sum;
    to->error += (to->sum - (sum - taken)) + (term - taken) + (double)weight * from->error;
    to->sum = sum;
    to->count += weight * from->count;
    to->nans += weight * from->nans;
    to->above += weight * from->above;
    to->below += weight * from->below;
    if (to->count == 0)
        *to = (DoubleSum){0};
}

static void add_double(const Measure *measure, void *state, Cell value, int64_t weight,
                       const GroupMemory *memory)
{
    (void)measure, (void)memory;
    double x = value.real;
    merge_doubles(
        state, &(DoubleSum){1, isnan(x) != 0, x == INFINITY, x == -INFINITY, isfinite(x) ? x : 0, 0}, weight);
}

static Value double_result(const Measure *measure, void *state)
{
    const DoubleSum *total = state;
    if (total->count <= 0)
        return NULL_VALUE;
    double sum = isfinite(total->sum) ? total->sum + total->error : total->sum;
    if (total->nans || total->above || total->below)
        sum = total->nans || (total->above && total->below) ? NAN : total->above ? INFINITY : -INFINITY;
    return (Value){.cell.real = measure->kind == MEASURE_AVG ? sum / (double)total->count : sum};
}

/* The compensation rounds too, by a fraction of the largest that it has been. An overflow makes it NaN. */
static bool doubles_have_drifted(const void *state, double *largest_error)
{
    const DoubleSum *total = state;
    *largest_error = fmax(*largest_error, fabs(total->error));
    return !(*largest_error <= fabs(total->sum + total->error));
}

_Static_assert(sizeof(DoubleSum) <= sizeof(SumState) && sizeof(DecimalSum) <= sizeof(SumState),
               "SumState is too small");

const AccumulatorType *iso_sum_accumulator(const Measure *measure)
{
    static const AccumulatorType integers = {sizeof(IntegerSum), add_integer, integer_result,
                                             .merge = merge_integers};
    static const AccumulatorType decimals = {sizeof(DecimalSum), add_decimal, decimal_result,
                                             .merge = merge_decimals};
    static const AccumulatorType doubles = {sizeof(DoubleSum), add_double, double_result,
                                            .merge = merge_doubles, .has_drifted = doubles_have_drifted};
    return measure->result.kind == TYPE_DECIMAL  ? &decimals
           : measure->result.kind == TYPE_DOUBLE ? &doubles
                                                 : &integers;
}
