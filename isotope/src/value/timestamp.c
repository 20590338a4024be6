/* Calendar arithmetic and the text form of timestamps. */
#include "value/timestamp.h"

#include <stdio.h>

#include "value/decimal.h"

#define DAYS_BEFORE_1970 719528
#define DAYS_PER_400_YEARS 146097

static bool is_leap(int64_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

int iso_days_in_month(int64_t year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && is_leap(year));
}

int64_t iso_first_day_of(int64_t year)
{
    int64_t leap_days =
        iso_floor_divide(year + 3, 4) - iso_floor_divide(year + 99, 100) + iso_floor_divide(year + 399, 400);
    return 365 * year + leap_days - DAYS_BEFORE_1970;
}

static CivilTime split_day(int64_t day)
{
    CivilTime time = {.year = iso_floor_divide((day + DAYS_BEFORE_1970) * 400, DAYS_PER_400_YEARS) + 1,
                      .month = 1};

    while (iso_first_day_of(time.year) > day)
        time.year--;
    time.day = (int)(day - iso_first_day_of(time.year)) + 1;
    while (time.month < 12 && time.day > iso_days_in_month(time.year, time.month))
        time.day -= iso_days_in_month(time.year, time.month++);
    return time;
}

CivilTime iso_timestamp_split(int64_t millis)
{
    CivilTime time = split_day(iso_floor_divide(millis, MILLIS_PER_DAY));
    int rest = (int)iso_floor_modulo(millis, MILLIS_PER_DAY);

    time.hour = rest / 3600000;
    time.minute = rest / 60000 % 60;
    time.second = rest / 1000 % 60;
    time.milli = rest % 1000;
    return time;
}

int64_t iso_timestamp_join(CivilTime time)
{
    int64_t day = iso_first_day_of(time.year) + time.day - 1;
    for (int month = 1; month < time.month; month++)
        day += iso_days_in_month(time.year, month);
    return (int64_t)((uint64_t)day * MILLIS_PER_DAY + time.hour * MILLIS_PER_HOUR +
                     time.minute * MILLIS_PER_MINUTE + time.second * MILLIS_PER_SECOND + time.milli);
}

Moment iso_moment_cut(Moment moment, int precision)
{
    if (precision > MILLIS_PRECISION)
        return (Moment){moment.millis,
                        moment.nanos - moment.nanos % (int)iso_powers_of_ten[NANOS_PRECISION - precision]};

    int64_t past = iso_floor_modulo(moment.millis, (int64_t)iso_powers_of_ten[MILLIS_PRECISION - precision]);
    return (Moment){iso_saturating_add(moment.millis, -past), 0};
}

typedef struct {
    const char *at, *end;
} Cursor;

static bool skip(Cursor *cursor, char expected)
{
    bool found = cursor->at < cursor->end && *cursor->at == expected;
    cursor->at += found;
    return found;
}

static bool read_digits(Cursor *cursor, int count, int most, int *value)
{
    *value = 0;
    for (int i = 0; i < count; i++, cursor->at++) {
        if (cursor->at == cursor->end || *cursor->at < '0' || *cursor->at > '9')
            return false;
        *value = *value * 10 + (*cursor->at - '0');
    }
    return *value <= most;
}

static bool read_date(Cursor *cursor, CivilTime *time)
{
    int year;
    if (!read_digits(cursor, 4, 9999, &year) || !skip(cursor, '-') ||
        !read_digits(cursor, 2, 12, &time->month) || time->month == 0 || !skip(cursor, '-'))
        return false;
    time->year = year;
    return read_digits(cursor, 2, iso_days_in_month(year, time->month), &time->day) && time->day > 0;
}

static bool read_time(Cursor *cursor, CivilTime *time, int *nanos)
{
    if (!read_digits(cursor, 2, 23, &time->hour) || !skip(cursor, ':') ||
        !read_digits(cursor, 2, 59, &time->minute))
        return false;
    if (!skip(cursor, ':'))
        return true;
    if (!read_digits(cursor, 2, 59, &time->second))
        return false;
    if (!skip(cursor, '.'))
        return true;
    int count = 0, fraction = 0;
    for (int digit, weight = 100000000; read_digits(cursor, 1, 9, &digit); weight /= 10, count++)
        fraction += digit * weight;
    time->milli = fraction / (int)NANOS_PER_MILLI;
    *nanos = fraction % (int)NANOS_PER_MILLI;
    return count >= 1 && count <= 9;
}

static bool read_offset(Cursor *cursor, int64_t *offset)
{
    if (cursor->at == cursor->end || skip(cursor, 'Z'))
        return true;
    int sign = skip(cursor, '+') ? 1 : skip(cursor, '-') ? -1 : 0, hours, minutes = 0;
    if (!sign || !read_digits(cursor, 2, 18, &hours))
        return false;
    if ((skip(cursor, ':') || cursor->at < cursor->end) && !read_digits(cursor, 2, 59, &minutes))
        return false;
    *offset = sign * (hours * MILLIS_PER_HOUR + minutes * MILLIS_PER_MINUTE);
    return true;
}

bool iso_moment_parse(Text text, Moment *moment)
{
    if (text.length == 0)
        return false;
    Cursor cursor = {text.bytes, text.bytes + text.length};
    CivilTime time = {0};
    int64_t offset = 0;
    moment->nanos = 0;
    if (!read_date(&cursor, &time))
        return false;
    if ((skip(&cursor, ' ') || skip(&cursor, 'T')) &&
        !(read_time(&cursor, &time, &moment->nanos) && read_offset(&cursor, &offset)))
        return false;
    moment->millis = iso_timestamp_join(time) - offset;
    return cursor.at == cursor.end;
}

bool iso_timestamp_parse(Text text, int64_t *millis)
{
    Moment moment = {0};
    bool valid = iso_moment_parse(text, &moment);

    *millis = moment.millis;
    return valid;
}

bool iso_date_parse(Text text, int64_t *day)
{
    if (text.length != sizeof "yyyy-MM-dd" - 1 || !iso_timestamp_parse(text, day))
        return false;
    *day /= MILLIS_PER_DAY;
    return true;
}

bool iso_time_parse(Text text, int64_t *millis)
{
    if (text.length == 0)
        return false;

    Cursor cursor = {text.bytes, text.bytes + text.length};
    CivilTime time = {.year = 1970, .month = 1, .day = 1};
    if (!read_time(&cursor, &time, &(int){0}))
        return false;
    *millis = iso_timestamp_join(time);
    return cursor.at == cursor.end;
}

static char *write_pair(char *out, char before, int value)
{
    out[0] = before;
    out[1] = (char)('0' + value / 10);
    out[2] = (char)('0' + value % 10);
    return out + 3;
}

char *iso_date_write(char *out, int64_t day)
{
    CivilTime time = split_day(day);

    if (time.year >= 0 && time.year <= 9999) {
        out = write_pair(out, (char)('0' + time.year / 1000), (int)(time.year / 10 % 100));
        *out++ = (char)('0' + time.year % 10);
    } else {
        out += sprintf(out, "%+05lld", (long long)time.year);
    }
    return write_pair(write_pair(out, '-', time.month), '-', time.day);
}

static char *write_clock(char *out, Moment moment, int digits)
{
    int millis = (int)iso_floor_modulo(moment.millis, MILLIS_PER_DAY);
    int fraction = millis % 1000 * (int)NANOS_PER_MILLI + moment.nanos;

    *out++ = (char)('0' + millis / 36000000);
    *out++ = (char)('0' + millis / 3600000 % 10);
    out = write_pair(write_pair(out, ':', millis / 60000 % 60), ':', millis / 1000 % 60);
    for (int place = 0; digits == FRACTION_SHORTEST ? fraction != 0 : place < digits; place++) {
        if (place == 0)
            *out++ = '.';
        *out++ = (char)('0' + fraction / 100000000);
        fraction = fraction % 100000000 * 10;
    }
    return out;
}

char *iso_time_write(char *out, int64_t millis, int digits)
{
    return write_clock(out, (Moment){millis, 0}, digits);
}

char *iso_moment_write(char *out, Moment moment, int digits)
{
    out = iso_date_write(out, iso_floor_divide(moment.millis, MILLIS_PER_DAY));
    *out = ' ';
    return write_clock(out + 1, moment, digits);
}
