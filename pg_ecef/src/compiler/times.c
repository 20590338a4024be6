/* Compiles time_bucket, date_bin, date_trunc, casts and shifts, where their units have a fixed length. */
#include "compiler/compiler.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/timestamp.h"

/* With this, times from the years 1 to 9999 stay valid whatever is done to them here. */
#define LONGEST_INTERVAL (1000 * 366 * USECS_PER_DAY)

/* Monday 2000-01-03, from which TimescaleDB and date_trunc count weeks. */
#define FIRST_MONDAY (2 * USECS_PER_DAY)

int64 ecef_interval_argument(EcefCompiler *c, const EcefCall *call, int position, bool allow_days)
{
    Datum datum;

    if (exprType(list_nth(call->args, position)) != INTERVALOID)
        ecef_refuse(c, "time arithmetic on this type");
    if (c->refusal || !ecef_constant_argument(c, call, position, &datum))
        return 1;

    const Interval *interval = DatumGetIntervalP(datum);
    if (interval->month != 0 || (interval->day != 0 && !allow_days) ||
        ECEF_BEYOND(fabs((double)interval->day * USECS_PER_DAY) + fabs((double)interval->time),
                    LONGEST_INTERVAL)) {
        ecef_refuse(c, "an interval that depends on the calendar");
        return 1;
    }
    return interval->day * USECS_PER_DAY + interval->time;
}

static EcefValue time_argument(EcefCompiler *c, const EcefCall *call, int position)
{
    EcefValue time = ecef_compile_argument(c, call, position);

    if (time.type != call->result || !ecef_type_is_timestamp(time.type))
        return ecef_refuse(c, "time arithmetic on this type");
    ecef_require_range(c, time.reg, ECEF_FIRST_EPOCH, ECEF_LAST_EPOCH);
    return time;
}

EcefValue ecef_compile_time_shift(EcefCompiler *c, const EcefCall *call, EcefOp op)
{
    EcefValue time = time_argument(c, call, 0);
    long offset;
    bool days_are_fixed =
        time.type == ECEF_TYPE_TIMESTAMP || pg_get_timezone_offset(session_timezone, &offset);
    int64 shift = ecef_interval_argument(c, call, 1, days_are_fixed);

    return ecef_scalar(time.type, ecef_emit(c, op, time.reg, ecef_emit_int(c, shift)));
}

EcefValue ecef_compile_span(EcefCompiler *c, const EcefCall *call)
{
    EcefValue later = ecef_compile_argument(c, call, 0), earlier = ecef_compile_argument(c, call, 1);

    if (!ecef_type_is_timestamp(later.type) || later.type != earlier.type)
        return ecef_refuse(c, "time arithmetic on this type");
    ecef_require_range(c, later.reg, ECEF_FIRST_EPOCH, ECEF_LAST_EPOCH);
    ecef_require_range(c, earlier.reg, ECEF_FIRST_EPOCH, ECEF_LAST_EPOCH);
    return ecef_scalar(ECEF_TYPE_SPAN, ecef_emit(c, ECEF_OP_SUB_I, later.reg, earlier.reg));
}

/* The numeric is exact, so its nearest float is the quotient of two exact ones. */
EcefValue ecef_compile_seconds(EcefCompiler *c, Node *extraction)
{
    const FuncExpr *call = (FuncExpr *)extraction;
    const Const *unit =
        IsA(call, FuncExpr) && call->funcid == F_EXTRACT_TEXT_INTERVAL ? linitial(call->args) : NULL;
    const int64 exact = INT64CONST(1) << 53;

    if (!unit || !IsA(unit, Const) || unit->constisnull ||
        pg_strcasecmp(TextDatumGetCString(unit->constvalue), "epoch") != 0)
        return ecef_refuse(c, "this cast");

    int span = ecef_compile_expression(c, lsecond(call->args)).reg;
    ecef_require_range(c, span, -exact, exact);
    return ecef_scalar(ECEF_TYPE_FLOAT8, ecef_emit(c, ECEF_OP_DIV_F, ecef_emit(c, ECEF_OP_TO_FLOAT, span),
                                                   ecef_emit_float(c, USECS_PER_SEC)));
}

/* The start of the bucket that holds `value`. Its ordinal is the bucket's number. */
static EcefValue bucket(EcefCompiler *c, EcefValue value, int64 width, int64 origin)
{
    if (width <= 0)
        return ecef_refuse(c, "a bucket width that is not positive");

    int width_reg = ecef_emit_int(c, width), origin_reg = ecef_emit_int(c, origin % width);
    int offset = origin % width == 0 ? value.reg : ecef_emit(c, ECEF_OP_SUB_I, value.reg, origin_reg);

    value.ordinal = ecef_emit(c, ECEF_OP_BUCKET, offset, width_reg, ecef_emit_float(c, 1.0 / (double)width));
    value.reg = ecef_emit(c, ECEF_OP_UNBUCKET, value.ordinal, width_reg, origin_reg);
    return value;
}

/* (width, time [, origin]) */
static EcefValue compile_time_bucket(EcefCompiler *c, const EcefCall *call)
{
    int64 origin = FIRST_MONDAY;
    Datum datum;

    if (list_length(call->args) > 2 && ecef_constant_argument(c, call, 2, &datum))
        origin = DatumGetTimestamp(datum);
    if (origin < ECEF_FIRST_EPOCH || origin > ECEF_LAST_EPOCH)
        return ecef_refuse(c, "so distant an origin");
    return bucket(c, time_argument(c, call, 1), ecef_interval_argument(c, call, 0, true), origin);
}

/* (width, time, offset) */
static EcefValue compile_offset_bucket(EcefCompiler *c, const EcefCall *call)
{
    int64 offset = ecef_interval_argument(c, call, 2, call->result == ECEF_TYPE_TIMESTAMP);

    return bucket(c, time_argument(c, call, 1), ecef_interval_argument(c, call, 0, true),
                  FIRST_MONDAY + offset);
}

/* (width, integer [, offset]). The variant is the integer's size in bits. */
static EcefValue compile_integer_bucket(EcefCompiler *c, const EcefCall *call)
{
    int64 limit = PG_INT64_MAX >> (64 - call->variant), width = 1, offset = 0;
    EcefValue value = ecef_compile_argument(c, call, 1);
    Datum datum;

    if (ecef_constant_argument(c, call, 0, &datum))
        width = ecef_word_from_datum(call->result, datum, NULL).i;
    if (list_length(call->args) > 2 && ecef_constant_argument(c, call, 2, &datum))
        offset = ecef_word_from_datum(call->result, datum, NULL).i;
    if (width > limit / 4)
        return ecef_refuse(c, "so wide a bucket");
    ecef_require_range(c, value.reg, 2 * width - limit, limit - 2 * width);
    return bucket(c, value, width, offset);
}

static int64 unit_length(const char *unit)
{
    static const struct {
        const char *name;
        int64 length;
    } units[] = {{"second", USECS_PER_SEC},
                 {"minute", USECS_PER_MINUTE},
                 {"hour", USECS_PER_HOUR},
                 {"day", USECS_PER_DAY},
                 {"week", 7 * USECS_PER_DAY}};

    for (size_t i = 0; i < lengthof(units); i++)
        if (pg_strcasecmp(unit, units[i].name) == 0)
            return units[i].length;
    return 0;
}

/*
 * The session's offset from UTC, as far as units of this length can tell. Summer time moves most zones by a
 * whole hour, which no unit up to an hour notices. That is checked for a span of years, and other rows defer.
 */
static int64 zone_offset(EcefCompiler *c, EcefValue time, int64 unit)
{
    const TimestampTz first = -10 * 365 * USECS_PER_DAY, last = 50 * 365 * USECS_PER_DAY;
    pg_time_t now = timestamptz_to_time_t(first - 2 * unit), change;
    long before = 0, after = 0;
    int was_summer, is_summer, found;

    if (time.type != ECEF_TYPE_TIMESTAMPTZ || pg_get_timezone_offset(session_timezone, &before))
        return before * USECS_PER_SEC;
    ecef_require_range(c, time.reg, first, last);
    while ((found = pg_next_dst_boundary(&now, &before, &was_summer, &change, &after, &is_summer,
                                         session_timezone)) > 0 &&
           change <= timestamptz_to_time_t(last) &&
           (after == before || (unit <= USECS_PER_HOUR && (after - before) * USECS_PER_SEC % unit == 0)))
        now = change;
    if (found < 0 || (found > 0 && change <= timestamptz_to_time_t(last)))
        ecef_refuse(c, "this unit in a time zone whose offset changes");
    return before * USECS_PER_SEC;
}

static EcefValue compile_date_trunc(EcefCompiler *c, const EcefCall *call)
{
    Datum unit;
    int64 width = ecef_constant_argument(c, call, 0, &unit) ? unit_length(TextDatumGetCString(unit)) : 1;

    if (width == 0 || list_length(call->args) != 2)
        return ecef_refuse(c, "date_trunc to this unit, or in another zone");

    EcefValue time = time_argument(c, call, 1);
    return bucket(c, time, width, FIRST_MONDAY - zone_offset(c, time, width));
}

/* A date is the number of its day. */
static EcefValue compile_date(EcefCompiler *c, const EcefCall *call)
{
    EcefValue time = ecef_compile_argument(c, call, 0);

    if (!ecef_type_is_timestamp(time.type))
        return ecef_refuse(c, "this cast");
    ecef_require_range(c, time.reg, ECEF_FIRST_EPOCH, ECEF_LAST_EPOCH);
    time.reg = ecef_emit(c, ECEF_OP_ADD_I, time.reg, ecef_emit_int(c, zone_offset(c, time, USECS_PER_DAY)));
    return ecef_scalar(ECEF_TYPE_DATE, bucket(c, time, USECS_PER_DAY, 0).ordinal);
}

EcefValue ecef_compile_time_as(EcefCompiler *c, const EcefCall *call, int position, EcefType type)
{
    bool is_date = exprType(list_nth(call->args, position)) == DATEOID;
    Timestamp time = 0;
    int overflow = 0;
    Datum datum;

    if (ecef_constant_argument(c, call, position, &datum))
        time = !is_date ? timestamp2timestamptz_opt_overflow(DatumGetTimestamp(datum), &overflow)
               : type == ECEF_TYPE_TIMESTAMP
                   ? date2timestamp_opt_overflow(DatumGetDateADT(datum), &overflow)
                   : date2timestamptz_opt_overflow(DatumGetDateADT(datum), &overflow);
    return overflow ? ecef_refuse(c, "so distant a time") : ecef_scalar(type, ecef_emit_int(c, time));
}

const EcefFunction ecef_time_functions[] = {
    {"date_bin", compile_time_bucket, 0},
    {"date_trunc", compile_date_trunc, 0},
    {"date", compile_date, 0},
    {NULL, NULL, 0},
};

const EcefFunction ecef_timescaledb_functions[] = {
    {"ts_timestamp_bucket", compile_time_bucket, 0},
    {"ts_timestamptz_bucket", compile_time_bucket, 0},
    {"ts_timestamp_offset_bucket", compile_offset_bucket, 0},
    {"ts_timestamptz_offset_bucket", compile_offset_bucket, 0},
    {"ts_int16_bucket", compile_integer_bucket, 16},
    {"ts_int32_bucket", compile_integer_bucket, 32},
    {"ts_int64_bucket", compile_integer_bucket, 64},
    {NULL, NULL, 0},
};
