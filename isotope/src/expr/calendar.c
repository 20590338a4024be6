/* The Julian calendar, and the change from it. */
#include "expr/calendar.h"

#define FIRST_GREGORIAN_YEAR 1582
#define FIRST_GREGORIAN_DAY (-141427)
#define JULIAN_DAYS_BEFORE_1970 719530 /* from the start of the year 0 */
#define DAYS_PER_4_YEARS 1461

static int64_t days_before_month(bool leap, int64_t month)
{
    static const int days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    return days[month - 1] + (leap && month > 2);
}

static int64_t julian_day(int64_t year, int64_t month)
{
    return 365 * year + iso_floor_divide(year + 3, 4) + days_before_month(year % 4 == 0, month) -
           JULIAN_DAYS_BEFORE_1970;
}

int64_t iso_calendar_day(Calendar calendar, int64_t year, int64_t month, int64_t day)
{
    bool reformed = year >= FIRST_GREGORIAN_YEAR;
    year += iso_floor_divide(month - 1, 12);
    month = iso_floor_modulo(month - 1, 12) + 1;
    int64_t gregorian =
        iso_first_day_of(year) + days_before_month(iso_days_in_month(year, 2) == 29, month) + day - 1;
    return calendar == CALENDAR_GREGORIAN || (reformed && gregorian >= FIRST_GREGORIAN_DAY)
               ? gregorian
               : julian_day(year, month) + day - 1;
}

CivilTime iso_calendar_split(Calendar calendar, int64_t millis)
{
    CivilTime time = iso_timestamp_split(millis);
    int64_t day = iso_floor_divide(millis, MILLIS_PER_DAY);
    if (calendar == CALENDAR_GREGORIAN || day >= FIRST_GREGORIAN_DAY)
        return time;
    time.year = iso_floor_divide(4 * (day + JULIAN_DAYS_BEFORE_1970), DAYS_PER_4_YEARS);
    for (time.month = 12; julian_day(time.year, time.month) > day;)
        time.month--;
    time.day = (int)(day - julian_day(time.year, time.month)) + 1;
    return time;
}
