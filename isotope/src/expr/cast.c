/* CAST and TRY_CAST as expressions. */
#include <stdio.h>

#include <string.h>

#include "expr/convert.h"
#include "expr/function.h"
#include "expr/session.h"
#include "value/decimal.h"
#include "value/spell.h"

static void copy_cells(const Call *call)
{
    memcpy(call->out.cells, call->args[0]->cells, call->count * iso_type_width(call->expr->type));
}

static void widen_integers(const Call *call)
{
    const int64_t *in = call->args[0]->integers;
    Vector out = call->out;
    Type type = call->expr->type;
    int count = call->count;

    if (type.kind == TYPE_DOUBLE) {
        for (int i = 0; i < count; i++)
            out.reals[i] = (double)in[i];
    } else {
        Decimal power = iso_powers_of_ten[type.scale];

        for (int i = 0; i < count; i++)
            out.decimals[i] = in[i] * power;
    }
}

static bool widens_integers(Type from, Type to)
{
    return iso_type_is_integer(from) &&
           (to.kind == TYPE_DOUBLE ||
            (to.kind == TYPE_DECIMAL && to.precision - to.scale >= iso_type_as_decimal(from).precision));
}

typedef struct {
    const Conversion *conversion;
    char text[512];
} Refusal;

static void word_refusal(void *context)
{
    Refusal *refusal = context;
    const Conversion *conversion = refusal->conversion;

    snprintf(refusal->text, sizeof refusal->text, "cannot cast %s to %s; TRY_CAST makes it null",
             iso_value_quote(conversion->from, (Value){.cell = conversion->refused}),
             iso_type_name(conversion->to));
}

/* With dead letters, a job outlives any number of these. */
static bool fail(const Call *call, const Conversion *conversion)
{
    if (conversion->from.kind != TYPE_STRING)
        return iso_call_fail(call, call->row, "cannot cast NaN or infinity to a DECIMAL");
    if (!iso_call_matters(call, call->row))
        return false;

    Refusal refusal = {.conversion = conversion};

    iso_heap_borrow(word_refusal, &refusal);
    return iso_call_fail(call, call->row, "%s", refusal.text);
}

/* The variant says whether it is lenient. */
static bool convert(const Call *call, const Cell *args, Cell *result)
{
    Conversion conversion = {.arena = call->arena, .zone = call->expr->zone};
    Value value;

    if (!iso_convert(&conversion, iso_call_type(call, 0), call->expr->type, args[0], &value))
        return !call->expr->variant && fail(call, &conversion);
    *result = value.cell;
    return !value.null;
}

static const char *advise(Type from, Type to)
{
    if (iso_type_is_number(from) && iso_type_is_timestamp(to))
        return "; TO_TIMESTAMP_LTZ(x, 3) reads epoch milliseconds";
    if (iso_type_is_timestamp(from) && iso_type_is_number(to))
        return "; UNIX_TIMESTAMP(CAST(x AS STRING)) gives epoch seconds";
    return iso_type_is_interval(to) ? "; write x * INTERVAL '1' SECOND" : "";
}

Expr *iso_expr_cast(Expr *expr, Type type, bool lenient)
{
    const Session *session = iso_session();
    Type from = expr->type;

    if (iso_type_equal(from, type))
        return expr;
    type.not_null = false;
    if (from.kind == TYPE_NULL)
        return iso_expr_constant(type, NULL_VALUE);
    if (!iso_can_convert(from, type))
        iso_raise(ISO_ERROR_PLAN, "cannot cast %s to %s%s", iso_type_name(from), iso_type_name(type),
                  advise(from, type));

    Expr *cast = ISO_NEW(Expr);
    *cast = (Expr){.kind = EXPR_CALL,
                   .type = type,
                   .name = "CAST",
                   .args = ISO_NEW(Expr *),
                   .arg_count = 1,
                   .kernel = iso_conversion_is_free(from, type) ? copy_cells
                             : widens_integers(from, type)      ? widen_integers
                                                                : NULL,
                   .scalar = convert,
                   .variant = lenient,
                   .zone = session->zone,
                   .detail = session->zone ? iso_digest_text(0, session->zone_name) : 0};
    cast->args[0] = expr;
    return iso_expr_fold(cast);
}

const Expr *iso_expr_uncast(const Expr *expr)
{
    while (expr->kind == EXPR_CALL && expr->kernel == copy_cells)
        expr = expr->args[0];
    return expr;
}

Expr *iso_expr_assign(Expr *value, Type target)
{
    return iso_type_assignable(value->type, target) ? iso_expr_cast(value, target, false) : NULL;
}
