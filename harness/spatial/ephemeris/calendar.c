/* Reads a date by a table of forms, then a time of day, then a zone or a time scale. */
#include "harness/spatial/ephemeris/calendar.h"

#include "harness/core/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"
#define FIRST_YEAR 1957
#define LAST_YEAR 2199

/* The harness never leaves the C locale, so these names of months are English. */
static const struct {
    const char *format;
    DateOrder order; /* for a form that can be read in two ways */
} DATES[] = {
    {.format = "%Y-%m-%d"},
    {.format = "%Y/%m/%d"},
    {.format = "%Y.%m.%d"},
    {.format = "%d.%m.%Y"},
    {.format = "%d %b %Y"},
    {.format = "%d-%b-%Y"},
    {.format = "%b %d, %Y"},
    {.format = "%b %d %Y"},
    {.format = "%a, %d %b %Y"},
    {.format = "%Y%m%dT"},
    {.format = "%Y-%jT"},
    {"%d/%m/%Y", ORDER_DAY_FIRST},
    {"%d-%m-%Y", ORDER_DAY_FIRST},
    {"%m/%d/%Y", ORDER_MONTH_FIRST},
    {"%m-%d-%Y", ORDER_MONTH_FIRST},
};

bool assay_calendar_day(int year, int month, int day, int64_t *micros)
{
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *micros = timegm(&date) * MICROS;
    return year >= FIRST_YEAR && year <= LAST_YEAR && date.tm_mon == month - 1 && date.tm_mday == day;
}

/* The text after a date in a form of that order, or NULL. */
static const char *past_date(const char *text, DateOrder order, int64_t *micros)
{
    for (size_t i = 0; i < COUNT_OF(DATES); i++) {
        struct tm date = {0};
        const char *rest = DATES[i].order == order ? strptime(text, DATES[i].format, &date) : NULL;
        if (rest && !(isdigit((unsigned char)rest[-1]) && isdigit((unsigned char)*rest)) &&
            assay_calendar_day(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, micros))
            return rest;
    }
    return NULL;
}

DateOrder assay_calendar_order(const char *text)
{
    if (strspn(text, DIGITS) > 2)
        return ORDER_UNKNOWN;
    int64_t unused;
    bool day_first = past_date(text, ORDER_DAY_FIRST, &unused);
    bool month_first = past_date(text, ORDER_MONTH_FIRST, &unused);
    return day_first == month_first ? ORDER_UNKNOWN : day_first ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
}

/* Takes one or two digits. */
static bool take_number(const char **at, int most, int *number)
{
    if (!isdigit((unsigned char)**at))
        return false;
    *number = *(*at)++ - '0';
    if (isdigit((unsigned char)**at))
        *number = *number * 10 + (*(*at)++ - '0');
    return *number <= most;
}

static bool take(const char **at, const char *word)
{
    bool found = strncasecmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static int64_t take_fraction(const char **at)
{
    double micros = 0, weight = MICROS;
    if (take(at, ".") || take(at, ","))
        for (; isdigit((unsigned char)**at); ++*at)
            micros += (weight /= 10) * (**at - '0');
    return llround(micros);
}

static bool take_time_of_day(const char **at, Instant *instant)
{
    int hour, minute, second = 0;
    bool compact = strspn(*at, DIGITS) == 6;
    if (!take_number(at, 23, &hour) || !(compact || take(at, ":")) || !take_number(at, 59, &minute))
        return false;
    if (compact || take(at, ":")) {
        if (!take_number(at, 60, &second))
            return false;
        instant->micros += take_fraction(at);
    }
    /* Java, browsers and macOS put a no-break space before AM and PM. */
    while (take(at, " ") || take(at, "\u00A0") || take(at, "\u202F"))
        continue;
    bool afternoon = take(at, "PM");
    if (afternoon || take(at, "AM")) {
        if (hour > 12)
            return false;
        hour = hour % 12 + (afternoon ? 12 : 0);
    }
    instant->leap = second == 60;
    instant->micros += (hour * 3600 + minute * 60 + second) * MICROS;
    return true;
}

static bool read_zone(const char *at, Instant *instant)
{
    at += strspn(at, " ");
    if (!*at)
        return true;
    bool west = take(&at, "-");
    if (!west && !take(&at, "+")) {
        instant->scale = strcasecmp(at, "Z") == 0 ? SCALE_UTC : assay_timescale_find(at);
        return instant->scale != SCALE_UNSTATED;
    }
    int hours, minutes = 0;
    if (!take_number(&at, 14, &hours) || ((take(&at, ":") || *at) && !take_number(&at, 59, &minutes)))
        return false;
    instant->micros += (west ? 1 : -1) * MICROS * (hours * 3600 + minutes * 60);
    instant->scale = SCALE_UTC;
    return !*at;
}

/* Since September 2001, Unix time has had 10 digits in seconds and 13 in milliseconds. */
static bool read_unix_time(const char *text, Instant *instant)
{
    size_t digits = strspn(text, DIGITS);
    if ((digits != 10 && digits != 13) || *text > '6')
        return false;
    const char *rest = text + digits;
    int64_t unit = digits == 10 ? MICROS : 1000;
    instant->micros = strtoll(text, NULL, 10) * unit + take_fraction(&rest) * unit / MICROS;
    instant->scale = SCALE_UTC;
    return !*rest;
}

bool assay_calendar_parse(const char *text, DateOrder order, Instant *instant, Error *error)
{
    *instant = (Instant){0};
    if (read_unix_time(text, instant))
        return true;
    const char *at = past_date(text, ORDER_UNKNOWN, &instant->micros);
    if (!at) {
        at = past_date(text, order == ORDER_UNKNOWN ? ORDER_DAY_FIRST : order, &instant->micros);
        int64_t other;
        if (at && order == ORDER_UNKNOWN && past_date(text, ORDER_MONTH_FIRST, &other) &&
            other != instant->micros)
            return assay_fail(error, "\"%.60s\" may have its day or its month first; write YYYY-MM-DD", text);
    }
    if (at)
        at += strspn(at, " ,Tt");
    return (at && (!*at || (take_time_of_day(&at, instant) && read_zone(at, instant)))) ||
           assay_fail(error, "expected a time such as 2025-01-31 12:00:00, not \"%.60s\"", text);
}

Figure assay_calendar_spell(int64_t micros)
{
    time_t seconds = micros / MICROS - (micros % MICROS < 0);
    Figure figure;

    strftime(figure.text, sizeof figure.text, "%04Y-%m-%d %T", gmtime_r(&seconds, &(struct tm){0}));
    return figure;
}
