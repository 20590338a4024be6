/* Reads lengths of time as people write them. */
#include "common/duration.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Ten thousand years: sums of a few durations and a timestamp stay far from overflow. */
#define MAX_MILLIS INT64_C(315576000000000)
#define MAX_DIGITS 18

static const struct {
    int64_t millis;
    const char *names[5];
} units[] = {
    {1, {"ms", "milli", "millis", "millisecond", "milliseconds"}},
    {1000, {"s", "sec", "secs", "second", "seconds"}},
    {60000, {"m", "min", "mins", "minute", "minutes"}},
    {3600000, {"h", "hr", "hrs", "hour", "hours"}},
    {86400000, {"d", "day", "days"}},
};

static int64_t unit_millis(const char *text)
{
    size_t length = strcspn(text, " ");
    if (text[length + strspn(text + length, " ")] != '\0')
        return 0;
    for (size_t u = 0; u < sizeof units / sizeof *units; u++)
        for (size_t n = 0; n < sizeof units->names / sizeof *units->names && units[u].names[n]; n++)
            if (strlen(units[u].names[n]) == length && strncasecmp(units[u].names[n], text, length) == 0)
                return units[u].millis;
    return 0;
}

bool common_duration_parse(const char *text, int64_t *millis)
{
    const char *at = text + strspn(text, " ");
    bool negative = *at == '-';
    at += *at == '-' || *at == '+';

    __int128 amount = 0;
    int64_t divisor = 1;
    int digits = 0;
    for (bool fraction = false; isdigit((unsigned char)*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        if (++digits > MAX_DIGITS)
            return false;
        amount = amount * 10 + (*at - '0');
        divisor *= fraction ? 10 : 1;
    }
    int64_t unit = unit_millis(at + strspn(at, " "));
    amount *= unit;
    if (digits == 0 || unit == 0 || amount % divisor != 0 || amount / divisor > MAX_MILLIS)
        return false;
    *millis = (int64_t)(amount / divisor) * (negative ? -1 : 1);
    return true;
}
