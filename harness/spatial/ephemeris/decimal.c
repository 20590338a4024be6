/* Rewrites a number as strtod reads it, refusing what only looks like one. */
#include "harness/spatial/ephemeris/decimal.h"

#include "harness/core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\u2212"
#define MAX_LENGTH 100

static const char *const ABSENT[] = {"", "NaN", "NA", "N/A", "#N/A", "NULL", "None", "\\N", "-"};
static const char *const GROUP_MARKS[] = {".", ",", " ", "'", "\u2019", "\u00A0", "\u202F"};

static char opposite(char mark)
{
    return mark == '.' ? ',' : '.';
}

char assay_decimal_mark(const char *text)
{
    double unused;
    bool point = assay_decimal_parse(text, '.', &unused), comma = assay_decimal_parse(text, ',', &unused);
    if (point == comma)
        return 0;
    return point ? '.' : ',';
}

static bool starts_group(const char *text, const char *mark)
{
    return strncmp(text, mark, strlen(mark)) == 0 && strspn(text + strlen(mark), DIGITS) == 3;
}

/* The mark between thousands that `text` starts with, or NULL. A number keeps to one. */
static const char *group_mark_at(const char *text, char decimal_mark)
{
    for (size_t i = 0; i < COUNT_OF(GROUP_MARKS) && *text != decimal_mark; i++)
        if (starts_group(text, GROUP_MARKS[i]))
            return GROUP_MARKS[i];
    return NULL;
}

bool assay_decimal_parse(const char *text, char mark, double *value)
{
    *value = NAN;
    for (size_t i = 0; i < COUNT_OF(ABSENT); i++)
        if (strcasecmp(text, ABSENT[i]) == 0)
            return true;
    if (strlen(text) > MAX_LENGTH)
        return false;

    char plain[MAX_LENGTH + 1], *out = plain;
    if (strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0) {
        *out++ = '-';
        text += strlen(MINUS_SIGN);
    } else if (*text == '-' || *text == '+') {
        *out++ = *text++;
    }
    size_t leading = strspn(text, DIGITS);
    bool may_group = leading >= 1 && leading <= 3 && *text != '0';
    out = mempcpy(out, text, leading);
    text += leading;
    const char *group = may_group ? group_mark_at(text, mark) : NULL;
    for (; group && starts_group(text, group); text += strlen(group) + 3)
        out = mempcpy(out, text + strlen(group), 3);
    if (text[strspn(text, DIGITS ".,eE+-")] || strchr(text, opposite(mark)))
        return false;
    memcpy(out, text, strlen(text) + 1);
    if (*out == mark)
        *out = '.';
    char *end;
    *value = strtod(plain, &end);
    return end > plain && !*end && isfinite(*value);
}

bool assay_decimal_parse_plain(const char *text, double *value)
{
    return !strchr(text, ' ') && assay_decimal_parse(text, strchr(text, ',') ? ',' : '.', value) &&
           !isnan(*value);
}
