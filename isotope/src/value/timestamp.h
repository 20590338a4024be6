/* Timestamps: milliseconds since 1970 in UTC, on the proleptic Gregorian calendar. */
#pragma once

#include "value/type.h"

#define NANOS_PER_MILLI INT64_C(1000000)
#define MILLIS_PER_SECOND INT64_C(1000)
#define MILLIS_PER_MINUTE INT64_C(60000)
#define MILLIS_PER_HOUR INT64_C(3600000)
#define MILLIS_PER_DAY INT64_C(86400000)

/* The years 0000 to 9999. Windows and watermarks stay far from overflow within them. */
#define TIMESTAMP_MIN INT64_C(-62167219200000)
#define TIMESTAMP_MAX INT64_C(253402300799999)

#define TIMESTAMP_TEXT_MAX 48

typedef struct {
    int64_t year;
    int month, day, hour, minute, second, milli;
} CivilTime;

/* A timestamp of any precision. */
typedef struct {
    int64_t millis;
    int nanos; /* past the millisecond */
} Moment;

static inline int64_t iso_floor_divide(int64_t a, int64_t positive)
{
    return a / positive - (a % positive < 0);
}

static inline int64_t iso_floor_modulo(int64_t a, int64_t positive)
{
    return a % positive + (a % positive < 0 ? positive : 0);
}

/* Watermarks reach both ends of the range, and stay there. */
static inline int64_t iso_saturating_add(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == INT64_MIN || a == INT64_MAX)
        return a;
    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? INT64_MIN : INT64_MAX) : sum;
}

/* Of a day since 1970, which began on a Thursday. */
static inline int64_t iso_days_since_sunday(int64_t day)
{
    return iso_floor_modulo(day + 4, 7);
}

CivilTime iso_timestamp_split(int64_t millis);
int64_t iso_timestamp_join(CivilTime time);
int64_t iso_first_day_of(int64_t year); /* in days since 1970 */
int iso_days_in_month(int64_t year, int month);

/* Between a Moment and the cell of a DATE, a TIME or a timestamp. A narrow timestamp drops the nanoseconds,
 * and nothing else. */
static inline Moment iso_cell_moment(Type type, Cell cell)
{
    if (!iso_type_is_wide(type))
        return (Moment){type.kind == TYPE_DATE ? cell.integer * MILLIS_PER_DAY : cell.integer, 0};

    int nanos = (int)(cell.decimal % NANOS_PER_MILLI);
    return (Moment){(int64_t)(cell.decimal / NANOS_PER_MILLI - (nanos < 0)),
                    nanos + (nanos < 0 ? (int)NANOS_PER_MILLI : 0)};
}

static inline Cell iso_moment_cell(Type type, Moment moment)
{
    Cell cell = {.decimal = 0};

    if (iso_type_is_wide(type))
        cell.decimal = (Decimal)moment.millis * NANOS_PER_MILLI + moment.nanos;
    else if (type.kind == TYPE_DATE)
        cell.integer = iso_floor_divide(moment.millis, MILLIS_PER_DAY);
    else
        cell.integer =
            type.kind == TYPE_TIME ? iso_floor_modulo(moment.millis, MILLIS_PER_DAY) : moment.millis;
    return cell;
}

/* Drops the digits of the second's fraction past `precision`. */
Moment iso_moment_cut(Moment moment, int precision);

/* yyyy-MM-dd, as days since 1970. */
bool iso_date_parse(Text text, int64_t *day);

/* hh:mm[:ss[.fraction]]. Finer than 1 ms is cut. */
bool iso_time_parse(Text text, int64_t *millis);

/* A date, then optionally a space or T, a time, and Z or an offset. The second cuts what is finer than 1 ms.
 */
bool iso_moment_parse(Text text, Moment *moment);
bool iso_timestamp_parse(Text text, int64_t *millis);

/* For `digits`: the fraction without its trailing zeros, and no point if none is left. */
#define FRACTION_SHORTEST (-1)

/* These write at most TIMESTAMP_TEXT_MAX bytes, with `digits` of the fraction, and return the end. */
char *iso_date_write(char *out, int64_t day);
char *iso_time_write(char *out, int64_t millis, int digits);
char *iso_moment_write(char *out, Moment moment, int digits);
