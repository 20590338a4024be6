/* Reads whole numbers as people write them. */
#include "common/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_DIGITS 19
#define MAX_EXPONENT 18

static const struct {
    const char *name;
    int64_t factor;
} suffixes[] = {
    {"", 1},           {"k", 1000},       {"m", 1000000},    {"g", 1000000000},
    {"kib", 1L << 10}, {"mib", 1L << 20}, {"gib", 1L << 30},
};

/* What the text after the digits multiplies them by, or 0. */
static int64_t factor_of(const char *text)
{
    if (tolower((unsigned char)*text) == 'e') {
        const char *digits = text + 1 + (text[1] == '+');
        char *end;
        long exponent = strtol(digits, &end, 10);
        if (!isdigit((unsigned char)*digits) || *end || exponent > MAX_EXPONENT)
            return 0;
        int64_t factor = 1;
        while (exponent-- > 0)
            factor *= 10;
        return factor;
    }
    text += strspn(text, " ");
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (strcasecmp(text, suffixes[i].name) == 0)
            return suffixes[i].factor;
    return 0;
}

bool common_count_parse(const char *text, int64_t *count)
{
    __int128 amount = 0, divisor = 1;
    int digits = 0;
    bool fraction = false;
    const char *at = text + strspn(text, " ");
    for (;; at++) {
        if (isdigit((unsigned char)*at)) {
            if (++digits > MAX_DIGITS)
                return false;
            amount = amount * 10 + (*at - '0');
            divisor *= fraction ? 10 : 1;
        } else if (*at == '.' && !fraction) {
            fraction = true;
        } else if (*at != '_' || digits == 0 || !isdigit((unsigned char)at[1])) {
            break;
        }
    }
    int64_t factor = factor_of(at);
    amount *= factor;
    if (digits == 0 || factor == 0 || amount % divisor != 0 || amount / divisor > INT64_MAX)
        return false;
    *count = (int64_t)(amount / divisor);
    return true;
}
