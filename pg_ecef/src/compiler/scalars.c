/* Compiles PostgreSQL's comparisons, arithmetic and numeric casts. They are overloaded, so each checks its
 * types. */
#include "compiler/compiler.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/float.h"

enum {
    COMPARE_LESS = 1,
    COMPARE_EQUAL = 2,
    COMPARE_SWAPPED = 4,
    COMPARE_NEGATED = 8
};

static bool comparable(EcefType left, EcefType right, const EcefCall *call)
{
    if ((ecef_type_is_integer(left) && ecef_type_is_integer(right)) ||
        (ecef_type_is_float(left) && ecef_type_is_float(right)))
        return true;
    if (left != right)
        return false;
    if (call->variant & COMPARE_LESS)
        return ecef_type_is_ordered(left);
    return ecef_type_is_canonical(left) &&
           (left != ECEF_TYPE_TEXT || ecef_collation_is_bytewise(call->collation));
}

/* Whether PostgreSQL compares the two by converting the first. */
static bool is_coarser_time(EcefType first, EcefType second)
{
    return first >= ECEF_TYPE_DATE && first < second && ecef_type_is_timestamp(second);
}

static EcefValue compile_comparison(EcefCompiler *c, const EcefCall *call)
{
    static const EcefOp ops[2][4] = {{0, ECEF_OP_LT_I, ECEF_OP_EQ_I, ECEF_OP_LE_I},
                                     {0, ECEF_OP_LT_F, ECEF_OP_EQ_F, ECEF_OP_LE_F}};
    EcefValue left = ecef_compile_argument(c, call, 0), right = ecef_compile_argument(c, call, 1);

    if (is_coarser_time(left.type, right.type))
        left = ecef_compile_time_as(c, call, 0, right.type);
    else if (is_coarser_time(right.type, left.type))
        right = ecef_compile_time_as(c, call, 1, left.type);

    EcefOp op = ops[ecef_type_is_float(left.type)][call->variant & (COMPARE_LESS | COMPARE_EQUAL)];

    if (!comparable(left.type, right.type, call))
        return ecef_refuse(c, "a comparison of these types");

    int reg = call->variant & COMPARE_SWAPPED ? ecef_emit(c, op, right.reg, left.reg)
                                              : ecef_emit(c, op, left.reg, right.reg);
    return ecef_scalar(ECEF_TYPE_BOOL,
                       call->variant & COMPARE_NEGATED ? ecef_emit(c, ECEF_OP_NOT, reg) : reg);
}

/* Integers are computed in 64 bits, and a result too wide for its type is PostgreSQL's to report. */
static EcefValue narrowed(EcefCompiler *c, EcefType type, int reg)
{
    if (type == ECEF_TYPE_INT2)
        ecef_require_range(c, reg, PG_INT16_MIN, PG_INT16_MAX);
    else if (type == ECEF_TYPE_INT4)
        ecef_require_range(c, reg, PG_INT32_MIN, PG_INT32_MAX);
    return ecef_scalar(type, reg);
}

/* A function of floats whose variant is its step. Arithmetic in float4 rounds differently, and is refused. */
static EcefValue compile_float_function(EcefCompiler *c, const EcefCall *call)
{
    EcefStep step = {.op = call->variant};

    if (call->result != ECEF_TYPE_FLOAT8)
        return ecef_refuse(c, "arithmetic in this type");
    for (int i = 0; i < list_length(call->args); i++) {
        EcefValue operand = ecef_compile_argument(c, call, i);
        if (!ecef_type_is_float(operand.type))
            return ecef_refuse(c, "arithmetic in this type");
        step.in[i] = operand.reg;
    }
    return ecef_scalar(ECEF_TYPE_FLOAT8, ecef_emit_step(c, step));
}

static EcefValue compile_as_float(EcefCompiler *c, const EcefCall *call, EcefOp op)
{
    EcefCall with_op = *call;

    with_op.variant = op;
    return compile_float_function(c, &with_op);
}

/* With one argument, the other operand is a zero on the left. */
static EcefValue compile_as_integer(EcefCompiler *c, const EcefCall *call, EcefOp op)
{
    int last = list_length(call->args) - 1;
    EcefValue left =
        last > 0 ? ecef_compile_argument(c, call, 0) : ecef_scalar(call->result, ecef_emit_int(c, 0));
    EcefValue right = ecef_compile_argument(c, call, last);

    if (!ecef_type_is_integer(call->result) || !ecef_type_is_integer(left.type) ||
        !ecef_type_is_integer(right.type))
        return ecef_refuse(c, "arithmetic in this type");
    return narrowed(c, call->result, ecef_emit(c, op, left.reg, right.reg));
}

/* The variant is the step for integers. */
static EcefValue compile_arithmetic(EcefCompiler *c, const EcefCall *call)
{
    EcefOp op = call->variant;
    bool unary = list_length(call->args) == 1;

    if (ecef_type_is_timestamp(call->result))
        return ecef_compile_time_shift(c, call, op);
    if (call->result == ECEF_TYPE_NONE && op == ECEF_OP_SUB_I && !unary)
        return ecef_compile_span(c, call);
    if (call->result != ECEF_TYPE_FLOAT8)
        return compile_as_integer(c, call, op);
    if (unary)
        return op == ECEF_OP_SUB_I ? compile_as_float(c, call, ECEF_OP_NEGATE)
                                   : ecef_compile_argument(c, call, 0);
    return compile_as_float(c, call,
                            op == ECEF_OP_ADD_I   ? ECEF_OP_ADD_F
                            : op == ECEF_OP_SUB_I ? ECEF_OP_SUB_F
                            : op == ECEF_OP_MUL_I ? ECEF_OP_MUL_F
                                                  : ECEF_OP_DIV_F);
}

static EcefValue compile_abs(EcefCompiler *c, const EcefCall *call)
{
    if (!ecef_type_is_integer(call->result))
        return compile_as_float(c, call, ECEF_OP_ABS);

    int value = ecef_compile_argument(c, call, 0).reg;
    int negated = compile_as_integer(c, call, ECEF_OP_SUB_I).reg;
    return ecef_scalar(call->result, ecef_emit(c, ECEF_OP_SELECT, ecef_emit(c, ECEF_OP_LT_I, value, negated),
                                               negated, value));
}

static EcefValue compile_power(EcefCompiler *c, const EcefCall *call)
{
    const Const *exponent = lsecond(call->args);
    bool squares =
        IsA(exponent, Const) && !exponent->constisnull && exponent->constvalue == Float8GetDatum(2);

    return compile_as_float(c, call, squares ? ECEF_OP_SQUARE : ECEF_OP_POWER);
}

static EcefValue compile_sign(EcefCompiler *c, const EcefCall *call)
{
    if (call->result != ECEF_TYPE_FLOAT8)
        return ecef_refuse(c, "arithmetic in this type");

    int value = ecef_compile_argument(c, call, 0).reg, zero = ecef_emit_float(c, 0);
    int sign = ecef_emit(c, ECEF_OP_SUB_I, ecef_emit(c, ECEF_OP_LT_F, zero, value),
                         ecef_emit(c, ECEF_OP_LT_F, value, zero));
    return ecef_scalar(call->result, ecef_emit(c, ECEF_OP_TO_FLOAT, sign));
}

/* The bucket of a value between the bounds, as a float, rounded as this version of PostgreSQL rounds it. */
static int emit_bucket(EcefCompiler *c, int offset, int width, int count)
{
    int one = ecef_emit_float(c, 1);

#if PG_VERSION_NUM >= 160000
    int below = ecef_emit(c, ECEF_OP_TRUNC,
                          ecef_emit(c, ECEF_OP_MUL_F, count, ecef_emit(c, ECEF_OP_DIV_F, offset, width)));

    return ecef_emit(c, ECEF_OP_SELECT, ecef_emit(c, ECEF_OP_LT_F, below, count),
                     ecef_emit(c, ECEF_OP_ADD_F, below, one), count);
#else
    int place = ecef_emit(c, ECEF_OP_DIV_F, ecef_emit(c, ECEF_OP_MUL_F, count, offset), width);

    return ecef_emit(c, ECEF_OP_TRUNC, ecef_emit(c, ECEF_OP_ADD_F, place, one));
#endif
}

/* (value, low, high, count). The bounds may fall, so each of the three is taken in their direction. */
static EcefValue compile_width_bucket(EcefCompiler *c, const EcefCall *call)
{
    int zero = ecef_emit_float(c, 0), values[3];

    if (list_length(call->args) != 4 || exprType(linitial(call->args)) != FLOAT8OID)
        return ecef_refuse(c, "this form of width_bucket");
    for (int i = 0; i < 3; i++)
        values[i] = ecef_compile_argument(c, call, i).reg;

    int count = ecef_compile_argument(c, call, 3).reg, buckets = ecef_emit(c, ECEF_OP_TO_FLOAT, count);
    int way = ecef_emit(c, ECEF_OP_SELECT, ecef_emit(c, ECEF_OP_LT_F, values[1], values[2]),
                        ecef_emit_float(c, 1), ecef_emit_float(c, -1));

    ecef_require_range(c, count, 1, PG_INT32_MAX - 1);
    for (int i = 0; i < 3; i++)
        values[i] = ecef_emit(c, ECEF_OP_MUL_F, values[i], way);

    int offset = ecef_emit(c, ECEF_OP_SUB_F, values[0], values[1]),
        is_inside = ecef_emit(c, ECEF_OP_LT_F, values[0], values[2]);
    int bucket = emit_bucket(c, offset, ecef_emit(c, ECEF_OP_SUB_F, values[2], values[1]), buckets);

    bucket = ecef_emit(c, ECEF_OP_SELECT, is_inside, bucket,
                       ecef_emit(c, ECEF_OP_ADD_F, buckets, ecef_emit_float(c, 1)));
    bucket = ecef_emit(c, ECEF_OP_SELECT, ecef_emit(c, ECEF_OP_LT_F, offset, zero), zero, bucket);
    return ecef_scalar(call->result, ecef_emit(c, ECEF_OP_TO_INT, bucket));
}

static EcefValue compile_angle_unit(EcefCompiler *c, const EcefCall *call)
{
    int angle = ecef_compile_argument(c, call, 0).reg;

    return ecef_scalar(ECEF_TYPE_FLOAT8,
                       ecef_emit(c, call->variant, angle, ecef_emit_float(c, RADIANS_PER_DEGREE)));
}

static EcefValue compile_cast(EcefCompiler *c, const EcefCall *call)
{
    if (call->result == ECEF_TYPE_FLOAT8 && exprType(linitial(call->args)) == NUMERICOID)
        return ecef_compile_seconds(c, linitial(call->args));

    EcefValue value = ecef_compile_argument(c, call, 0);
    bool from_float = ecef_type_is_float(value.type);

    if (!from_float && !ecef_type_is_integer(value.type) && value.type != ECEF_TYPE_BOOL)
        return ecef_refuse(c, "this cast");
    if (call->result == ECEF_TYPE_FLOAT8)
        return ecef_scalar(call->result, from_float ? value.reg : ecef_emit(c, ECEF_OP_TO_FLOAT, value.reg));
    return narrowed(c, call->result, from_float ? ecef_emit(c, ECEF_OP_TO_INT, value.reg) : value.reg);
}

const EcefFunction ecef_scalar_functions[] = {
    {"=", compile_comparison, COMPARE_EQUAL},
    {"<>", compile_comparison, COMPARE_EQUAL | COMPARE_NEGATED},
    {"<", compile_comparison, COMPARE_LESS},
    {"<=", compile_comparison, COMPARE_LESS | COMPARE_EQUAL},
    {">", compile_comparison, COMPARE_LESS | COMPARE_SWAPPED},
    {">=", compile_comparison, COMPARE_LESS | COMPARE_EQUAL | COMPARE_SWAPPED},
    {"+", compile_arithmetic, ECEF_OP_ADD_I},
    {"-", compile_arithmetic, ECEF_OP_SUB_I},
    {"*", compile_arithmetic, ECEF_OP_MUL_I},
    {"/", compile_arithmetic, ECEF_OP_DIV_I},
    {"%", compile_arithmetic, ECEF_OP_MOD_I},
    {"mod", compile_arithmetic, ECEF_OP_MOD_I},
    {"abs", compile_abs, 0},
    {"sqrt", compile_float_function, ECEF_OP_SQRT},
    {"floor", compile_float_function, ECEF_OP_FLOOR},
    {"ceil", compile_float_function, ECEF_OP_CEIL},
    {"ceiling", compile_float_function, ECEF_OP_CEIL},
    {"round", compile_float_function, ECEF_OP_ROUND},
    {"^", compile_power, 0},
    {"pow", compile_power, 0},
    {"power", compile_power, 0},
    {"asin", compile_float_function, ECEF_OP_ASIN},
    {"acos", compile_float_function, ECEF_OP_ACOS},
    {"atan", compile_float_function, ECEF_OP_ATAN},
    {"sin", compile_float_function, ECEF_OP_SIN},
    {"cos", compile_float_function, ECEF_OP_COS},
    {"tan", compile_float_function, ECEF_OP_TAN},
    {"exp", compile_float_function, ECEF_OP_EXP},
    {"ln", compile_float_function, ECEF_OP_LN},
    {"log", compile_float_function, ECEF_OP_LOG10},
    {"log10", compile_float_function, ECEF_OP_LOG10},
    {"trunc", compile_float_function, ECEF_OP_TRUNC},
    {"sign", compile_sign, 0},
    {"width_bucket", compile_width_bucket, 0},
    {"atan2", compile_float_function, ECEF_OP_ATAN2},
    {"degrees", compile_angle_unit, ECEF_OP_DIV_F},
    {"radians", compile_angle_unit, ECEF_OP_MUL_F},
    {"int2", compile_cast, 0},
    {"int4", compile_cast, 0},
    {"int8", compile_cast, 0},
    {"float8", compile_cast, 0},
    {NULL, NULL, 0},
};
