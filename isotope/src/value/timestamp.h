/* Timestamps: milliseconds since 1970 in UTC, on the proleptic Gregorian calendar. */
#pragma once

#include "value/type.h"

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

/* A date, then optionally a space or T, hh:mm[:ss[.fraction]], and Z or an offset. Finer than 1 ms is cut. */
bool iso_timestamp_parse(Text text, int64_t *millis);

/* 2026-01-01 00:00:30.500. Returns the end. */
char *iso_timestamp_write(char *out, int64_t millis);
