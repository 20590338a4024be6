/*
 * A guard for each function that the steps have, and for those that constants often call. Every argument
 * must be moderate, which rules out overflow and underflow. The function's own guard then tests its domain.
 */
#include "compiler/guards.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "nodes/nodeFuncs.h"
#include "pgtime.h"
#include "regex/regex.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "storage/types.h"

/* A product or a quotient of two such numbers is a normal float. */
#define MODERATE_NUMBER 1e150

/* Two such intervals take no time from the years 1 to 9999 out of range. */
#define MODERATE_DAYS (1000 * 366.0)

/* Times count in days since 2000, and an interval is the sum of its parts' sizes in days. */
static double number_at(const EcefGuard *guard, FunctionCallInfo call, int position)
{
    Datum value = call->args[position].value;

    switch (guard->types[position]) {
    case INT2OID:
        return DatumGetInt16(value);
    case INT4OID:
    case DATEOID:
        return DatumGetInt32(value);
    case INT8OID:
        return (double)DatumGetInt64(value);
    case FLOAT4OID:
        return DatumGetFloat4(value);
    case FLOAT8OID:
        return DatumGetFloat8(value);
    case NUMERICOID:
        return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value));
    case TIMESTAMPOID:
    case TIMESTAMPTZOID:
        return (double)DatumGetTimestamp(value) / USECS_PER_DAY;
    case INTERVALOID: {
        const Interval *span = DatumGetIntervalP(value);
        return fabs(span->month * 31.0) + fabs((double)span->day) + fabs((double)span->time / USECS_PER_DAY);
    }
    default:
        return 0;
    }
}

static bool is_moderate(const EcefGuard *guard, FunctionCallInfo call, int position)
{
    double value = number_at(guard, call, position), size = fabs(value);
    bool in_range = size >= 1 / MODERATE_NUMBER && size <= MODERATE_NUMBER;

    switch (guard->types[position]) {
    case FLOAT8OID:
        return in_range || value == 0 || !isfinite(value);
    case NUMERICOID: /* whose zero or infinity may be only that of a float */
        return in_range ||
               (value == 0 && DatumGetBool(DirectFunctionCall2(numeric_eq, call->args[position].value,
                                                               DirectFunctionCall1(int4_numeric, 0))));
    case DATEOID:
    case TIMESTAMPOID:
    case TIMESTAMPTZOID:
        return value >= (double)ECEF_FIRST_EPOCH / USECS_PER_DAY &&
               value <= (double)ECEF_LAST_EPOCH / USECS_PER_DAY;
    case INTERVALOID:
        return size <= MODERATE_DAYS;
    default:
        return true;
    }
}

static bool fits(Oid type, double value)
{
    switch (type) {
    case INT2OID:
        return value >= PG_INT16_MIN && value <= PG_INT16_MAX;
    case INT4OID:
        return value >= PG_INT32_MIN && value <= PG_INT32_MAX;
    case INT8OID:
        return fabs(value) < 0x1p63;
    case DATEOID:
        return fabs(value) <= 5 * MODERATE_DAYS;
    case INTERVALOID:
        return fabs(value) <= 20 * MODERATE_DAYS;
    default:
        return type == FLOAT8OID || type == NUMERICOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
    }
}

/* A float cannot tell the last bigints from those past the end. */
static bool accepts_bigints(const EcefGuard *guard, FunctionCallInfo call)
{
    int64 operands[2] = {0}, result;

    for (int i = 0; i < call->nargs; i++)
        operands[2 - call->nargs + i] = guard->types[i] == INT8OID ? DatumGetInt64(call->args[i].value)
                                                                   : (int64)number_at(guard, call, i);
    switch (guard->variant) {
    case '+':
        return !pg_add_s64_overflow(operands[0], operands[1], &result);
    case '-':
        return !pg_sub_s64_overflow(operands[0], operands[1], &result);
    case '*':
        return !pg_mul_s64_overflow(operands[0], operands[1], &result);
    default:
        return operands[1] != 0 && !(operands[0] == PG_INT64_MIN && operands[1] == -1);
    }
}

/* The variant is the operator. With one argument, the other is a zero on the left. */
static bool accepts_arithmetic(const EcefGuard *guard, FunctionCallInfo call)
{
    double left = call->nargs > 1 ? number_at(guard, call, 0) : 0,
           right = number_at(guard, call, call->nargs - 1);

    if (guard->result == INT8OID)
        return accepts_bigints(guard, call);
    switch (guard->variant) {
    case '+':
        return fits(guard->result, left + right);
    case '-':
        return fits(guard->result, left - right);
    case '*':
        return fits(guard->result, left * right);
    default:
        return right != 0 && fits(guard->result, left / right);
    }
}

/* For functions of one argument whose result is no larger than it, or than a constant times it. */
static bool accepts_cast(const EcefGuard *guard, FunctionCallInfo call)
{
    double value = number_at(guard, call, 0);

    return fits(guard->result, round(value)) && fits(guard->result, round(fabs(value)));
}

enum {
    ANY_NUMBER,
    NOT_NEGATIVE,
    POSITIVE,
    UP_TO_ONE,
    FINITE,
    UNIX_SECONDS,
    EXPONENT
};

static bool accepts_domain(const EcefGuard *guard, FunctionCallInfo call)
{
    double value = number_at(guard, call, 0);
    const bool rejected[] = {[NOT_NEGATIVE] = value<0, [POSITIVE] = value <= 0, [UP_TO_ONE] = fabs(value)> 1,
                             [FINITE] = isinf(value),
                             [UNIX_SECONDS] = ECEF_BEYOND(value, 1e11),
                             [EXPONENT] = ECEF_BEYOND(value, 700)};

    return !rejected[guard->variant];
}

static bool accepts_power(const EcefGuard *guard, FunctionCallInfo call)
{
    double base = number_at(guard, call, 0), exponent = number_at(guard, call, 1),
           size = fabs(pow(base, exponent));

    if (isnan(base) || isnan(exponent))
        return true;
    if ((base == 0 && exponent < 0) || (base < 0 && floor(exponent) != exponent))
        return false;
    return base == 0 || isinf(base) || isinf(exponent) || isnormal(size);
}

/* (width, value [, origin or offset]). The variant says whether a width may be in months. */
static bool accepts_bucket(const EcefGuard *guard, FunctionCallInfo call)
{
    double reach = 0;

    if (guard->types[0] == INTERVALOID) {
        const Interval *width = DatumGetIntervalP(call->args[0].value);
        if (width->month != 0)
            return guard->variant && call->nargs == 2 && width->month > 0 && width->day == 0 &&
                   width->time == 0;
        return width->day * USECS_PER_DAY + width->time > 0;
    }
    for (int i = 0; i < call->nargs; i++)
        reach += fabs(number_at(guard, call, i));
    return number_at(guard, call, 0) > 0 && fits(guard->result, 2 * reach);
}

static bool accepts_truncation(const EcefGuard *guard, FunctionCallInfo call)
{
    static const char *const units[] = {"second", "minute", "hour",    "day",
                                        "week",   "month",  "quarter", "year"};
    const char *unit = TextDatumGetCString(call->args[0].value);

    for (size_t i = 0; i < lengthof(units); i++)
        if (pg_strcasecmp(unit, units[i]) == 0)
            return guard->result != INTERVALOID;
    return false;
}

static bool accepts_pattern(const EcefGuard *guard pg_attribute_unused(), FunctionCallInfo call)
{
    const text *pattern = DatumGetTextPP(call->args[1].value);
    size_t length = VARSIZE_ANY_EXHDR(pattern);

    return get_collation_isdeterministic(call->fncollation) &&
           (length == 0 || VARDATA_ANY(pattern)[length - 1] != '\\');
}

/* (unit, time or interval) */
static bool accepts_extraction(const EcefGuard *guard, FunctionCallInfo call)
{
    static const char *const units[] = {"hour", "minute",  "second", "epoch", "day",    "month",
                                        "year", "quarter", "dow",    "doy",   "isodow", "week"};
    const int first_of_dates = 3, first_of_calendar = 8;
    const char *unit = TextDatumGetCString(call->args[0].value);
    int end = guard->types[1] == INTERVALOID ? first_of_calendar : (int)lengthof(units);

    for (int i = guard->types[1] == DATEOID ? first_of_dates : 0; i < end; i++)
        if (pg_strcasecmp(unit, units[i]) == 0)
            return true;
    return false;
}

/* (zone, time) */
static bool accepts_zone(const EcefGuard *guard, FunctionCallInfo call)
{
    return call->nargs == 2 && guard->types[0] == TEXTOID &&
           pg_tzset(TextDatumGetCString(call->args[0].value));
}

/* (value, low, high, count) */
static bool accepts_histogram(const EcefGuard *guard, FunctionCallInfo call)
{
    double width = number_at(guard, call, 2) - number_at(guard, call, 1), count = number_at(guard, call, 3);

    return !isnan(number_at(guard, call, 0)) && isnormal(width) && count > 0 && count < PG_INT32_MAX;
}

/* The variant holds the flags that PostgreSQL compiles it with. The last one that was valid is remembered. */
static bool accepts_regex(const EcefGuard *guard, FunctionCallInfo call)
{
    static char valid[256];
    char *pattern = TextDatumGetCString(call->args[1].value);
    size_t length = strlen(pattern);
    regex_t compiled;

    if (length >= sizeof valid || !get_collation_isdeterministic(call->fncollation))
        return false;
    if (strcmp(pattern, valid) == 0)
        return true;

    pg_wchar *wide = palloc((length + 1) * sizeof *wide);
    if (pg_regcomp(&compiled, wide, pg_mb2wchar_with_len(pattern, wide, (int)length), guard->variant,
                   call->fncollation) != REG_OKAY)
        return false;
    pg_regfree(&compiled);
    strlcpy(valid, pattern, sizeof valid);
    return true;
}

static const EcefGuardRow built_in_guards[] = {
    {"=", NULL, 0},
    {"<>", NULL, 0},
    {"<", NULL, 0},
    {"<=", NULL, 0},
    {">", NULL, 0},
    {">=", NULL, 0},
    {"now", NULL, 0},
    {"transaction_timestamp", NULL, 0},
    {"statement_timestamp", NULL, 0},
    {"+", accepts_arithmetic, '+'},
    {"-", accepts_arithmetic, '-'},
    {"*", accepts_arithmetic, '*'},
    {"/", accepts_arithmetic, '/'},
    {"%", accepts_arithmetic, '/'},
    {"mod", accepts_arithmetic, '/'},
    {"abs", accepts_cast, 0},
    {"floor", accepts_cast, 0},
    {"ceil", accepts_cast, 0},
    {"ceiling", accepts_cast, 0},
    {"round", accepts_cast, 0},
    {"int2", accepts_cast, 0},
    {"int4", accepts_cast, 0},
    {"int8", accepts_cast, 0},
    {"float8", accepts_cast, 0},
    {"date", accepts_domain, ANY_NUMBER},
    {"timestamp", accepts_cast, 0},
    {"timestamptz", accepts_cast, 0},
    {"atan", accepts_domain, ANY_NUMBER},
    {"atan2", accepts_domain, ANY_NUMBER},
    {"degrees", accepts_domain, ANY_NUMBER},
    {"radians", accepts_domain, ANY_NUMBER},
    {"sqrt", accepts_domain, NOT_NEGATIVE},
    {"ln", accepts_domain, POSITIVE},
    {"asin", accepts_domain, UP_TO_ONE},
    {"acos", accepts_domain, UP_TO_ONE},
    {"sin", accepts_domain, FINITE},
    {"cos", accepts_domain, FINITE},
    {"tan", accepts_domain, FINITE},
    {"exp", accepts_domain, EXPONENT},
    {"log", accepts_domain, POSITIVE},
    {"log10", accepts_domain, POSITIVE},
    {"trunc", accepts_cast, 0},
    {"sign", accepts_cast, 0},
    {"numeric", accepts_cast, 0},
    {"to_timestamp", accepts_domain, UNIX_SECONDS},
    {"^", accepts_power, 0},
    {"pow", accepts_power, 0},
    {"power", accepts_power, 0},
    {"date_bin", accepts_bucket, 0},
    {"date_trunc", accepts_truncation, 0},
    {"~~", accepts_pattern, 0},
    {"!~~", accepts_pattern, 0},
    {"~~*", accepts_pattern, 0},
    {"!~~*", accepts_pattern, 0},
    {"~", accepts_regex, REG_ADVANCED},
    {"!~", accepts_regex, REG_ADVANCED},
    {"~*", accepts_regex, REG_ADVANCED | REG_ICASE},
    {"!~*", accepts_regex, REG_ADVANCED | REG_ICASE},
    {"upper", NULL, 0},
    {"lower", NULL, 0},
    {"left", NULL, 0},
    {"right", NULL, 0},
    {"btrim", NULL, 0},
    {"length", NULL, 0},
    {"||", NULL, 0},
    {"extract", accepts_extraction, 0},
    {"date_part", accepts_extraction, 0},
    {"timezone", accepts_zone, 0},
    {"width_bucket", accepts_histogram, 0},
    {NULL, NULL, 0},
};

static const EcefGuardRow timescaledb_guards[] = {
    {"ts_timestamp_bucket", accepts_bucket, true},
    {"ts_timestamptz_bucket", accepts_bucket, true},
    {"ts_timestamp_offset_bucket", accepts_bucket, 0},
    {"ts_timestamptz_offset_bucket", accepts_bucket, 0},
    {"ts_int16_bucket", accepts_bucket, 0},
    {"ts_int32_bucket", accepts_bucket, 0},
    {"ts_int64_bucket", accepts_bucket, 0},
    {NULL, NULL, 0},
};

static const EcefGuardRow *row_named(const EcefGuardRow *table, const char *name)
{
    for (; name && table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

static const EcefGuardRow *row_of(Oid function, Oid operator_oid)
{
    const struct {
        const EcefGuardRow *table;
        const char *library;
    } extensions[] = {{ecef_postgis_guards, "postgis"},
                      {ecef_frame_guards, "pg_ecef"},
                      {timescaledb_guards, "timescaledb"}};
    const EcefGuardRow *row = NULL;

    if (function < FirstGenbkiObjectId && operator_oid < FirstGenbkiObjectId)
        return row_named(built_in_guards,
                         OidIsValid(operator_oid) ? get_opname(operator_oid) : get_func_name(function));
    for (size_t i = 0; i < lengthof(extensions) && !row; i++)
        row = row_named(extensions[i].table, ecef_function_symbol(function, extensions[i].library));
    return row;
}

/* The names above are overloaded, and hold only for these types. */
static bool is_understood(Oid type)
{
    EcefType ours = ecef_type_of(type, -1);

    return type == INTERVALOID || type == BPCHAROID || (ours != ECEF_TYPE_NONE && ours != ECEF_TYPE_OPAQUE);
}

/* These forms share a name with a guarded one. */
static bool is_other_form(const EcefGuardRow *row, int arguments, Oid result)
{
    if (row->accepts == accepts_power)
        return result != FLOAT8OID;
    if (row->accepts == accepts_truncation)
        return arguments != 2;
    if (row->accepts == accepts_regex)
        return arguments != 2;
    return arguments != 1 &&
           (row->accepts == accepts_cast || (row->accepts == accepts_domain && row->variant != ANY_NUMBER));
}

bool ecef_guard_find(Node *call, EcefGuard *guard)
{
    Oid operator_oid = IsA(call, FuncExpr)            ? InvalidOid
                       : IsA(call, ScalarArrayOpExpr) ? ((ScalarArrayOpExpr *)call)->opno
                                                      : ((OpExpr *)call)->opno;
    Oid function = IsA(call, FuncExpr) ? ((FuncExpr *)call)->funcid : get_opcode(operator_oid);
    List *args = IsA(call, FuncExpr)            ? ((FuncExpr *)call)->args
                 : IsA(call, ScalarArrayOpExpr) ? list_make1(linitial(((ScalarArrayOpExpr *)call)->args))
                                                : ((OpExpr *)call)->args;
    const EcefGuardRow *row = row_of(function, operator_oid);
    ListCell *cell;

    *guard = (EcefGuard){.result = exprType(call)};
    if (list_length(args) > ECEF_MAX_GUARDED_ARGUMENTS || !func_strict(function))
        return false;
    foreach (cell, args) {
        Oid type = guard->types[foreach_current_index(cell)] = getBaseType(exprType(lfirst(cell)));

        /* Texts whose collations conflict cannot be compared. */
        if (!is_understood(type) ||
            (guard->result == BOOLOID && type_is_collatable(type) && !OidIsValid(exprInputCollation(call))))
            return false;
    }
    /* A built-in function is marked so only if no argument makes it raise an error. */
    if (function < FirstGenbkiObjectId && get_func_leakproof(function))
        return true;
    if (!row || is_other_form(row, list_length(args), guard->result))
        return false;
    guard->accepts = row->accepts;
    guard->variant = row->variant;
    return !row->accepts || !IsA(call, ScalarArrayOpExpr);
}

bool ecef_guard_accepts(const EcefGuard *guard, FunctionCallInfo call)
{
    if (!guard->accepts)
        return true;
    for (int i = 0; i < call->nargs; i++)
        if (!is_moderate(guard, call, i))
            return false;
    return guard->accepts(guard, call);
}
