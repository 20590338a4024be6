/* No value passes through a double, so large integers stay exact. */
#include "harness/nexmark/events/values.h"

#include "harness/nexmark/events/event.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define DATE_LENGTH 10
#define EARLIEST_MS INT64_C(-62135596800000)
#define LATEST_MS INT64_C(253402300799999)

/* `places` digits stand before the point, and the rest must be zeros. Sums downward, where there is more
 * room. */
static bool sum_digits(const char *at, const char *end, long places, int64_t *negated)
{
    for (*negated = 0; at < end || (places > 0 && *negated != 0); places--) {
        at += at < end && *at == '.';
        int digit = at < end ? *at++ - '0' : 0;
        if (places <= 0 ? digit != 0
                        : __builtin_mul_overflow(*negated, 10, negated) ||
                              __builtin_sub_overflow(*negated, digit, negated))
            return false;
    }
    return true;
}

bool assay_value_integer(const Cell *cell, int64_t *value, bool *plain)
{
    bool negative = *cell->text == '-';
    const char *start = cell->text + negative;
    size_t whole = strspn(start, DIGITS);
    const char *end = start + whole;
    *plain &= cell->kind == CELL_EXACT && !*end;
    end += *end == '.' && isdigit((unsigned char)end[1]) ? 1 + strspn(end + 1, DIGITS) : 0;
    char *rest = (char *)end;
    bool scaled =
        (*end == 'e' || *end == 'E') && isdigit((unsigned char)end[1 + (end[1] == '+' || end[1] == '-')]);
    long exponent = scaled ? strtol(end + 1, &rest, 10) : 0;
    int64_t negated;
    if (whole == 0 || rest != cell->text + cell->length || exponent > INT32_MAX || exponent < INT32_MIN ||
        !sum_digits(start, end, (long)whole + exponent, &negated) || (!negative && negated == INT64_MIN))
        return false;
    *value = negative ? negated : -negated;
    return true;
}

static bool take_two_digits(const char **at, int most, int *value)
{
    if (strspn(*at, DIGITS) < 2)
        return false;
    *value = ((*at)[0] - '0') * 10 + (*at)[1] - '0';
    *at += 2;
    return *value <= most;
}

/* Z, +01, +0100 or +01:00. */
static bool read_zone(const char *at, int64_t *offset_ms)
{
    at += *at == ' ';
    if (toupper((unsigned char)*at) == 'Z')
        return !at[1];
    int sign = *at == '+' ? 1 : *at == '-' ? -1 : 0, hours, minutes = 0;
    at += sign != 0;
    if (!sign || !take_two_digits(&at, 18, &hours))
        return false;
    if (*at) {
        at += *at == ':';
        if (!take_two_digits(&at, 59, &minutes))
            return false;
    }
    *offset_ms = (int64_t)sign * (hours * 60 + minutes) * 60000;
    return !*at;
}

static bool read_timestamp(const Cell *cell, int64_t *time_ms, bool *plain)
{
    char local[TIMESTAMP_LENGTH + 7] = "";
    if (cell->kind != CELL_TEXT || cell->length <= DATE_LENGTH || strlen(cell->text) != cell->length)
        return false;
    size_t length = DATE_LENGTH + 1 + strspn(cell->text + DATE_LENGTH + 1, DIGITS ":.");
    if (length >= sizeof local)
        return false;
    memcpy(local, cell->text, length);
    *plain &= length == cell->length && length <= TIMESTAMP_LENGTH && local[DATE_LENGTH] == ' ' &&
              local[length - 1] != '.';
    if (toupper((unsigned char)local[DATE_LENGTH]) == 'T')
        local[DATE_LENGTH] = ' ';
    int64_t offset_ms = 0;
    if (!assay_timestamp_parse(local, time_ms) ||
        (length < cell->length && !read_zone(cell->text + length, &offset_ms)))
        return false;
    *time_ms -= offset_ms;
    return true;
}

bool assay_value_time(const Cell *cell, int64_t *time_ms, bool *plain)
{
    if (!read_timestamp(cell, time_ms, plain)) {
        *plain = false;
        if (!assay_value_integer(cell, time_ms, plain))
            return false;
    }
    return *time_ms >= EARLIEST_MS && *time_ms <= LATEST_MS;
}
