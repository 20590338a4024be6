/* SUM and AVG of doubles. The sum is exact, and only its result is rounded, so neither the order of the
 * values nor one that is taken back leaves a mark on it. */
#include <gmp.h>
#include <math.h>

#include "state/accumulator.h"

#define FRACTION_BITS 52
#define LEAST_EXPONENT (-1074)
#define WIDE_LIMBS 34 /* the 2,098 bits that doubles span, and room for 2^63 of them */

/* In the saved `nans`: a WideSum follows. */
#define HAS_REST (INT64_C(1) << 62)

/* A multiple of the least double, in two's complement. */
typedef struct {
    mp_limb_t limbs[WIDE_LIMBS];
} WideSum;

/* The finite values add up to high + low + rest; the others are counted. Checkpoints hold this layout. */
typedef struct {
    int64_t count, nans, above, below;
    double high, low;
} NarrowSum;

typedef struct {
    NarrowSum narrow;
    WideSum *rest; /* the values that two doubles could not take in exactly; mostly there are none */
} DoubleSum;

_Static_assert(GMP_NUMB_BITS == 64, "a limb must be a word");
_Static_assert(sizeof(DoubleSum) <= sizeof(SumState), "SumState is too small");

static void add_wide(WideSum *sum, double finite)
{
    uint64_t bits = iso_word_load(&finite), exponent = bits >> FRACTION_BITS & 0x7ff;
    uint64_t significand = (bits & ((UINT64_C(1) << FRACTION_BITS) - 1)) | (uint64_t)(exponent > 0)
                                                                               << FRACTION_BITS;
    uint64_t shift = exponent - (exponent > 0);
    unsigned __int128 shifted = (unsigned __int128)significand << shift % 64;
    const mp_limb_t term[] = {(mp_limb_t)shifted, (mp_limb_t)(shifted >> 64)};
    mp_limb_t *from = sum->limbs + shift / 64;
    if (finite < 0)
        mpn_sub(from, from, sum->limbs + WIDE_LIMBS - from, term, 2);
    else
        mpn_add(from, from, sum->limbs + WIDE_LIMBS - from, term, 2);
}

/* The two leading limbs decide, with a last bit that says whether anything lies below them. */
static double round_wide(WideSum sum)
{
    bool negative = sum.limbs[WIDE_LIMBS - 1] >> 63;
    if (negative)
        mpn_neg(sum.limbs, sum.limbs, WIDE_LIMBS);
    int below = WIDE_LIMBS - 2;
    while (below > 0 && sum.limbs[below + 1] == 0)
        below--;
    unsigned __int128 leading = (unsigned __int128)sum.limbs[below + 1] << 64 | sum.limbs[below];
    leading |= below > 0 && !mpn_zero_p(sum.limbs, below);
    double magnitude = ldexp((double)leading, 64 * below + LEAST_EXPONENT);
    return negative ? -magnitude : magnitude;
}

static WideSum *rest_of(DoubleSum *sum, Pool *pool)
{
    if (!sum->rest)
        *(sum->rest = iso_pool_alloc(pool, sizeof(WideSum))) = (WideSum){0};
    return sum->rest;
}

/* Knuth's TwoSum: what rounding took from a + b. NaN after an overflow. */
static double rounding_error(double a, double b)
{
    double sum = a + b, taken = sum - a;
    return (a - (sum - taken)) + (b - taken);
}

static inline void add_finite(DoubleSum *sum, double term, Pool *pool)
{
    NarrowSum *narrow = &sum->narrow;
    double error = rounding_error(narrow->high, term);
    if (__builtin_expect(rounding_error(narrow->low, error) != 0, 0)) {
        add_wide(rest_of(sum, pool), term);
        return;
    }
    narrow->high += term;
    narrow->low += error;
}

static void release_doubles(const Measure *measure, void *state, Pool *pool)
{
    (void)measure;
    iso_pool_free(pool, ((DoubleSum *)state)->rest, sizeof(WideSum));
    *(DoubleSum *)state = (DoubleSum){0};
}

static void add_double(const Measure *measure, void *state, Cell value, int64_t weight,
                       const GroupMemory *memory)
{
    NarrowSum *narrow = &((DoubleSum *)state)->narrow;
    if (isfinite(value.real))
        add_finite(state, (double)weight * value.real, memory->pool);
    else
        *(isnan(value.real) ? &narrow->nans : value.real > 0 ? &narrow->above : &narrow->below) += weight;
    if ((narrow->count += weight) == 0)
        release_doubles(measure, state, memory->pool);
}

static void merge_doubles(void *state, const void *other, int64_t weight, Pool *pool)
{
    DoubleSum *to = state;
    const DoubleSum *from = other;
    add_finite(to, (double)weight * from->narrow.high, pool);
    add_finite(to, (double)weight * from->narrow.low, pool);
    if (from->rest) {
        mp_limb_t *limbs = rest_of(to, pool)->limbs;
        (weight > 0 ? mpn_add_n : mpn_sub_n)(limbs, limbs, from->rest->limbs, WIDE_LIMBS);
    }
    to->narrow.nans += weight * from->narrow.nans;
    to->narrow.above += weight * from->narrow.above;
    to->narrow.below += weight * from->narrow.below;
    if ((to->narrow.count += weight * from->narrow.count) == 0)
        release_doubles(NULL, state, pool);
}

static double total_of(const DoubleSum *sum)
{
    NarrowSum narrow = sum->narrow;
    if (narrow.nans || narrow.above || narrow.below)
        return narrow.nans || (narrow.above && narrow.below) ? NAN : narrow.above ? INFINITY : -INFINITY;
    if (!sum->rest)
        return narrow.high + narrow.low;
    WideSum all = *sum->rest;
    add_wide(&all, narrow.high);
    add_wide(&all, narrow.low);
    return round_wide(all);
}

Value iso_real_sum_result(const Measure *measure, double sum, int64_t count)
{
    if (count <= 0)
        return NULL_VALUE;
    double result = sum / (measure->kind == MEASURE_AVG ? (double)count : 1);
    return (Value){.cell.real = measure->result.kind == TYPE_FLOAT ? (float)result : result};
}

static Value double_result(const Measure *measure, void *state, Arena *arena)
{
    (void)arena;
    return iso_real_sum_result(measure, total_of(state), ((const DoubleSum *)state)->narrow.count);
}

static void save_doubles(void *state, Buffer *out)
{
    const DoubleSum *sum = state;
    NarrowSum narrow = sum->narrow;
    narrow.nans += sum->rest ? HAS_REST : 0;
    iso_buffer_append(out, &narrow, sizeof narrow);
    if (sum->rest)
        iso_buffer_append(out, sum->rest, sizeof *sum->rest);
}

static DoubleSum read_sum(Reader *reader)
{
    DoubleSum saved = {0};
    NarrowSum *narrow =
        memcpy(&saved.narrow, iso_get_words(reader, sizeof *narrow / sizeof(uint64_t)), sizeof *narrow);

    if (narrow->nans >= HAS_REST / 2) {
        narrow->nans -= HAS_REST;
        saved.rest = (WideSum *)iso_get_words(reader, WIDE_LIMBS);
    }
    return saved;
}

void iso_double_sum_skip(Reader *saved)
{
    read_sum(saved);
}

static void load_doubles(const Measure *measure, void *state, Record *record, const GroupMemory *memory)
{
    (void)measure;
    DoubleSum saved = read_sum(&record->words);
    NarrowSum *narrow = &saved.narrow;

    /* A checkpoint of format 1 may hold a sum that has overflowed. */
    if (!isfinite(narrow->high) || !isfinite(narrow->low)) {
        *(isnan(narrow->high) ? &narrow->nans : narrow->high > 0 ? &narrow->above : &narrow->below) |= 1;
        narrow->high = narrow->low = 0;
    }
    merge_doubles(state, &saved, 1, memory->pool);
}

const AccumulatorType iso_double_sum_accumulator = {
    sizeof(DoubleSum),          add_double,           double_result,        .merge = merge_doubles,
    .release = release_doubles, .save = save_doubles, .load = load_doubles, .combines = true};
