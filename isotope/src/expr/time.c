/* Takes times apart and rounds them. A TIMESTAMP_LTZ is first put on the session's clock. */
#include "expr/session.h"
#include "expr/time_unit.h"

static int64_t day_of_year(int64_t millis)
{
    CivilTime first = {.year = iso_timestamp_split(millis).year, .month = 1, .day = 1};

    return (int64_t)(((uint64_t)millis - iso_timestamp_join(first)) / MILLIS_PER_DAY) + 1;
}

static int64_t days_since_sunday(int64_t millis)
{
    return iso_days_since_sunday(iso_floor_divide(millis, MILLIS_PER_DAY));
}

/* An ISO week belongs to the year of its Thursday. */
static int64_t thursday_of(int64_t millis)
{
    return iso_saturating_add(millis, (3 - (days_since_sunday(millis) + 6) % 7) * MILLIS_PER_DAY);
}

/* Centuries and millennia count from the year 1. */
static int64_t date_field(Unit unit, CivilTime time)
{
    switch (unit) {
    case UNIT_MILLENNIUM:
        return (time.year + 999) / 1000;
    case UNIT_CENTURY:
        return (time.year + 99) / 100;
    case UNIT_DECADE:
        return time.year / 10;
    case UNIT_QUARTER:
        return (time.month + 2) / 3;
    case UNIT_MONTH:
        return time.month;
    case UNIT_DAY:
        return time.day;
    default:
        return time.year;
    }
}

static int64_t field_of(Unit unit, Moment moment)
{
    int64_t millis = moment.millis, in_day = iso_floor_modulo(millis, MILLIS_PER_DAY);

    switch (unit) {
    case UNIT_HOUR:
        return in_day / MILLIS_PER_HOUR;
    case UNIT_MINUTE:
        return in_day / MILLIS_PER_MINUTE % 60;
    case UNIT_SECOND:
        return in_day / MILLIS_PER_SECOND % 60;
    case UNIT_MILLISECOND:
        return in_day % MILLIS_PER_SECOND;
    case UNIT_MICROSECOND:
        return in_day % MILLIS_PER_SECOND * 1000 + moment.nanos / 1000;
    case UNIT_NANOSECOND:
        return in_day % MILLIS_PER_SECOND * NANOS_PER_MILLI + moment.nanos;
    case UNIT_WEEK:
        return (day_of_year(thursday_of(millis)) + 6) / 7;
    case UNIT_DOW:
        return days_since_sunday(millis) + 1;
    case UNIT_ISODOW:
        return (days_since_sunday(millis) + 6) % 7 + 1;
    case UNIT_DOY:
        return day_of_year(millis);
    case UNIT_EPOCH:
        return millis / MILLIS_PER_SECOND;
    default:
        return date_field(unit, iso_timestamp_split(unit == UNIT_ISOYEAR ? thursday_of(millis) : millis));
    }
}

/* Returns the offset that it added. */
static int64_t read_local(const Call *call, Cell cell, Moment *moment)
{
    Type type = iso_call_type(call, 0);

    *moment = iso_cell_moment(type, cell);

    int64_t offset = type.kind == TYPE_TIMESTAMP_LTZ ? iso_zone_offset(call->expr->zone, moment->millis) : 0;
    moment->millis = iso_saturating_add(moment->millis, offset);
    return offset;
}

static bool extract(const Call *call, const Cell *args, Cell *result)
{
    Moment moment;

    read_local(call, args[0], &moment);
    result->integer = field_of(call->expr->variant, moment);
    return true;
}

/* Each field has the sign of the whole. */
static bool extract_from_interval(const Call *call, const Cell *args, Cell *result)
{
    Unit unit = call->expr->variant;
    int64_t amount = args[0].integer;

    if (iso_units[unit].months)
        result->integer = unit == UNIT_YEAR    ? amount / 12
                          : unit == UNIT_MONTH ? amount % 12
                                               : (amount % 12 - 1) / 3 + 1;
    else
        result->integer =
            (unit == UNIT_DAY ? amount : amount % iso_units[unit - 1].millis) / iso_units[unit].millis;
    return true;
}

static Expr *check_unit(Expr *call)
{
    Type type = call->args[0]->type;
    Unit unit = call->variant;
    bool has_unit = type.kind == TYPE_TIME       ? unit >= UNIT_HOUR && unit <= UNIT_NANOSECOND
                    : type.kind == TYPE_MONTHS   ? unit >= UNIT_YEAR && unit <= UNIT_MONTH
                    : type.kind == TYPE_INTERVAL ? unit >= UNIT_DAY && unit <= UNIT_MILLISECOND
                                                 : true;

    if (!has_unit)
        iso_raise(ISO_ERROR_PLAN, "%s has no %s", iso_type_name(type), iso_units[unit].name);
    return call;
}

static Expr *bind_field(Expr *call)
{
    Type type = call->args[0]->type;

    if (type.kind == TYPE_STRING || type.kind == TYPE_NULL)
        call->args[0] = iso_expr_cast(call->args[0], TYPE_OF(TIMESTAMP), false);
    else if (!iso_type_is_time(type) && !iso_type_is_interval(type))
        iso_raise_argument_types(call);
    call->scalar = iso_type_is_interval(type) ? extract_from_interval : extract;
    return check_unit(call);
}

static Expr *bind_extract(Expr *call)
{
    iso_take_unit(call, 0, UNIT_MILLENNIUM, UNIT_EPOCH);
    return bind_field(call);
}

static int64_t round_down(Unit unit, int64_t millis)
{
    int months = iso_units[unit].months;

    if (!months)
        return iso_saturating_add(millis, unit == UNIT_WEEK
                                              ? -days_since_sunday(millis) * MILLIS_PER_DAY -
                                                    iso_floor_modulo(millis, MILLIS_PER_DAY)
                                              : -iso_floor_modulo(millis, iso_units[unit].millis));

    CivilTime time = iso_timestamp_split(millis);
    int64_t passed = iso_floor_modulo((time.year - (unit < UNIT_DECADE)) * 12 + time.month - 1, months);
    return iso_add_months(iso_timestamp_join((CivilTime){.year = time.year, .month = time.month, .day = 1}),
                          -passed);
}

/* The start of the next unit, or with `stays` of this one. As in Flink, the result keeps the offset of the
 * argument, even across a change of the clocks. */
static bool round_time(const Call *call, Cell cell, bool (*stays)(const Call *, Moment, int64_t start),
                       Cell *result)
{
    UnitLength length = iso_units[call->expr->variant];
    Moment moment;
    int64_t offset = read_local(call, cell, &moment), start = round_down(call->expr->variant, moment.millis);

    if (stays && !stays(call, moment, start))
        start =
            length.months ? iso_add_months(start, length.months) : iso_saturating_add(start, length.millis);
    *result = iso_moment_cell(call->expr->type, (Moment){iso_saturating_add(start, -offset), 0});
    return true;
}

static bool is_start(const Call *call, Moment moment, int64_t start)
{
    (void)call;
    return moment.millis == start && moment.nanos == 0;
}

/* From a week up, Flink looks only at the date. Some starts it does not know for such. */
static bool is_start_in_flink(const Call *call, Moment moment, int64_t start)
{
    Unit unit = call->expr->variant;
    TypeKind kind = call->expr->type.kind;

    if (unit < UNIT_YEAR || (unit == UNIT_QUARTER && iso_timestamp_split(start).month > 1))
        return false;
    if (unit <= UNIT_WEEK)
        return moment.millis - start < MILLIS_PER_DAY;
    if (kind == TYPE_DATE)
        return unit != UNIT_DAY;
    return unit == UNIT_MILLISECOND && kind == TYPE_TIMESTAMP ? moment.nanos == 0 : moment.millis == start;
}

static bool floor_to(const Call *call, const Cell *args, Cell *result)
{
    return round_time(call, args[0], NULL, result);
}

static bool ceil_to(const Call *call, const Cell *args, Cell *result)
{
    return round_time(call, args[0], is_start, result);
}

static bool ceil_as_in_flink(const Call *call, const Cell *args, Cell *result)
{
    return round_time(call, args[0], is_start_in_flink, result);
}

static Expr *bind_rounding(Expr *call)
{
    iso_take_unit(call, 1, UNIT_MILLENNIUM, UNIT_MILLISECOND);
    call->type = call->args[0]->type;
    if (call->scalar == ceil_to && iso_session()->sql)
        call->scalar = ceil_as_in_flink;
    return check_unit(call);
}

const Function iso_time_functions[] = {
    {"EXTRACT", "s?", TYPE_BIGINT, .bind = bind_extract},
    {"YEAR", "?", TYPE_BIGINT, .variant = UNIT_YEAR, .bind = bind_field},
    {"QUARTER", "?", TYPE_BIGINT, .variant = UNIT_QUARTER, .bind = bind_field},
    {"MONTH", "?", TYPE_BIGINT, .variant = UNIT_MONTH, .bind = bind_field},
    {"WEEK", "?", TYPE_BIGINT, .variant = UNIT_WEEK, .bind = bind_field},
    {"DAYOFYEAR", "?", TYPE_BIGINT, .variant = UNIT_DOY, .bind = bind_field},
    {"DAYOFMONTH", "?", TYPE_BIGINT, .variant = UNIT_DAY, .bind = bind_field},
    {"DAYOFWEEK", "?", TYPE_BIGINT, .variant = UNIT_DOW, .bind = bind_field},
    {"HOUR", "?", TYPE_BIGINT, .variant = UNIT_HOUR, .bind = bind_field},
    {"MINUTE", "?", TYPE_BIGINT, .variant = UNIT_MINUTE, .bind = bind_field},
    {"SECOND", "?", TYPE_BIGINT, .variant = UNIT_SECOND, .bind = bind_field},
    {"FLOOR TO", "ts", .scalar = floor_to, .bind = bind_rounding},
    {"CEIL TO", "ts", .scalar = ceil_to, .bind = bind_rounding},
    {0},
};
