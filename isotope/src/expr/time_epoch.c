/* TO_TIMESTAMP_LTZ: instants from numbers and from text. */
#include "expr/function.h"
#include "expr/session.h"
#include "expr/time_pattern.h"
#include "value/decimal.h"

/* The variant is the number's unit in milliseconds, or one of these. */
enum {
    FROM_TEXT = -1,
    WHOLE_MILLIS = 0 /* they stay as they are, which lets the planner see event time through the call */
};

static bool same_millis(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    result->integer = args[0].integer;
    return result->integer >= TIMESTAMP_MIN && result->integer <= TIMESTAMP_MAX;
}

/* A DOUBLE keeps a fraction of a second and a DECIMAL drops it, as in Flink.  */
static bool from_epoch(const Call *call, const Cell *args, Cell *result)
{
    Type type = iso_call_type(call, 0);
    int unit = call->expr->variant;
    double number = iso_type_is_real(type) ? args[0].real
                    : type.kind == TYPE_DECIMAL
                        ? (double)(Decimal)(args[0].decimal / iso_powers_of_ten[type.scale])
                        : (double)args[0].integer;
    double millis = number * unit;
    if (!(millis >= (double)TIMESTAMP_MIN && millis <= (double)TIMESTAMP_MAX))
        return false;
    result->integer = (int64_t)millis;
    return true;
}

static Expr *bind_number(Expr *call)
{
    if (call->arg_count > 2 || (call->arg_count == 2 && !iso_type_is_integer(call->args[1]->type)))
        iso_raise_argument_types(call);

    int64_t digits = call->arg_count > 1 ? iso_constant_argument(call, 1).integer : MILLIS_PRECISION;
    if (digits != 0 && digits != MILLIS_PRECISION)
        iso_raise(ISO_ERROR_PLAN, "the precision of TO_TIMESTAMP_LTZ is 0 for seconds or 3 for milliseconds");
    if (digits == 0 || !iso_type_is_integer(call->args[0]->type)) {
        call->scalar = from_epoch;
        call->variant = digits == 0 ? (int)MILLIS_PER_SECOND : 1;
    }
    call->arg_count = 1;
    return call;
}

/* Without a zone, Flink reads the time in UTC and not in the session's. */
static bool from_local(const Call *call, const Cell *args, Cell *result)
{
    Place place = {0};

    if (call->expr->arg_count > 1 && !iso_place_of_id(args[1].text, &place))
        return false;
    result->integer = iso_saturating_add(iso_zone_to_instant(place.zone, args[0].integer), -place.offset);
    return true;
}

/* The text and its pattern give way to the time that they spell. */
static Expr *bind_text(Expr *call)
{
    Expr **args = call->args;

    if (call->arg_count > 1 && args[1]->type.kind != TYPE_STRING)
        iso_raise_argument_types(call);
    args[0] = call->arg_count == 1 ? iso_expr_cast(args[0], TYPE_OF(TIMESTAMP), false)
                                   : iso_expr_call("TO_TIMESTAMP", args, 2);
    if (call->arg_count == 3)
        args[1] = args[2];
    call->arg_count = call->arg_count == 3 ? 2 : 1;
    call->scalar = from_local;
    call->variant = FROM_TEXT;
    return call;
}

static Expr *bind_instant(Expr *call)
{
    Type type = call->args[0]->type;

    call->type = iso_session_instant_type();
    if (type.kind == TYPE_STRING)
        return bind_text(call);
    if (type.kind == TYPE_NULL)
        return iso_expr_constant(call->type, NULL_VALUE);
    if (!iso_type_is_number(type))
        iso_raise_argument_types(call);
    return bind_number(call);
}

const Function iso_epoch_functions[] = {
    {"TO_TIMESTAMP_LTZ", "?|?s", .scalar = same_millis, .variant = WHOLE_MILLIS, .bind = bind_instant},
    {"MILLIS AS TIMESTAMP", "i", TYPE_TIMESTAMP, .scalar = same_millis},
    {0},
};
