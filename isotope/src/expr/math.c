/* Rounding, and the functions of real numbers. */
#include <math.h>
#include <sys/param.h>

#include "expr/function.h"
#include "value/number.h"

enum {
    HALF_UP,
    TOWARD_ZERO,
    DOWN,
    UP
};

/* Drops the digits past `places` after the point; `places` may be negative. */
static Scaled round_digits(Scaled value, int64_t places, int mode)
{
    if (places >= value.scale)
        return value;
    int scale = (int)MAX(places, -400), dropped = value.scale - scale;
    Decimal kept = 0, rest = value.digits;
    bool half = false;
    if (dropped <= DECIMAL_MAX_PRECISION) {
        kept = value.digits / iso_powers_of_ten[dropped];
        rest = value.digits % iso_powers_of_ten[dropped];
        half = (rest < 0 ? -rest : rest) >= iso_powers_of_ten[dropped] / 2;
    }
    if ((mode == HALF_UP && half) || (mode == DOWN && rest < 0) || (mode == UP && rest > 0))
        kept += rest < 0 ? -1 : 1;
    return (Scaled){kept, scale};
}

static bool round_number(const Call *call, const Cell *args, Cell *result)
{
    int64_t places = call->expr->arg_count > 1 ? args[1].integer : 0;
    int mode = call->expr->variant;
    Type type = call->expr->type;
    if (type.kind == TYPE_DECIMAL) {
        Scaled value = {args[0].decimal, iso_call_type(call, 0).scale};
        return iso_decimal_rescale(round_digits(value, places, mode), type, &result->decimal);
    }
    if (!iso_type_is_real(type)) {
        Decimal whole = 0;
        iso_decimal_rescale(round_digits((Scaled){args[0].integer, 0}, places, mode),
                            iso_type_decimal(DECIMAL_MAX_PRECISION, 0), &whole);
        result->integer = iso_integer_wrap(type.kind, (int64_t)whole);
    } else if (mode == DOWN || mode == UP || !isfinite(args[0].real)) {
        result->real = mode == DOWN ? floor(args[0].real) : ceil(args[0].real);
    } else {
        /* As in Java, the printed digits are rounded: 2.675 gives 2.68, although the double is a little less.
         */
        result->real = iso_decimal_to_double(round_digits(iso_double_to_decimal(args[0].real), places, mode));
        result->real = type.kind == TYPE_FLOAT ? (float)result->real : result->real;
    }
    return true;
}

static Expr *bind_rounding(Expr *call)
{
    Type type = call->type = call->args[0]->type;
    if (type.kind != TYPE_DECIMAL ||
        (call->arg_count > 1 && (call->args[1]->kind != EXPR_CONSTANT || call->args[1]->value.null)))
        return call;
    int64_t places = call->arg_count > 1 ? iso_constant_argument(call, 1).integer : 0;
    if (call->variant == DOWN || call->variant == UP) {
        call->type.scale = 0;
    } else if (places < type.scale) {
        call->type.scale = (int)MAX(places, 0);
        call->type.precision = MIN(DECIMAL_MAX_PRECISION, 1 + type.precision - type.scale + call->type.scale);
    }
    return call;
}

static bool sign(const Call *call, const Cell *args, Cell *result)
{
    Type type = call->expr->type;
    int order = iso_cell_compare(type, args[0], NULL_VALUE.cell);
    if (type.kind == TYPE_DECIMAL)
        return iso_decimal_rescale((Scaled){order, 0}, type, &result->decimal);
    if (iso_type_is_real(type))
        result->real = order == 0 || isnan(args[0].real) ? args[0].real : order;
    else
        result->integer = order;
    return true;
}

static Expr *bind_same_type(Expr *call)
{
    call->type = call->args[0]->type;
    return call;
}

static double degrees(double angle)
{
    return angle * (180 / M_PI);
}

static double radians(double angle)
{
    return angle * (M_PI / 180);
}

/* Flink raises to the power of 0.5, which differs at these two. */
static double root(double x)
{
    return x == 0 || x == -INFINITY ? fabs(x) : sqrt(x);
}

static double binary_log(double x)
{
    return log(x) / M_LN2;
}

static double cot(double angle)
{
    return 1 / tan(angle);
}

#define UNARY_FUNCTIONS(X)                                                                                   \
    X(SQRT, root)                                                                                            \
    X(EXP, exp)                                                                                              \
    X(LN, log)                                                                                               \
    X(LOG2, binary_log)                                                                                      \
    X(LOG10, log10)                                                                                          \
    X(SIN, sin)                                                                                              \
    X(COS, cos)                                                                                              \
    X(TAN, tan)                                                                                              \
    X(ASIN, asin)                                                                                            \
    X(ACOS, acos)                                                                                            \
    X(ATAN, atan)                                                                                            \
    X(COT, cot)                                                                                              \
    X(SINH, sinh)                                                                                            \
    X(COSH, cosh)                                                                                            \
    X(TANH, tanh)                                                                                            \
    X(DEGREES, degrees)                                                                                      \
    X(RADIANS, radians)

#define DEFINE_UNARY(NAME, function)                                                                         \
    static bool apply_##function(const Call *call, const Cell *args, Cell *result)                           \
    {                                                                                                        \
        (void)call;                                                                                          \
        result->real = function(args[0].real);                                                               \
        return true;                                                                                         \
    }
#define LIST_UNARY(NAME, function) {#NAME, "d", TYPE_DOUBLE, .scalar = apply_##function},

UNARY_FUNCTIONS(DEFINE_UNARY)

enum {
    POWER,
    ATAN2,
    LOG,
    PI,
    EULER
};

static bool apply_other(const Call *call, const Cell *args, Cell *result)
{
    switch (call->expr->variant) {
    case POWER:
        /* C takes 1 to any power for 1, and Java does not. */
        result->real =
            fabs(args[0].real) == 1 && !isfinite(args[1].real) ? NAN : pow(args[0].real, args[1].real);
        break;
    case ATAN2:
        result->real = atan2(args[0].real, args[1].real);
        break;
    case LOG:
        result->real = call->expr->arg_count == 1 ? log(args[0].real) : log(args[1].real) / log(args[0].real);
        break;
    default:
        result->real = call->expr->variant == PI ? M_PI : M_E;
    }
    return true;
}

const Function iso_math_functions[] = {
    {"ROUND", "n|i", .scalar = round_number, .variant = HALF_UP, .bind = bind_rounding},
    {"TRUNCATE", "n|i", .scalar = round_number, .variant = TOWARD_ZERO, .bind = bind_rounding},
    {"FLOOR", "n", .scalar = round_number, .variant = DOWN, .bind = bind_rounding},
    {"CEIL", "n", .scalar = round_number, .variant = UP, .bind = bind_rounding},
    {"CEILING", "n", .scalar = round_number, .variant = UP, .bind = bind_rounding},
    {"SIGN", "n", .scalar = sign, .bind = bind_same_type},
    {"POWER", "dd", TYPE_DOUBLE, .scalar = apply_other, .variant = POWER},
    {"ATAN2", "dd", TYPE_DOUBLE, .scalar = apply_other, .variant = ATAN2},
    {"LOG", "d|d", TYPE_DOUBLE, .scalar = apply_other, .variant = LOG},
    {"PI", "", TYPE_DOUBLE, .scalar = apply_other, .variant = PI},
    {"E", "", TYPE_DOUBLE, .scalar = apply_other, .variant = EULER},
    UNARY_FUNCTIONS(LIST_UNARY){0},
};
