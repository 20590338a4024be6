/* Writes a time by a pattern. */
#include <sys/param.h>

#include "expr/characters.h"
#include "expr/time_pattern.h"
#include "value/number.h"

/* A week belongs to the year of its Saturday. */
static int64_t week_field(Calendar calendar, char letter, int64_t day, int64_t year)
{
    int64_t saturday = day - iso_days_since_sunday(day) + 6;
    year += saturday >= iso_calendar_day(calendar, year + 1, 1, 1);
    return letter == 'Y' ? year : iso_week_of(iso_calendar_day(calendar, year, 1, 1), day);
}

int64_t iso_pattern_field(Dialect dialect, char letter, int64_t millis, const CivilTime *time)
{
    bool lenient = dialect == DIALECT_LENIENT;
    Calendar calendar = lenient ? CALENDAR_MIXED : CALENDAR_GREGORIAN;
    int64_t day = iso_floor_divide(millis, MILLIS_PER_DAY);
    switch (letter) {
    case 'y':
        return time->year > 0 ? time->year : 1 - time->year;
    case 'M':
    case 'L':
        return time->month;
    case 'd':
        return time->day;
    case 'H':
        return time->hour;
    case 'm':
        return time->minute;
    case 's':
        return time->second;
    case 'S':
        return lenient ? time->milli : time->milli * NANOS_PER_MILLI;
    case 'n':
        return time->milli * NANOS_PER_MILLI;
    case 'h':
        return (time->hour + 11) % 12 + 1;
    case 'k':
        return (time->hour + 23) % 24 + 1;
    case 'K':
        return time->hour % 12;
    case 'a':
        return time->hour / 12;
    case 'A':
    case 'N':
        return iso_floor_modulo(millis, MILLIS_PER_DAY) * (letter == 'N' ? NANOS_PER_MILLI : 1);
    case 'G':
        return time->year > 0;
    case 'u':
        return lenient ? (iso_days_since_sunday(day) + 6) % 7 + 1 : time->year;
    case 'Q':
    case 'q':
        return (time->month + 2) / 3;
    case 'D':
        return day - iso_calendar_day(calendar, time->year, 1, 1) + 1;
    case 'F':
        return (lenient ? (time->day - 1) / 7 : (time->day - 1) % 7) + 1;
    case 'g':
        return day + MODIFIED_JULIAN_1970;
    case 'W':
        return iso_week_of(iso_calendar_day(calendar, time->year, time->month, 1), day);
    case 'Y':
    case 'w':
        return week_field(calendar, letter, day, time->year);
    default:
        return iso_days_since_sunday(day) + 1;
    }
}

static char *write_padded(char *out, int64_t value, int width)
{
    char digits[NUMBER_TEXT_MAX];
    int length = (int)(iso_integer_write(digits, value < 0 ? -value : value) - digits);
    if (value < 0)
        *out++ = '-';
    for (; width > length; width--)
        *out++ = '0';
    return mempcpy(out, digits, length);
}

static char *write_number(char *out, Dialect dialect, const Part *part, int64_t value)
{
    bool strict = dialect == DIALECT_STRICT;
    bool year = part->letter == 'y' || part->letter == 'Y' || (strict && part->letter == 'u');
    if (year && part->count == 2)
        value = strict && value < 0 ? -value % 100 : value % 100;
    else if (strict && part->letter == 'S')
        value /= (int64_t)iso_powers_of_ten[9 - part->count];
    else if (strict && year && part->count >= 4 && value >= iso_powers_of_ten[part->count])
        *out++ = '+';
    return write_padded(out, value, part->count);
}

static char *write_name(char *out, Dialect dialect, const Part *part, int64_t value)
{
    bool from_zero = part->letter == 'G' || part->letter == 'a';
    int count = dialect == DIALECT_STRICT ? part->count : MIN(part->count, from_zero ? 3 : 4);
    return text_put(out, iso_pattern_name(part->letter, count, value - !from_zero));
}

/* As a lenient pattern does. Only UTC has a name here. */
static char *write_zone(char *out, const Part *part, int64_t offset)
{
    int64_t minutes = (offset < 0 ? -offset : offset) / MILLIS_PER_MINUTE;

    if (part->letter == 'z')
        return stpcpy(out, part->count >= 4 ? "Coordinated Universal Time" : "UTC");
    if (part->letter != 'Z' && offset == 0)
        return stpcpy(out, "Z");
    out = write_padded(stpcpy(out, offset < 0 ? "-" : "+"), minutes / 60, 2);
    if (part->letter == 'X' && part->count == 1)
        return out;
    return write_padded(stpcpy(out, part->letter == 'X' && part->count == 3 ? ":" : ""), minutes % 60, 2);
}

static char *pad_in_front(char *start, char *end, int width)
{
    ptrdiff_t missing = width - (end - start);
    if (missing <= 0)
        return end;
    memmove(start + missing, start, end - start);
    memset(start, ' ', missing);
    return end + missing;
}

/* Writes up to the end of a section, and moves `out` on. One that needs a zone is left out, and false. */
static bool write_section(const TimePattern *pattern, size_t *next, Moment moment, int64_t offset,
                          const CivilTime *time, char **out)
{
    bool complete = true;
    char *at = *out;
    while (*next < pattern->count) {
        const Part *part = &pattern->parts[(*next)++];
        char *start = at;
        if (part->kind == PART_TEXT) {
            *at++ = *part->text.bytes;
        } else if (part->kind == PART_CLOSE) {
            break;
        } else if (part->kind == PART_OPEN) {
            write_section(pattern, next, moment, offset, time, &at);
        } else if (part->kind == PART_ZONE) {
            complete &= pattern->dialect == DIALECT_LENIENT;
            at = write_zone(at, part, offset);
        } else {
            int64_t value = iso_pattern_field(pattern->dialect, part->letter, moment.millis, time);
            value += moment.nanos && strchr("SnN", part->letter) ? moment.nanos : 0;
            at = (part->kind == PART_NUMBER ? write_number : write_name)(at, pattern->dialect, part, value);
        }
        at = pad_in_front(start, at, part->padded);
    }
    *out = complete ? at : *out;
    return complete;
}

char *iso_pattern_write(const TimePattern *pattern, Moment moment, int64_t offset, char *out)
{
    CivilTime time = iso_calendar_split(iso_pattern_calendar(pattern), moment.millis);
    return write_section(pattern, &(size_t){0}, moment, offset, &time, &out) ? out : NULL;
}
