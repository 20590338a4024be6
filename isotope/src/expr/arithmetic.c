/* + - * / % with Flink's result types: integers wrap, and a decimal that overflows is null. */
#include <math.h>
#include <sys/param.h>

#include "expr/session.h"
#include "expr/time_unit.h"
#include "value/decimal.h"

enum {
    ADD, /* iso_add_interval relies on its being 0 */
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    REMAINDER
};

#define MIN_QUOTIENT_SCALE 6

#define EACH_ROW(result)                                                                                     \
    for (int i = 0; i < count; i++)                                                                          \
    out[i] = (result)

static void divide_integers(const Call *call)
{
    const int64_t *a = call->args[0]->integers, *b = call->args[1]->integers;
    int64_t *out = call->out.integers;
    bool remainder = call->expr->variant == REMAINDER;
    for (int i = 0, count = call->count; i < count; i++) {
        if (__builtin_expect(b[i] != 0 && b[i] != -1, 1))
            out[i] = remainder ? a[i] % b[i] : a[i] / b[i];
        else if (b[i] == -1)
            out[i] = remainder ? 0 : (int64_t) - (uint64_t)a[i];
        else if (!call->out.nulls[i])
            call->out.nulls[i] =
                !iso_call_fail(call, i, "division by zero; NULLIF(divisor, 0) makes it null");
    }
}

static void compute_integers(const Call *call)
{
    const uint64_t *a = call->args[0]->cells, *b = call->args[1]->cells;
    uint64_t *out = call->out.cells;
    int count = call->count;
    switch (call->expr->variant) {
    case ADD:
        EACH_ROW(a[i] + b[i]);
        break;
    case SUBTRACT:
        EACH_ROW(a[i] - b[i]);
        break;
    case MULTIPLY:
        EACH_ROW(a[i] * b[i]);
        break;
    default:
        divide_integers(call);
    }
    TypeKind kind = call->expr->type.kind;
    if (kind == TYPE_INT || kind == TYPE_MONTHS)
        EACH_ROW((int32_t)out[i]);
    else if (kind < TYPE_INT)
        EACH_ROW(iso_integer_wrap(kind, (int64_t)out[i]));
}

static void compute_doubles(const Call *call)
{
    const double *a = call->args[0]->reals, *b = call->args[1]->reals;
    double *out = call->out.reals;
    int count = call->count;
    switch (call->expr->variant) {
    case ADD:
        EACH_ROW(a[i] + b[i]);
        break;
    case SUBTRACT:
        EACH_ROW(a[i] - b[i]);
        break;
    case MULTIPLY:
        EACH_ROW(a[i] * b[i]);
        break;
    case DIVIDE:
        EACH_ROW(a[i] / b[i]);
        break;
    default:
        EACH_ROW(fmod(a[i], b[i]));
    }
    /* A double has digits enough that rounding twice gives what arithmetic in floats would. */
    if (call->expr->type.kind == TYPE_FLOAT)
        EACH_ROW((float)out[i]);
}

/* For a product whose type has room for every digit. */
static void multiply_decimals_exactly(const Call *call)
{
    const Decimal *a = call->args[0]->decimals, *b = call->args[1]->decimals;
    Decimal *out = call->out.decimals;
    int count = call->count;
    EACH_ROW(a[i] * b[i]);
}

static bool compute_decimal(const Call *call, const Cell *args, Cell *result)
{
    Scaled a = {args[0].decimal, iso_call_type(call, 0).scale},
           b = {args[1].decimal, iso_call_type(call, 1).scale};
    int operation = call->expr->variant;
    Type type = call->expr->type;
    if (operation == SUBTRACT)
        b.digits = -b.digits;
    if (operation == ADD || operation == SUBTRACT)
        return iso_decimal_add(a, b, type, &result->decimal);
    if (operation == MULTIPLY)
        return iso_decimal_multiply(a, b, type, &result->decimal);
    if (b.digits == 0)
        return iso_call_fail(call, call->row, "division by zero; NULLIF(divisor, 0) makes it null");
    return (operation == DIVIDE ? iso_decimal_divide : iso_decimal_remainder)(a, b, type, &result->decimal);
}

static Type decimal_result(int operation, Type a, Type b)
{
    int a_whole = a.precision - a.scale, b_whole = b.precision - b.scale, scale = MAX(a.scale, b.scale);
    switch (operation) {
    case MULTIPLY:
        return iso_type_fit_decimal(a.precision + b.precision + 1, a.scale + b.scale);
    case DIVIDE:
        scale = MAX(MIN_QUOTIENT_SCALE, a.scale + b.precision + 1);
        return iso_type_fit_decimal(a_whole + b.scale + scale, scale);
    case REMAINDER:
        return scale == 0 ? b : iso_type_fit_decimal(MIN(a_whole, b_whole) + scale, scale);
    default:
        return iso_type_fit_decimal(MAX(a_whole, b_whole) + scale + 1, scale);
    }
}

static Expr *bind_decimal(Expr *call)
{
    for (int i = 0; i < 2; i++)
        call->args[i] = iso_expr_cast(call->args[i], iso_type_as_decimal(call->args[i]->type), false);
    Type a = call->args[0]->type, b = call->args[1]->type;
    call->type = decimal_result(call->variant, a, b);
    call->scalar = compute_decimal;
    if (call->variant == MULTIPLY && a.precision + b.precision < DECIMAL_MAX_PRECISION)
        call->kernel = multiply_decimals_exactly;
    return call;
}

/* A time plus or minus an interval, a sum of intervals, or an interval times or over a whole number. */
static Expr *bind_interval(Expr *call)
{
    int at = iso_type_is_interval(call->args[1]->type);
    Type interval = call->args[at]->type, other = call->args[!at]->type;
    bool sum = call->variant == ADD || call->variant == SUBTRACT;
    bool in_order = call->variant == ADD || call->variant == MULTIPLY || at == (call->variant == SUBTRACT);
    bool in_millis = interval.kind == TYPE_INTERVAL && iso_type_is_instant(other);

    if (!in_order || call->variant == REMAINDER ||
        !(sum ? in_millis || iso_type_is_time(other) || other.kind == interval.kind
              : iso_type_is_integer(other)))
        iso_raise_argument_types(call);
    call->type = sum ? other : interval;
    if (iso_type_is_time(other) && !in_millis)
        call->scalar = iso_add_interval;
    else
        call->kernel = compute_integers;
    return call;
}

static Expr *bind_arithmetic(Expr *call)
{
    Type a = call->args[0]->type, b = call->args[1]->type;
    bool remainder = call->variant == REMAINDER && iso_type_is_integer(b);

    if (iso_type_is_interval(a) || iso_type_is_interval(b))
        return bind_interval(call);
    if (!iso_type_common(a, b, &call->type) || !iso_type_is_number(call->type))
        iso_raise_argument_types(call);
    if (call->type.kind == TYPE_DECIMAL)
        return remainder && a.scale == 0 && iso_session()->sql
                   ? iso_expr_cast(iso_expr_fold(bind_decimal(call)), b, false)
                   : bind_decimal(call);
    iso_unify_arguments(call);
    call->kernel = iso_type_is_real(call->type) ? compute_doubles : compute_integers;
    if (remainder && iso_type_is_integer(call->type))
        call->type = b;
    return call;
}

static bool negate(const Call *call, const Cell *args, Cell *result)
{
    TypeKind kind = call->expr->type.kind;
    if (kind == TYPE_DECIMAL)
        result->decimal = -args[0].decimal;
    else if (iso_type_is_real(call->expr->type))
        result->real = -args[0].real;
    else
        result->integer = iso_integer_wrap(kind, (int64_t)(0 - (uint64_t)args[0].integer));
    return true;
}

static bool absolute(const Call *call, const Cell *args, Cell *result)
{
    Type type = call->expr->type;
    *result = args[0];
    if (iso_type_is_real(type) ? signbit(args[0].real) : iso_cell_compare(type, args[0], NULL_VALUE.cell) < 0)
        negate(call, args, result);
    return true;
}

static Expr *bind_signed(Expr *call)
{
    call->type = call->args[0]->type;
    if (!iso_type_is_number(call->type) && !iso_type_is_interval(call->type) && call->type.kind != TYPE_NULL)
        iso_raise_argument_types(call);
    return call;
}

const Function iso_arithmetic_functions[] = {
    {"+", "??", .variant = ADD, .bind = bind_arithmetic},
    {"-", "??", .variant = SUBTRACT, .bind = bind_arithmetic},
    {"*", "??", .variant = MULTIPLY, .bind = bind_arithmetic},
    {"/", "??", .variant = DIVIDE, .bind = bind_arithmetic},
    {"%", "??", .variant = REMAINDER, .bind = bind_arithmetic},
    {"MOD", "??", .variant = REMAINDER, .bind = bind_arithmetic},
    {"NEGATE", "?", .scalar = negate, .bind = bind_signed},
    {"ABS", "?", .scalar = absolute, .bind = bind_signed},
    {0},
};
