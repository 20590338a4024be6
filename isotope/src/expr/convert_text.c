/* Reads text as CAST does. The formats of connectors have rules of their own. */
#include <sys/param.h>

#include "expr/calendar.h"
#include "expr/characters.h"
#include "expr/convert.h"
#include "value/number.h"

#define LAST_YEAR 9999

static bool parse_boolean(Text text, int64_t *result)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};
    for (size_t i = 0; i < ISO_LENGTH(words); i++) {
        *result = (int64_t)(i % 2);
        if (text.length == strlen(words[i]) && strncasecmp(text.bytes, words[i], text.length) == 0)
            return true;
    }
    return false;
}

/* A fraction is cut off; an exponent is refused. */
static bool parse_integer(Text text, Type type, int64_t *result)
{
    Scaled number;
    bool exact;
    if (!text.length || !iso_number_parse(text, &number, &exact) || memchr(text.bytes, 'e', text.length) ||
        memchr(text.bytes, 'E', text.length) || number.scale < 0)
        return false;
    Decimal whole =
        number.scale > DECIMAL_MAX_PRECISION ? 0 : number.digits / iso_powers_of_ten[number.scale];
    *result = iso_integer_wrap(type.kind, (int64_t)whole);
    return *result == whole;
}

/* Java's literals may end in a letter for their type, and be hexadecimal. */
static bool parse_real(Text text, Type type, double *result)
{
    if (text.length > 1 && text.bytes[text.length - 1] && strchr("dDfF", text.bytes[text.length - 1]) &&
        (text.bytes[text.length - 2] == '.' || (unsigned)(text.bytes[text.length - 2] - '0') < 10))
        text.length--;
    if ((type.kind == TYPE_FLOAT ? iso_float_parse : iso_double_parse)(text, result))
        return true;

    bool valid = iso_double_parse_hex(text, result);
    *result = type.kind == TYPE_FLOAT ? (float)*result : *result;
    return valid;
}

bool iso_read_date_fields(Text *text, int64_t fields[3])
{
    return text_read_digits(text, 4, &fields[0]) == 4 && text_skip(text, '-') &&
           text_read_digits(text, 2, &fields[1]) && text_skip(text, '-') &&
           text_read_digits(text, 2, &fields[2]) && fields[1] >= 1 && fields[1] <= 12 && fields[2] >= 1 &&
           fields[2] <= 31;
}

bool iso_read_time_fields(Text *text, size_t digits, int64_t fields[4])
{
    for (int i = 0; i < 3; i++)
        if (!text_skip(text, i ? ':' : ' ') || !text_read_digits(text, digits, &fields[i]))
            return false;
    if (text_skip(text, '.')) {
        size_t places = text_read_digits(text, NANOS_PRECISION, &fields[3]);

        fields[3] *= (int64_t)iso_powers_of_ten[NANOS_PRECISION - places];
    }
    return true;
}

Moment iso_join_fields(const int64_t date[3], const int64_t time[4])
{
    return (Moment){iso_calendar_day(CALENDAR_GREGORIAN, date[0], date[1], date[2]) * MILLIS_PER_DAY +
                        time[0] * MILLIS_PER_HOUR + time[1] * MILLIS_PER_MINUTE +
                        time[2] * MILLIS_PER_SECOND + time[3] / NANOS_PER_MILLI,
                    (int)(time[3] % NANOS_PER_MILLI)};
}

/* As in Java, a day up to the 31st that the month lacks is its last, and 24:00:00 is the next midnight. */
static bool parse_timestamp(Text text, Type type, Cell *result)
{
    int64_t date[3], time[4] = {0};

    if (!iso_read_date_fields(&text, date) || (text.length && !iso_read_time_fields(&text, 2, time)) ||
        text.length || date[0] == 0 || time[0] > (time[1] || time[2] || time[3] ? 23 : 24) || time[1] > 59 ||
        time[2] > 59)
        return false;
    date[2] = MIN(date[2], iso_days_in_month(date[0], (int)date[1]));
    *result = iso_moment_cell(type, iso_moment_cut(iso_join_fields(date, time), type.precision));
    return true;
}

/* From one to `most` numbers, with a separator between them and any blanks around them. */
static bool read_numbers(Text *text, char separator, int64_t *numbers, int most)
{
    for (int i = 0; i < most && (i == 0 || text_skip(text, separator)); i++) {
        *text = text_strip(*text, '\0');
        if (!text_read_digits(text, SIZE_MAX, &numbers[i]))
            return false;
        *text = text_strip(*text, '\0');
    }
    return true;
}

/* y[-m[-d]], and anything after a space. */
static bool parse_date(Text text, int64_t *day)
{
    size_t space = text_find(text, TEXT_OF(" "), 0);
    int64_t date[3] = {0, 1, 1};

    text = text_between(text, 0, space && space != SIZE_MAX ? space : text.length);
    if (!read_numbers(&text, '-', date, 3) || text.length || date[0] > LAST_YEAR || date[1] < 1 ||
        date[1] > 12 || date[2] < 1 || date[2] > iso_days_in_month(date[0], (int)date[1]))
        return false;
    *day = iso_calendar_day(CALENDAR_GREGORIAN, date[0], date[1], date[2]);
    return true;
}

/* h[:m[:s[.fraction]]], and an offset that is added. The fraction is rounded to milliseconds, then dropped.
 */
static bool parse_time(Text text, int64_t *millis)
{
    int64_t time[3] = {0}, offset[2] = {0}, fraction;

    if (!read_numbers(&text, ':', time, 3) || time[0] > 23 || time[1] > 59 || time[2] > 59)
        return false;
    if (text_skip(&text, '.')) {
        time[2] += text_read_digits(&text, 4, &fraction) == 4 && fraction >= 9995;
        while (text.length && *text.bytes != '+' && *text.bytes != '-')
            text = text_between(text, 1, text.length);
    }

    int sign = text_skip(&text, '+') ? 1 : text_skip(&text, '-') ? -1 : 0;
    if ((sign && !read_numbers(&text, ':', offset, 2)) || text.length || offset[0] > 23 || offset[1] > 59)
        return false;
    *millis =
        iso_floor_modulo((time[0] + sign * offset[0]) * MILLIS_PER_HOUR +
                             (time[1] + sign * offset[1]) * MILLIS_PER_MINUTE + time[2] * MILLIS_PER_SECOND,
                         MILLIS_PER_DAY);
    return true;
}

/* Spaces may surround a whole number, and control characters too any other number. */
bool iso_text_to_cell(Text text, Type type, Cell *result)
{
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return parse_boolean(text, &result->integer);
    case TYPE_DECIMAL:
        return iso_decimal_parse(text_strip(text, '\0'), type, &result->decimal);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return parse_real(text_strip(text, '\0'), type, &result->real);
    case TYPE_DATE:
        return parse_date(text, &result->integer);
    case TYPE_TIME:
        return parse_time(text, &result->integer);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_LTZ:
        return parse_timestamp(text, type, result);
    default:
        return parse_integer(text_strip(text, ' '), type, &result->integer);
    }
}
