/* Adds intervals to times, and measures between them. As in Flink, a TIMESTAMP_LTZ counts its days in UTC. */
#include "expr/session.h"
#include "expr/time_unit.h"
#include "value/decimal.h"

#define DATE_WITH_TIME ((Type){TYPE_TIMESTAMP, .precision = 6})

/* A DATE takes only whole days, and a TIME goes round the clock. */
bool iso_add_interval(const Call *call, const Cell *args, Cell *result)
{
    Type type = call->expr->type;
    int at = iso_type_is_interval(iso_call_type(call, 1));
    Moment moment = iso_cell_moment(type, args[!at]);
    int64_t amount = call->expr->variant ? (int64_t)(0 - (uint64_t)args[at].integer) : args[at].integer;

    if (iso_call_type(call, at).kind == TYPE_MONTHS)
        moment.millis = iso_add_months(moment.millis, (int32_t)amount);
    else
        moment.millis = (int64_t)((uint64_t)moment.millis + amount -
                                  (type.kind == TYPE_DATE ? amount % MILLIS_PER_DAY : 0));
    *result = iso_moment_cell(type, moment);
    return true;
}

/* It is a sum, so a watermark or a join sees through it. A pipeline's plans never have. */
static Expr *bind_add(Expr *call)
{
    Unit unit = iso_take_unit(call, 0, UNIT_YEAR, UNIT_MILLISECOND);
    UnitLength length = iso_units[unit];
    Expr *time = call->args[1];
    Type type = time->type;

    if (type.kind == TYPE_DATE && unit > UNIT_DAY)
        type = DATE_WITH_TIME;

    Expr *one = length.months ? iso_expr_integer(TYPE_OF(MONTHS), length.months)
                              : iso_expr_integer(TYPE_OF(INTERVAL), length.millis);
    Expr *sum =
        iso_expr_binary("+", iso_expr_cast(time, type, false), iso_expr_binary("*", call->args[0], one));
    return iso_session()->sql ? sum : iso_expr_untimed(sum);
}

static int64_t whole_months(int64_t from, int64_t to)
{
    if (to < from)
        return -whole_months(to, from);

    CivilTime a = iso_timestamp_split(from), b = iso_timestamp_split(to);
    int64_t months = (b.year - a.year) * 12 + b.month - a.month;
    return months - (iso_add_months(from, months) > to);
}

/* Flink counts between the dates, then takes one off for an earlier time of day, even going backwards. */
static int64_t months_as_in_flink(int64_t from, int64_t to)
{
    int64_t from_time = iso_floor_modulo(from, MILLIS_PER_DAY),
            to_time = iso_floor_modulo(to, MILLIS_PER_DAY);
    int64_t months = whole_months(from - from_time, to - to_time);

    return months - (iso_add_months(from - from_time, months) == to - to_time && to_time < from_time);
}

static int64_t millis_of(const Call *call, const Cell *args, int argument)
{
    return iso_cell_moment(iso_call_type(call, argument), args[argument]).millis;
}

static bool count_units(const Call *call, const Cell *args, Cell *result)
{
    UnitLength length = iso_units[call->expr->variant];
    int64_t from = millis_of(call, args, 0), to = millis_of(call, args, 1);

    result->integer = iso_integer_wrap(call->expr->type.kind,
                                       length.months ? whole_months(from, to) / length.months
                                                     : (int64_t)((uint64_t)to - from) / length.millis);
    return true;
}

/* A unit below a second is counted in whole seconds. */
static bool count_as_in_flink(const Call *call, const Cell *args, Cell *result)
{
    Unit unit = call->expr->variant;
    int64_t from = millis_of(call, args, 0), to = millis_of(call, args, 1);

    if (iso_units[unit].months) {
        result->integer = months_as_in_flink(from, to) / iso_units[unit].months;
    } else if (unit > UNIT_SECOND) {
        int32_t seconds = (int32_t)((int64_t)((uint64_t)to - from) / MILLIS_PER_SECOND);

        result->integer = iso_integer_wrap(
            call->expr->type.kind, seconds * (int64_t)iso_powers_of_ten[3 * (size_t)(unit - UNIT_SECOND)]);
    } else {
        count_units(call, args, result);
    }
    return true;
}

static Expr *bind_span(Expr *call)
{
    TypeKind from = call->args[0]->type.kind, to = call->args[1]->type.kind;

    if (from != to && (from != TYPE_TIMESTAMP || to != TYPE_DATE) &&
        (from != TYPE_DATE || to != TYPE_TIMESTAMP))
        iso_unify_arguments(call);
    return call;
}

static Expr *bind_difference(Expr *call)
{
    bool sql = iso_session()->sql;

    if (iso_take_unit(call, 0, UNIT_YEAR, sql ? UNIT_NANOSECOND : UNIT_MILLISECOND) == UNIT_NANOSECOND)
        call->type = TYPE_OF(BIGINT);
    call->scalar = sql ? count_as_in_flink : count_units;
    return bind_span(call);
}

/* The ends of a period may stand in either order, and both belong to it. */
static Expr *bind_overlaps(Expr *call)
{
    Expr *starts[2], *ends[2];

    for (size_t p = 0; p < 2; p++) {
        Expr *first = call->args[2 * p], *second = call->args[2 * p + 1];

        second = iso_type_is_interval(second->type) ? iso_expr_binary("+", first, second) : second;

        Expr *in_order = iso_expr_binary("<=", first, second);
        starts[p] = iso_expr_call("CASE", (Expr *[]){in_order, first, second}, 3);
        ends[p] = iso_expr_call("CASE", (Expr *[]){in_order, second, first}, 3);
    }
    return iso_expr_and(iso_expr_binary(">=", ends[0], starts[1]), iso_expr_binary(">=", ends[1], starts[0]));
}

const Function iso_time_arithmetic_functions[] = {
    {"TIMESTAMPADD", "sit", .bind = bind_add},
    {"TIMESTAMPDIFF", "stt", TYPE_INT, .bind = bind_difference},
    {"MONTHS FROM", "tt", TYPE_MONTHS, count_as_in_flink, UNIT_MONTH, bind_span},
    {"MILLIS FROM", "tt", TYPE_INTERVAL, count_units, UNIT_MILLISECOND, bind_span},
    {"OVERLAPS", "t?t?", .bind = bind_overlaps},
    {0},
};
