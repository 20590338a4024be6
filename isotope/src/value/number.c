/* Numbers to and from text. */
#include "value/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/word.h"

#define EXACT_INTEGERS (INT64_C(1) << 53)
#define EXACT_POWERS 22 /* 1e22 is the last power of ten that a double holds exactly */
#define EXPONENT_CAP 100000

/* The eight digits of a number below 10^8, one per byte, the first in the lowest. */
static uint64_t spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | (value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - tens * 10) << 8;
}

static char *write_unsigned(char *out, uint64_t value)
{
    uint64_t digits = spread_digits(value % 100000000);
    int zeros = 0;
    if (value >= 100000000)
        out = write_unsigned(out, value / 100000000);
    else
        zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    digits = (digits | EACH_BYTE('0')) >> 8 * zeros;
    memcpy(out, &digits, sizeof digits);
    return out + 8 - zeros;
}

char *iso_integer_write(char *out, int64_t value)
{
    *out = '-';
    return write_unsigned(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* A number as its sign, its digits, and how many of those stand before the point. */
typedef struct {
    char digits[NUMBER_TEXT_MAX];
    int count, whole;
    bool negative;
} Digits;

static char *write_magnitude(char *out, Decimal magnitude)
{
    if (magnitude <= UINT64_MAX)
        return write_unsigned(out, (uint64_t)magnitude);
    out = write_magnitude(out, magnitude / 100000000);
    uint64_t digits = spread_digits((uint64_t)(magnitude % 100000000)) | EACH_BYTE('0');
    return mempcpy(out, &digits, sizeof digits);
}

static void to_digits(Scaled value, bool trim, Digits *number)
{
    number->negative = value.digits < 0;
    char *end = write_magnitude(number->digits, number->negative ? -value.digits : value.digits);
    number->count = (int)(end - number->digits);
    number->whole = trim && value.digits == 0 ? 1 : number->count - value.scale;
    while (trim && number->count > 1 && number->digits[number->count - 1] == '0')
        number->count--;
}

static char *write_plain(char *out, const Digits *number, int whole, int least_fraction)
{
    if (number->negative)
        *out++ = '-';
    if (whole <= 0)
        *out++ = '0';
    for (int at = MIN(whole, 0); at < MAX(number->count, whole + least_fraction); at++) {
        if (at == whole)
            *out++ = '.';
        *out++ = at >= 0 && at < number->count ? number->digits[at] : '0';
    }
    return out;
}

char *iso_decimal_write(char *out, Scaled value)
{
    Digits number;
    to_digits(value, false, &number);
    return write_plain(out, &number, number.whole, 0);
}

char *iso_decimal_write_short(char *out, Scaled value)
{
    Digits number;
    to_digits(value, true, &number);
    if (number.whole <= number.count && number.whole > -6)
        return write_plain(out, &number, number.whole, 0);
    out = stpcpy(write_plain(out, &number, 1, 0), number.whole > 0 ? "E+" : "E");
    return iso_integer_write(out, number.whole - 1);
}

static char *write_real(char *out, double value, bool single)
{
    if (!isfinite(value))
        return stpcpy(out, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    Digits number;
    to_digits(single ? iso_float_to_decimal((float)value) : iso_double_to_decimal(value), true, &number);
    number.negative = signbit(value);
    if (number.whole > -3 && number.whole <= 7)
        return write_plain(out, &number, number.whole, 1);
    return iso_integer_write(stpcpy(write_plain(out, &number, 1, 1), "E"), number.whole - 1);
}

char *iso_double_write(char *out, double value)
{
    return write_real(out, value, false);
}

char *iso_float_write(char *out, float value)
{
    return write_real(out, value, true);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool parse_exponent(const char *at, const char *end, int *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if ((*at | 0x20) != 'e' || ++at == end)
        return false;
    bool negative = *at == '-';
    at += *at == '-' || *at == '+';
    if (at == end)
        return false;
    for (; at < end && is_digit(*at); at++)
        *exponent = MIN(*exponent * 10 + (*at - '0'), EXPONENT_CAP);
    *exponent *= negative ? -1 : 1;
    return at == end;
}

/* `cut` is the first digit that did not fit. */
static bool parse_number(Text text, Scaled *value, bool *exact, int *cut)
{
    if (text.length == 0 || text.length > EXPONENT_CAP)
        return false;
    const char *at = text.bytes, *end = at + text.length;
    bool negative = *at == '-', fraction = false, any = false;
    at += *at == '-' || *at == '+';
    *value = (Scaled){0};
    *exact = true;
    *cut = -1;
    for (; at < end && (is_digit(*at) || (*at == '.' && !fraction)); at++) {
        if (*at == '.') {
            fraction = true;
        } else if (value->digits < iso_powers_of_ten[DECIMAL_MAX_PRECISION - 1]) {
            value->digits = value->digits * 10 + (*at - '0');
            value->scale += fraction;
            any = true;
        } else {
            value->scale -= !fraction;
            *exact &= *at == '0';
            *cut = *cut < 0 ? *at - '0' : *cut;
        }
    }
    int exponent;
    if (!any || !parse_exponent(at, end, &exponent))
        return false;
    value->scale -= exponent;
    value->digits *= negative ? -1 : 1;
    return true;
}

bool iso_number_parse(Text text, Scaled *value, bool *exact)
{
    int cut;
    return parse_number(text, value, exact, &cut);
}

bool iso_decimal_parse(Text text, Type type, Decimal *result)
{
    Scaled value;
    bool exact;
    int cut;
    if (!parse_number(text, &value, &exact, &cut))
        return false;
    if (cut >= 5 && value.scale == type.scale)
        value.digits += value.digits < 0 ? -1 : 1;
    return iso_decimal_rescale(value, type, result);
}

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_NUMERIC_MASK, "C", NULL);
}

static locale_t the_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return c_locale;
}

static double parse_in_c_locale(const char *text, char **end)
{
    return strtod_l(text, end, the_c_locale());
}

/* When the digits and the power of ten are both exact doubles, one operation rounds correctly. */
static bool convert_quickly(Scaled value, double *result)
{
    if (value.digits > EXACT_INTEGERS || value.digits < -EXACT_INTEGERS || abs(value.scale) > EXACT_POWERS)
        return false;
    double digits = (double)(int64_t)value.digits, power = (double)iso_powers_of_ten[abs(value.scale)];
    *result = value.scale < 0 ? digits * power : digits / power;
    return true;
}

/* The quotient has more bits than a double, and its last says whether anything was left over, so it rounds as
 * the exact one would. */
static bool convert_by_dividing(Scaled value, double *result)
{
    const int most_scale = 19; /* the power fits a word */

    if (value.digits > INT64_MAX || value.digits < -INT64_MAX || value.scale < 0 || value.scale > most_scale)
        return false;

    uint64_t digits = (uint64_t)llabs((int64_t)value.digits),
             power = (uint64_t)iso_powers_of_ten[value.scale];
    int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(power);
    unsigned __int128 dividend = (unsigned __int128)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / power);

    *result = copysign(ldexp((double)(quotient | ((uint64_t)dividend != quotient * power)), -shift),
                       (double)(int64_t)value.digits);
    return true;
}

double iso_decimal_to_double(Scaled value)
{
    double result;
    if (convert_quickly(value, &result) || convert_by_dividing(value, &result))
        return result;
    char text[2 * NUMBER_TEXT_MAX];
    *iso_integer_write(stpcpy(iso_decimal_write(text, (Scaled){value.digits, 0}), "e"), -value.scale) = '\0';
    return parse_in_c_locale(text, NULL);
}

static bool is_word(Text text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.bytes, word, text.length) == 0;
}

bool iso_double_parse(Text text, double *value)
{
    Scaled number;
    bool exact;
    if (!iso_number_parse(text, &number, &exact)) {
        *value = is_word(text, "Infinity") || is_word(text, "+Infinity") ? INFINITY
                 : is_word(text, "-Infinity")                            ? -INFINITY
                                                                         : NAN;
        return !isnan(*value) || is_word(text, "NaN");
    }
    if (exact) {
        *value = copysign(iso_decimal_to_double(number), text.bytes[0] == '-' ? -1 : 1);
        return true;
    }
    char *whole = iso_format("%.*s", (int)text.length, text.bytes);
    *value = parse_in_c_locale(whole, NULL);
    iso_free(whole);
    return true;
}

bool iso_float_parse(Text text, double *value)
{
    if (!iso_double_parse(text, value))
        return false;

    /* Rounding twice goes wrong only for a double that lies halfway between two floats. */
    if (isfinite(*value) && (float)nextafter(*value, -INFINITY) != (float)nextafter(*value, INFINITY)) {
        char *whole = iso_format("%.*s", (int)text.length, text.bytes);

        *value = strtof_l(whole, NULL, the_c_locale());
        iso_free(whole);
    }
    *value = (float)*value;
    return true;
}

bool iso_double_parse_hex(Text text, double *value)
{
    char copy[NUMBER_TEXT_MAX], *end;
    if (text.length == 0 || text.length >= sizeof copy)
        return false;
    *(char *)mempcpy(copy, text.bytes, text.length) = '\0';
    if (!strpbrk(copy, "xX") || !strpbrk(copy, "pP"))
        return false;
    *value = parse_in_c_locale(copy, &end);
    return end == copy + text.length && !isnan(*value);
}

static Scaled round_to_digits(double value, int digits)
{
    char text[NUMBER_TEXT_MAX];

    snprintf(text, sizeof text, "%.*e", digits - 1, fabs(value));

    const char *exponent = strchr(text, 'e');
    Scaled rounded = {0, digits - 1 - (int)strtol(exponent + 1, NULL, 10)};
    for (const char *at = text; at < exponent; at++)
        rounded.digits = is_digit(*at) ? rounded.digits * 10 + (*at - '0') : rounded.digits;
    rounded.digits *= value < 0 ? -1 : 1;
    return rounded;
}

Scaled iso_double_to_decimal(double value)
{
    /* Most doubles in events have a few decimals, and those need no printf. */
    for (int scale = 0; scale <= 6 && fabs(value) < 1e9; scale += 3) {
        Scaled guess = {llround(value * (double)iso_powers_of_ten[scale]), scale};
        if (iso_decimal_to_double(guess) == value)
            return guess;
    }
    for (int digits = isnormal(value) ? 15 : 2;; digits++) {
        Scaled guess = round_to_digits(value, digits);
        if (digits == 17 || iso_decimal_to_double(guess) == value)
            return guess;
    }
}

Scaled iso_float_to_decimal(float value)
{
    Scaled guess = {fabsf(value) < 1e4F ? llround(value * 100.0) : 0, 2};

    for (int digits = isnormal(value) ? 6 : 2; (float)iso_decimal_to_double(guess) != value; digits++)
        guess = round_to_digits(value, digits);
    return guess;
}
