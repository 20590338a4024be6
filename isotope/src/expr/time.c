/* Functions of timestamps, all in UTC. */
#include <strings.h>
#include <sys/param.h>

#include "expr/function.h"
#include "value/decimal.h"
#include "value/timestamp.h"

typedef enum {
    YEAR,
    QUARTER,
    MONTH,
    WEEK,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    MILLISECOND,
    DOW, /* these can only be extracted */
    DOY,
    ISODOW,
    ISOYEAR,
    EPOCH,
} Unit;

/* A unit is some months or some milliseconds long. */
static const struct {
    const char *name;
    int months;
    int64_t millis;
} units[] = {
    {"YEAR", 12, 0},
    {"QUARTER", 3, 0},
    {"MONTH", 1, 0},
    {"WEEK", 0, 7 * MILLIS_PER_DAY},
    {"DAY", 0, MILLIS_PER_DAY},
    {"HOUR", 0, MILLIS_PER_HOUR},
    {"MINUTE", 0, MILLIS_PER_MINUTE},
    {"SECOND", 0, MILLIS_PER_SECOND},
    {"MILLISECOND", 0, 1},
    {"DOW", 0, 0},
    {"DOY", 0, 0},
    {"ISODOW", 0, 0},
    {"ISOYEAR", 0, 0},
    {"EPOCH", 0, 0},
};

/* Moves the unit from among the arguments to the variant. */
static Expr *take_unit(Expr *call, int argument, Unit last)
{
    Text name = iso_constant_argument(call, argument).text;
    for (call->variant = 0; call->variant <= (int)last; call->variant++) {
        if (strcasecmp(name.bytes, units[call->variant].name) != 0)
            continue;
        call->args += argument == 0;
        call->arg_count--;
        return call;
    }
    iso_raise(ISO_ERROR_PLAN, "%s does not know the unit %s", call->name, name.bytes);
}

static Expr *bind_extract(Expr *call)
{
    return take_unit(call, 0, EPOCH);
}

static Expr *bind_unit_first(Expr *call)
{
    return take_unit(call, 0, MILLISECOND);
}

static Expr *bind_unit_last(Expr *call)
{
    return take_unit(call, 1, MILLISECOND);
}

static int64_t day_of_year(int64_t millis)
{
    CivilTime first = {.year = iso_timestamp_split(millis).year, .month = 1, .day = 1};
    return (int64_t)(((uint64_t)millis - iso_timestamp_join(first)) / MILLIS_PER_DAY) + 1;
}

static int64_t days_since_sunday(int64_t millis)
{
    return iso_days_since_sunday(iso_floor_divide(millis, MILLIS_PER_DAY));
}

static bool extract(const Call *call, const Cell *args, Cell *result)
{
    int64_t millis = args[0].integer;
    Unit unit = call->expr->variant;
    CivilTime time = iso_timestamp_split(millis);
    /* An ISO week belongs to the year of its Thursday. */
    int64_t thursday = iso_saturating_add(millis, (3 - (days_since_sunday(millis) + 6) % 7) * MILLIS_PER_DAY);
    const int64_t fields[] = {[YEAR] = time.year,
                              [QUARTER] = (time.month + 2) / 3,
                              [MONTH] = time.month,
                              [WEEK] = unit == WEEK ? (day_of_year(thursday) + 6) / 7 : 0,
                              [DAY] = time.day,
                              [HOUR] = time.hour,
                              [MINUTE] = time.minute,
                              [SECOND] = time.second,
                              [MILLISECOND] = time.milli,
                              [DOW] = days_since_sunday(millis) + 1,
                              [DOY] = unit == DOY ? day_of_year(millis) : 0,
                              [ISODOW] = (days_since_sunday(millis) + 6) % 7 + 1,
                              [ISOYEAR] = unit == ISOYEAR ? iso_timestamp_split(thursday).year : 0,
                              [EPOCH] = millis / MILLIS_PER_SECOND};
    result->integer = fields[unit];
    return true;
}

/* A day that the new month lacks becomes its last. */
static int64_t add_months(int64_t millis, int64_t months)
{
    CivilTime time = iso_timestamp_split(millis);
    months += time.year * 12 + time.month - 1;
    time.year = iso_floor_divide(months, 12);
    time.month = (int)iso_floor_modulo(months, 12) + 1;
    time.day = MIN(time.day, iso_days_in_month(time.year, time.month));
    return iso_timestamp_join(time);
}

static int64_t add_units(int64_t millis, int64_t count, Unit unit)
{
    if (units[unit].months)
        return add_months(millis, (int64_t)(int32_t)count * units[unit].months);
    return (int64_t)((uint64_t)millis + (uint64_t)count * units[unit].millis);
}

static bool timestamp_add(const Call *call, const Cell *args, Cell *result)
{
    result->integer = add_units(args[1].integer, args[0].integer, call->expr->variant);
    return true;
}

static int64_t whole_months(int64_t from, int64_t to)
{
    if (to < from)
        return -whole_months(to, from);
    CivilTime a = iso_timestamp_split(from), b = iso_timestamp_split(to);
    int64_t months = (b.year - a.year) * 12 + b.month - a.month;
    return months - (add_months(from, months) > to);
}

static bool timestamp_diff(const Call *call, const Cell *args, Cell *result)
{
    Unit unit = call->expr->variant;
    int64_t from = args[0].integer, to = args[1].integer;
    result->integer = (int32_t)(units[unit].months ? whole_months(from, to) / units[unit].months
                                                   : (int64_t)((uint64_t)to - from) / units[unit].millis);
    return true;
}

static bool floor_to(const Call *call, const Cell *args, Cell *result)
{
    Unit unit = call->expr->variant;
    int64_t millis = args[0].integer;
    if (units[unit].months) {
        CivilTime time = iso_timestamp_split(millis);
        int month = time.month - (time.month - 1) % units[unit].months;
        result->integer = iso_timestamp_join((CivilTime){.year = time.year, .month = month, .day = 1});
    } else {
        int64_t past = unit == WEEK ? days_since_sunday(millis) * MILLIS_PER_DAY +
                                          iso_floor_modulo(millis, MILLIS_PER_DAY)
                                    : iso_floor_modulo(millis, units[unit].millis);
        result->integer = iso_saturating_add(millis, -past);
    }
    return true;
}

static bool ceil_to(const Call *call, const Cell *args, Cell *result)
{
    floor_to(call, args, result);
    if (result->integer != args[0].integer)
        result->integer = add_units(result->integer, 1, call->expr->variant);
    return true;
}

static bool same_millis(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    result->integer = args[0].integer;
    return result->integer >= TIMESTAMP_MIN && result->integer <= TIMESTAMP_MAX;
}

/* A DOUBLE keeps a fraction of a second and a DECIMAL drops it, as in Flink. The variant is the unit in ms.
 */
static bool from_epoch(const Call *call, const Cell *args, Cell *result)
{
    Type type = iso_call_type(call, 0);
    int unit = call->expr->variant;
    double number = type.kind == TYPE_DOUBLE ? args[0].real
                    : type.kind == TYPE_DECIMAL
                        ? (double)(Decimal)(args[0].decimal / iso_powers_of_ten[type.scale])
                        : (double)args[0].integer;
    double millis = number * unit;
    if (!(millis >= (double)TIMESTAMP_MIN && millis <= (double)TIMESTAMP_MAX))
        return false;
    result->integer = (int64_t)millis;
    return true;
}

/* Whole milliseconds stay as they are, which lets the planner see event time through the call. */
static Expr *bind_from_epoch(Expr *call)
{
    int64_t digits = call->arg_count > 1 ? iso_constant_argument(call, 1).integer : 3;
    if (digits != 0 && digits != 3)
        iso_raise(ISO_ERROR_PLAN, "the precision of TO_TIMESTAMP_LTZ is 0 for seconds or 3 for milliseconds");
    if (digits == 0 || !iso_type_is_integer(call->args[0]->type)) {
        call->scalar = from_epoch;
        call->variant = digits == 0 ? (int)MILLIS_PER_SECOND : 1;
    }
    call->arg_count = 1;
    return call;
}

static void read_clock(const Call *call)
{
    for (int row = 0; row < call->count; row++)
        call->out.integers[row] = iso_call_clock(call, row);
}

static Expr *bind_clock(Expr *call)
{
    call->kernel = read_clock;
    call->reads_clock = true;
    return call;
}

const Function iso_time_functions[] = {
    {"EXTRACT", "st", TYPE_BIGINT, .scalar = extract, .bind = bind_extract},
    {"YEAR", "t", TYPE_BIGINT, .scalar = extract, .variant = YEAR},
    {"QUARTER", "t", TYPE_BIGINT, .scalar = extract, .variant = QUARTER},
    {"MONTH", "t", TYPE_BIGINT, .scalar = extract, .variant = MONTH},
    {"WEEK", "t", TYPE_BIGINT, .scalar = extract, .variant = WEEK},
    {"DAYOFYEAR", "t", TYPE_BIGINT, .scalar = extract, .variant = DOY},
    {"DAYOFMONTH", "t", TYPE_BIGINT, .scalar = extract, .variant = DAY},
    {"DAYOFWEEK", "t", TYPE_BIGINT, .scalar = extract, .variant = DOW},
    {"HOUR", "t", TYPE_BIGINT, .scalar = extract, .variant = HOUR},
    {"MINUTE", "t", TYPE_BIGINT, .scalar = extract, .variant = MINUTE},
    {"SECOND", "t", TYPE_BIGINT, .scalar = extract, .variant = SECOND},
    {"TIMESTAMPADD", "sit", TYPE_TIMESTAMP, .scalar = timestamp_add, .bind = bind_unit_first},
    {"TIMESTAMPDIFF", "stt", TYPE_INT, .scalar = timestamp_diff, .bind = bind_unit_first},
    {"FLOOR TO", "ts", TYPE_TIMESTAMP, .scalar = floor_to, .bind = bind_unit_last},
    {"CEIL TO", "ts", TYPE_TIMESTAMP, .scalar = ceil_to, .bind = bind_unit_last},
    {"TO_TIMESTAMP_LTZ", "n|i", TYPE_TIMESTAMP, .scalar = same_millis, .bind = bind_from_epoch},
    {"PROCTIME", "", TYPE_TIMESTAMP, .bind = bind_clock},
    {0},
};
