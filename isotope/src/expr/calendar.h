/* Days since 1970, on Java's two calendars: the Gregorian throughout, and the older classes' mixed one, which
 * is Julian before 15 October 1582. Weeks are American: they start on Sunday, and the first holds 1 January.
 */
#pragma once

#include "value/timestamp.h"

#define MODIFIED_JULIAN_1970 40587

typedef enum {
    CALENDAR_GREGORIAN,
    CALENDAR_MIXED
} Calendar;

/* The month, from 1, and the day may run over in either direction. */
int64_t iso_calendar_day(Calendar calendar, int64_t year, int64_t month, int64_t day);

CivilTime iso_calendar_split(Calendar calendar, int64_t millis);

/* The day that lies `weekday` days after the Sunday of a week, where week 1 holds `first_day`. */
static inline int64_t iso_day_in_week(int64_t first_day, int64_t week, int64_t weekday)
{
    return first_day - iso_days_since_sunday(first_day) + 7 * (week - 1) + weekday;
}

/* The reverse. */
static inline int64_t iso_week_of(int64_t first_day, int64_t day)
{
    return (day - first_day + iso_days_since_sunday(first_day)) / 7 + 1;
}
