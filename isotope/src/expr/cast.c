/* CAST, by Flink's rules. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "expr/characters.h"
#include "expr/function.h"
#include "value/escape.h"
#include "value/spell.h"

#define COMPACT_PRECISION 18

static void widen_integers(const Call *call)
{
    const int64_t *in = call->args[0]->integers;
    Vector out = call->out;
    Type type = call->expr->type;
    int count = call->count;
    if (type.kind == TYPE_DOUBLE) {
        for (int i = 0; i < count; i++)
            out.reals[i] = (double)in[i];
    } else if (type.kind == TYPE_DECIMAL) {
        Decimal power = iso_powers_of_ten[type.scale];
        for (int i = 0; i < count; i++)
            out.decimals[i] = in[i] * power;
    } else {
        memcpy(out.integers, in, count * sizeof *in);
    }
}

/* Java's conversion: NaN is 0, and what is out of range sticks to the nearer end. */
static int64_t saturate(double value, int64_t most)
{
    return isnan(value)                   ? 0
           : value >= (double)most        ? most
           : value <= (double)(-most - 1) ? -most - 1
                                          : (int64_t)value;
}

static bool cast_number(const Call *call, const Cell *args, Cell *result)
{
    Type from = iso_call_type(call, 0), to = call->expr->type;
    bool real = from.kind == TYPE_DOUBLE;
    Scaled exact = {from.kind == TYPE_DECIMAL ? args[0].decimal : args[0].integer, from.scale};
    switch (to.kind) {
    case TYPE_BOOLEAN:
        result->integer = real ? args[0].real != 0 : exact.digits != 0;
        return true;
    case TYPE_DOUBLE:
        /* Flink divides two doubles where the digits fit a BIGINT, which may round twice. */
        result->real = from.precision <= COMPACT_PRECISION
                           ? (double)exact.digits / (double)iso_powers_of_ten[exact.scale]
                           : iso_decimal_to_double(exact);
        return true;
    case TYPE_DECIMAL:
        if (real && !isfinite(args[0].real))
            return !call->expr->variant &&
                   iso_call_fail(call, call->row, "cannot cast NaN or infinity to a DECIMAL");
        return iso_decimal_rescale(real ? iso_double_to_decimal(args[0].real) : exact, to, &result->decimal);
    default:
        result->integer = real ? saturate(args[0].real, to.kind == TYPE_INT ? INT32_MAX : INT64_MAX)
                               : (int64_t)(exact.digits / iso_powers_of_ten[exact.scale]);
        if (to.kind == TYPE_INT)
            result->integer = (int32_t)result->integer;
        return true;
    }
}

static bool cast_to_text(const Call *call, const Cell *args, Cell *result)
{
    char text[NUMBER_TEXT_MAX], *end = iso_cell_write(text, iso_call_type(call, 0), args[0]);
    result->text = iso_text_copy(call->arena, (Text){text, end - text});
    return true;
}

static bool cut_text(const Call *call, const Cell *args, Cell *result)
{
    result->text =
        call->expr->type.precision ? text_take(args[0].text, call->expr->type.precision) : args[0].text;
    return true;
}

static bool parse_boolean(Text text, int64_t *result)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    for (size_t i = 0; i < ISO_LENGTH(words); i++) {
        *result = (int64_t)(i % 2);
        if (text.length == strlen(words[i]) && strncasecmp(text.bytes, words[i], text.length) == 0)
            return true;
    }
    return false;
}

/* A fraction is cut off; an exponent is refused. */
static bool parse_integer(Text text, Type type, int64_t *result)
{
    Scaled number;
    bool exact;
    if (!text.length || !iso_number_parse(text, &number, &exact) || memchr(text.bytes, 'e', text.length) ||
        memchr(text.bytes, 'E', text.length) || number.scale < 0)
        return false;
    Decimal whole =
        number.scale > DECIMAL_MAX_PRECISION ? 0 : number.digits / iso_powers_of_ten[number.scale];
    *result = type.kind == TYPE_INT ? (int32_t)whole : (int64_t)whole;
    return *result == whole;
}

/* Java's literals may end in a letter for their type, and be hexadecimal. */
static bool parse_double(Text text, double *result)
{
    if (text.length > 1 && text.bytes[text.length - 1] && strchr("dDfF", text.bytes[text.length - 1]) &&
        (text.bytes[text.length - 2] == '.' || (unsigned)(text.bytes[text.length - 2] - '0') < 10))
        text.length--;
    return iso_double_parse(text, result) || iso_double_parse_hex(text, result);
}

/* Spaces may surround a whole number, and control characters too any other number. */
static bool cast_from_text(const Call *call, const Cell *args, Cell *result)
{
    Type to = call->expr->type;
    Text text =
        iso_type_is_number(to) ? text_strip(args[0].text, iso_type_is_integer(to) ? ' ' : 0) : args[0].text;
    if ((to.kind == TYPE_BOOLEAN && parse_boolean(text, &result->integer)) ||
        (to.kind == TYPE_DECIMAL && iso_decimal_parse(text, to, &result->decimal)) ||
        (to.kind == TYPE_DOUBLE && parse_double(text, &result->real)) ||
        (to.kind == TYPE_TIMESTAMP && iso_text_to_timestamp(text, &result->integer)) ||
        (iso_type_is_integer(to) && parse_integer(text, to, &result->integer)))
        return true;
    int shown = (int)iso_utf8_valid_prefix((Text){text.bytes, text.length < 60 ? text.length : 60});
    return !call->expr->variant &&
           iso_call_fail(call, call->row, "cannot cast '%.*s' to %s; TRY_CAST makes it null", shown,
                         shown ? text.bytes : "", (const char *)call->expr->data);
}

static bool is_countable(Type type)
{
    return iso_type_is_number(type) || type.kind == TYPE_BOOLEAN;
}

Expr *iso_expr_cast(Expr *expr, Type type, bool lenient)
{
    Type from = expr->type;
    if (iso_type_equal(from, type))
        return expr;
    if (from.kind == TYPE_NULL)
        return iso_expr_constant(type, NULL_VALUE);
    if (type.kind == TYPE_STRING && type.precision && from.kind != TYPE_STRING)
        expr = iso_expr_cast(expr, from = TYPE_OF(STRING), lenient);
    Expr *cast = ISO_NEW(Expr);
    *cast = (Expr){.kind = EXPR_CALL,
                   .type = type,
                   .name = "CAST",
                   .args = ISO_NEW(Expr *),
                   .arg_count = 1,
                   .variant = lenient,
                   .data = iso_type_name(type)};
    cast->args[0] = expr;
    bool has_room =
        type.kind != TYPE_DECIMAL || type.precision - type.scale >= iso_type_as_decimal(from).precision;
    if (iso_type_is_integer(from) && iso_type_is_number(type) && type.kind > from.kind && has_room)
        cast->kernel = widen_integers;
    else if (is_countable(from) && is_countable(type))
        cast->scalar = cast_number;
    else if (from.kind == TYPE_STRING && type.kind == TYPE_STRING)
        cast->scalar = cut_text;
    else if (from.kind == TYPE_STRING)
        cast->scalar = cast_from_text;
    else if (type.kind == TYPE_STRING && from.kind != TYPE_INTERVAL)
        cast->scalar = cast_to_text;
    else
        iso_raise(ISO_ERROR_PLAN, "cannot cast %s to %s%s", iso_type_name(from), iso_type_name(type),
                  type.kind == TYPE_TIMESTAMP ? "; TO_TIMESTAMP_LTZ(x, 3) reads epoch milliseconds" : "");
    return iso_expr_fold(cast);
}

Expr *iso_expr_assign(Expr *value, Type target)
{
    return iso_type_assignable(value->type, target) ? iso_expr_cast(value, target, false) : NULL;
}
