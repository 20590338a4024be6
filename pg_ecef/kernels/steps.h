/*
 * The instruction set that expressions compile to, in the common subset of C and OpenCL C.
 *
 * Steps handle only the ordinary case: no NULL, bounded floats, points with z. A step that cannot promise
 * PostgreSQL's result for a row defers it, and PostgreSQL's own evaluator then gives the answer or raises
 * the error. Deferring too much costs time and nothing else.
 */
#ifndef ECEF_STEPS_H
#define ECEF_STEPS_H

#ifndef __OPENCL_VERSION__
#include "kernels/rotation.h"
#endif

#define ECEF_MAX_INPUTS 16
#define ECEF_MAX_REGISTERS 192
#define ECEF_MAX_KEYS 12
#define ECEF_MAX_ACCUMULATORS 64
#define ECEF_MAX_OPERANDS 6

/* Sums of squares of such floats cannot overflow, which avg() would report. */
#define ECEF_MAX_FLOAT 1e100
/* Distances between such points stay under FLT_MAX, above which PostGIS returns NULL. */
#define ECEF_MAX_COORDINATE 1e30
#define ECEF_LARGEST 0x7FFFFFFFFFFFFFFFL

/* Every value is one of these. Booleans are 0 or 1, times are integers, and texts are dictionary codes. */
typedef union EcefWord {
    int64_t i;
    double f;
} EcefWord;

typedef struct EcefStep {
    int32_t op;
    int32_t out;
    int32_t in[ECEF_MAX_OPERANDS];
    int64_t immediate;
} EcefStep;

/* Maps the bits of a float to an integer that sorts as it does, NaN last. It is its own inverse. */
ECEF_INLINE int64_t ecef_sortable(int64_t bits)
{
    return bits < 0 ? bits ^ ECEF_LARGEST : bits;
}

/* The order of operations is PostGIS's, so that the bits are too. */
ECEF_INLINE double ecef_squared_length(double dx, double dy, double dz)
{
    return dx * dx + dy * dy + dz * dz;
}

/* The first place from `first` up to `end` whose x is not below this one. They rise. */
ECEF_INLINE int64_t ecef_first_from(ECEF_GLOBAL const EcefWord *xs, int64_t first, int64_t end, double x)
{
    for (int64_t count = end - first; count > 0; count /= 2)
        first += xs[first + count / 2].f < x ? count - count / 2 : 0;
    return first;
}

/* Two points whose x differ by this much are farther apart than `reach`, however that is rounded. */
ECEF_INLINE double ecef_out_of_reach(double x, double reach)
{
    return reach + (fabs(x) + reach) * 0x1p-48 + 1e-150;
}

/* Floor division by way of a float, which vectorizes. Exact for a quotient under 2^50. */
ECEF_INLINE int64_t ecef_floor_divide(int64_t value, int64_t divisor, double reciprocal)
{
    int64_t quotient = (int64_t)ecef_nearest((double)value * reciprocal);
    return quotient - (value - quotient * divisor < 0 ? 1 : 0);
}

ECEF_INLINE uint64_t ecef_hash(uint64_t hash, int64_t key)
{
    hash = (hash ^ (uint64_t)key) * 0x9E3779B97F4A7C15UL;
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15UL;
    return hash ^ hash >> 32;
}

/* What rounding lost when `sum` was computed as a + b (Knuth's two-sum). */
ECEF_INLINE double ecef_sum_error(double a, double b, double sum)
{
    double b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

/* What rounding loses from a * b. */
ECEF_INLINE double ecef_product_error(double a, double b)
{
    return fma(a, b, -(a * b));
}

/*
 * pow(x, two), which is slow, and wrong by at most 0.52 of the last place. So it can differ from the product
 * only where that was rounded by nearly half of it.
 */
ECEF_INLINE double ecef_square(double x, double two)
{
    EcefWord square = {.f = x * x}, power_of_two = {.i = (square.i - 1) & 0x7FF0000000000000L};

    return fabs(ecef_product_error(x, x)) < power_of_two.f * (0.47 * 0x1p-52) ? square.f : pow(x, two);
}

/* OpenCL has no -fwrapv, so its compiler could drop a test for the overflow of signed integers. */
#define ECEF_WRAPPED(sign) ((int64_t)((uint64_t)I(0) sign(uint64_t) I(1)))

#define ECEF_BEYOND(value, limit) (!(fabs(value) <= (limit)))

/*
 * The steps that map operands to one result: OP(name, operands, result's member, value, defers). I(n) and
 * F(n) are operand n as an integer and as a float, and r is the result. Rows that are out of play hold any
 * bits, so no step may trap.
 */
/* clang-format off */
#define ECEF_LANE_OPS(OP) \
    OP(ADD_F,    2, f, F(0) + F(1), ECEF_BEYOND(r, ECEF_MAX_FLOAT)) \
    OP(SUB_F,    2, f, F(0) - F(1), ECEF_BEYOND(r, ECEF_MAX_FLOAT)) \
    OP(MUL_F,    2, f, F(0) * F(1), ECEF_BEYOND(r, ECEF_MAX_FLOAT) | ((r == 0) & (F(0) != 0) & (F(1) != 0))) \
    OP(DIV_F,    2, f, F(0) / F(1), ECEF_BEYOND(r, ECEF_MAX_FLOAT) | ((r == 0) & (F(0) != 0))) \
    OP(RESIDUE,  1, f, ecef_product_error(F(0), F(0)), 0) \
    OP(NEGATE,   1, f, -F(0), 0) \
    OP(ABS,      1, f, fabs(F(0)), 0) \
    OP(SQRT,     1, f, sqrt(F(0)), F(0) < 0) \
    OP(FLOOR,    1, f, floor(F(0)), 0) \
    OP(CEIL,     1, f, ceil(F(0)), 0) \
    OP(ROUND,    1, f, rint(F(0)), 0) \
    OP(TRUNC,    1, f, trunc(F(0)), 0) \
    OP(TO_FLOAT, 1, f, (double)I(0), 0) \
    OP(TO_INT,   1, i, (int64_t)rint(ECEF_BEYOND(F(0), 0x1p62) ? 0.0 : F(0)), ECEF_BEYOND(F(0), 0x1p62)) \
    OP(SORTABLE, 1, i, ecef_sortable(I(0)), 0) \
    OP(ADD_I,    2, i, ECEF_WRAPPED(+), ((I(0) ^ r) & (I(1) ^ r)) < 0) \
    OP(SUB_I,    2, i, ECEF_WRAPPED(-), ((I(0) ^ I(1)) & (I(0) ^ r)) < 0) \
    OP(MUL_I,    2, i, ECEF_WRAPPED(*), ECEF_BEYOND((double)I(0) * (double)I(1), 0x1p62)) \
    OP(DIV_I,    2, i, I(0) / (I(1) > 0 ? I(1) : 1), I(1) <= 0) \
    OP(MOD_I,    2, i, I(0) % (I(1) > 0 ? I(1) : 1), I(1) <= 0) \
    OP(HIGH,     1, i, I(0) >> 32, 0) \
    OP(BUCKET,   3, i, ecef_floor_divide(I(0), I(1), F(2)), ECEF_BEYOND((double)I(0) * F(2), 0x1p50)) \
    OP(UNBUCKET, 3, i, I(0) * I(1) + I(2), 0) \
    OP(LT_F,     2, i, F(0) < F(1), 0) \
    OP(LE_F,     2, i, F(0) <= F(1), 0) \
    OP(EQ_F,     2, i, F(0) == F(1), 0) \
    OP(LT_I,     2, i, I(0) < I(1), 0) \
    OP(LE_I,     2, i, I(0) <= I(1), 0) \
    OP(EQ_I,     2, i, I(0) == I(1), 0) \
    OP(AND,      2, i, I(0) & I(1), 0) \
    OP(OR,       2, i, I(0) | I(1), 0) \
    OP(NOT,      1, i, I(0) ^ 1, 0) \
    OP(SELECT,   3, i, (I(1) & -I(0)) | (I(2) & ~-I(0)), 0) \
    OP(SQUARED,  6, f, ecef_squared_length(F(3) - F(0), F(4) - F(1), F(5) - F(2)), 0) \
    OP(DISTANCE, 6, f, sqrt(ecef_squared_length(F(3) - F(0), F(4) - F(1), F(5) - F(2))), 0) \
    OP(DOT,      6, f, ecef_dot(F(0), F(1), F(2), F(3), F(4), F(5)), 0) \
    OP(REQUIRE,  1, i, I(0), I(0) == 0) \
    OP(RANGE,    3, i, I(0), (I(0) < I(1)) | (I(0) > I(2))) \
    OP(BOUND,    2, f, F(0), ECEF_BEYOND(F(0), F(1)))

/* Steps whose results are those of the host's C library. A device's may differ in their last bits. */
#define ECEF_HOST_OPS(OP) \
    OP(POWER,    2, f, pow(F(0), F(1)), ECEF_BEYOND(r, ECEF_MAX_FLOAT) | ((fabs(r) < 1e-300) & (F(0) != 0))) \
    OP(SQUARE,   2, f, ecef_square(F(0), F(1)), ECEF_BEYOND(r, ECEF_MAX_FLOAT) | ((r < 1e-300) & (F(0) != 0))) \
    OP(ASIN,     1, f, asin(F(0)), ECEF_BEYOND(F(0), 1)) \
    OP(ACOS,     1, f, acos(F(0)), ECEF_BEYOND(F(0), 1)) \
    OP(ATAN,     1, f, atan(F(0)), 0) \
    OP(SIN,      1, f, sin(F(0)), 0) \
    OP(COS,      1, f, cos(F(0)), 0) \
    OP(TAN,      1, f, tan(F(0)), 0) \
    OP(EXP,      1, f, exp(F(0)), ECEF_BEYOND(F(0), 200)) \
    OP(LN,       1, f, log(F(0)), F(0) <= 0) \
    OP(LOG10,    1, f, log10(F(0)), F(0) <= 0) \
    OP(ATAN2,    2, f, atan2(F(0), F(1)), 0)

typedef enum EcefOp {
    ECEF_OP_CONSTANT, /* the immediate */
    ECEF_OP_LOAD,     /* word in[1] of input in[0]; word 0 defers the rows that are not ordinary */
    ECEF_OP_SRID,     /* the SRID of the ordinary points of input in[0] */
    ECEF_OP_KEEP,     /* drops the rows where operand 0 is false */
    ECEF_OP_SPIN,     /* x, y, z, epoch, extra turns to three registers; the immediate is the way to spin */
    ECEF_OP_MEMO,     /* the immediate is the number of a call that PostgreSQL makes once for each operand 0 */
#define ECEF_OP_NAME(name, operands, member, value, defers) ECEF_OP_##name,
    ECEF_LANE_OPS(ECEF_OP_NAME)
    ECEF_FIRST_HOST_OP,
    ECEF_HOST_OPS(ECEF_OP_NAME)
    ECEF_OPS
} EcefOp;
/* clang-format on */

/* How one word of a group's state takes in a value. Floats reach MIN and MAX as sortable integers. */
typedef enum EcefFold {
    ECEF_FOLD_COUNT,
    ECEF_FOLD_SUM_I,
    ECEF_FOLD_SUM_F,
    ECEF_FOLD_ERROR, /* what rounding has lost from the SUM_F before it */
    ECEF_FOLD_MIN,
    ECEF_FOLD_MAX
} EcefFold;

typedef struct EcefAccumulator {
    int32_t fold;
    int32_t source; /* a register, or -1 if no step feeds it */
} EcefAccumulator;

/* For every fold but SUM_F and its ERROR. */
ECEF_INLINE int64_t ecef_fold_integer(int32_t fold, int64_t state, int64_t value)
{
    if (fold == ECEF_FOLD_MIN)
        return value < state ? value : state;
    if (fold == ECEF_FOLD_MAX)
        return value > state ? value : state;
    return state + value;
}

ECEF_INLINE int64_t ecef_fold_identity(int32_t fold)
{
    return fold == ECEF_FOLD_MIN ? ECEF_LARGEST : fold == ECEF_FOLD_MAX ? ~ECEF_LARGEST : 0;
}

#endif
