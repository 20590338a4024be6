/* Flink reads each type of time with another Java formatter, and they differ in what they forgive. */
#include "format/field_time.h"

#include <string.h>
#include <sys/param.h>

#include "value/timestamp.h"

#define LONGEST_YEAR 8 /* digits; more would not fit milliseconds */

typedef struct {
    const char *at, *end;
    bool needs_seconds;
    bool smart; /* 24:00 is the next midnight, and a day past its month's end is the last one */
    CivilTime time;
    int nanos;
} TimeText;

static bool skip(TimeText *text, char expected)
{
    bool found = text->at < text->end && *text->at == expected;

    text->at += found;
    return found;
}

/* From `fewest` to `most` digits, or -1. */
static int read_number(TimeText *text, int fewest, int most)
{
    int number = 0, count = 0;

    for (; count < most && text->at < text->end && *text->at >= '0' && *text->at <= '9'; count++)
        number = number * 10 + (*text->at++ - '0');
    return count >= fewest ? number : -1;
}

static bool read_month_and_day(TimeText *text, int digits)
{
    CivilTime *time = &text->time;

    time->month = skip(text, '-') ? read_number(text, digits, 2) : -1;
    time->day = skip(text, '-') ? read_number(text, digits, 2) : -1;
    return time->month >= 1 && time->month <= 12 && time->day >= 1 && time->day <= 31;
}

static bool read_date(TimeText *text)
{
    CivilTime *time = &text->time;
    int sign = skip(text, '+') ? 1 : skip(text, '-') ? -1 : 0;
    int year = read_number(text, sign > 0 ? 5 : 4, sign ? LONGEST_YEAR : 4);

    if (year < (sign < 0) || !read_month_and_day(text, 2))
        return false;
    time->year = sign < 0 ? -year : year;

    int last = iso_days_in_month(time->year, time->month);
    time->day = text->smart ? MIN(time->day, last) : time->day;
    return time->day <= last;
}

/* As java.sql.Date reads it: 2026-2-30 is in March. */
static bool read_loose_date(TimeText *text)
{
    text->time.year = read_number(text, 4, 4);
    return text->time.year >= 0 && read_month_and_day(text, 1);
}

static bool read_clock(TimeText *text)
{
    CivilTime *time = &text->time;

    time->hour = read_number(text, 2, 2);
    time->minute = skip(text, ':') ? read_number(text, 2, 2) : -1;
    if (skip(text, ':')) {
        time->second = read_number(text, 2, 2);
        if (skip(text, '.')) {
            const char *first = text->at;
            int fraction = read_number(text, 0, NANOS_PRECISION);

            for (ptrdiff_t digits = text->at - first; digits < NANOS_PRECISION; digits++)
                fraction *= 10;
            time->milli = fraction / (int)NANOS_PER_MILLI;
            text->nanos = fraction % (int)NANOS_PER_MILLI;
        }
    } else if (text->needs_seconds) {
        return false;
    }
    if (time->hour == 24)
        return text->smart && !(time->minute | time->second | time->milli | text->nanos);
    return time->hour >= 0 && time->hour < 24 && time->minute >= 0 && time->minute < 60 &&
           time->second >= 0 && time->second < 60;
}

static bool read_timestamp(TimeText *text, bool zoned, Dialect dialect)
{
    bool iso = dialect == DIALECT_JSON_ISO;

    text->needs_seconds = !iso;
    text->smart = !iso || zoned;
    return read_date(text) && (skip(text, iso ? 'T' : ' ') || (!text->smart && skip(text, 't'))) &&
           read_clock(text) && (!zoned || skip(text, 'Z'));
}

bool iso_field_parse_time(Text bytes, Type type, Dialect dialect, Cell *cell)
{
    if (bytes.length == 0)
        return false;

    TimeText text = {bytes.bytes, bytes.bytes + bytes.length, .time = {.year = 1970, .month = 1, .day = 1}};
    bool csv = dialect == DIALECT_CSV;
    text.needs_seconds = text.smart = type.kind == TYPE_TIME && !csv;
    bool valid = type.kind == TYPE_DATE   ? (csv ? read_loose_date(&text) : read_date(&text))
                 : type.kind == TYPE_TIME ? read_clock(&text)
                                          : read_timestamp(&text, type.kind == TYPE_TIMESTAMP_LTZ, dialect);
    if (!valid || text.at != text.end)
        return false;

    Moment moment = {iso_timestamp_join(text.time), text.nanos};
    if (type.kind == TYPE_DATE)
        cell->integer = moment.millis / MILLIS_PER_DAY;
    else if (type.kind == TYPE_TIME)
        cell->integer = iso_moment_cut(moment, csv ? type.precision : 0).millis % MILLIS_PER_DAY;
    else
        *cell = iso_moment_cell(type, moment);
    return true;
}

char *iso_field_write_time(char *out, Type type, Cell cell, Dialect dialect)
{
    if (type.kind == TYPE_DATE)
        return iso_date_write(out, cell.integer);
    if (type.kind == TYPE_TIME)
        return iso_time_write(out, cell.integer, dialect == DIALECT_CSV ? FRACTION_SHORTEST : 0);

    char *end = iso_moment_write(out, iso_cell_moment(type, cell), FRACTION_SHORTEST);
    if (dialect == DIALECT_JSON_ISO)
        *(char *)rawmemchr(out, ' ') = 'T';
    *end = 'Z';
    return end + (type.kind == TYPE_TIMESTAMP_LTZ);
}
