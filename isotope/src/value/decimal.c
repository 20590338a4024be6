/* Decimal arithmetic: in 128 bits where the intermediate fits, in GMP where it does not. */
#include "value/decimal.h"

#include <gmp.h>
#include <sys/param.h>

#define E18 ((Decimal)1000000000000000000)
#define SIX_POWERS(from) (from), (from)*10, (from)*100, (from)*1000, (from)*10000, (from)*100000
#define EIGHTEEN_POWERS(from) SIX_POWERS(from), SIX_POWERS((from)*1000000), SIX_POWERS((from)*1000000000000)

const Decimal iso_powers_of_ten[] = {EIGHTEEN_POWERS((Decimal)1), EIGHTEEN_POWERS(E18), (E18 * E18),
                                     (E18 * E18) * 10, (E18 * E18) * 100};

typedef enum {
    WIDE_ADD,
    WIDE_MULTIPLY,
    WIDE_DIVIDE,
    WIDE_REMAINDER
} WideOperation;

static void wide_set(mpz_t wide, Decimal digits)
{
    Decimal magnitude = digits < 0 ? -digits : digits;
    mpz_import(wide, 1, -1, sizeof magnitude, 0, 0, &magnitude);
    if (digits < 0)
        mpz_neg(wide, wide);
}

static void wide_shift(mpz_t wide, int places)
{
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, places);
    mpz_mul(wide, wide, power);
    mpz_clear(power);
}

/* Rounds top / bottom, which are not negative, to a whole number in `top`. Both are overwritten. */
static void wide_divide(mpz_t top, mpz_t bottom)
{
    mpz_mul_2exp(top, top, 1);
    mpz_add(top, top, bottom);
    mpz_mul_2exp(bottom, bottom, 1);
    mpz_tdiv_q(top, top, bottom);
}

/* Flink rounds a quotient to 38 digits before it rounds it to its scale. */
static void wide_keep_38_digits(mpz_t top, mpz_t bottom)
{
    mpz_t whole;
    mpz_init(whole);
    int places = DECIMAL_MAX_PRECISION;
    for (mpz_tdiv_q(whole, top, bottom); places > 0 && mpz_sgn(whole); places--)
        mpz_tdiv_q_ui(whole, whole, 10);
    mpz_clear(whole);
    wide_shift(top, places);
    wide_divide(top, bottom);
    mpz_ui_pow_ui(bottom, 10, places);
}

/* Rounds top / bottom to a whole number. Both are overwritten. */
static bool wide_round(WideOperation operation, mpz_t top, mpz_t bottom, int precision, Decimal *result)
{
    int sign = mpz_sgn(top) * mpz_sgn(bottom);
    mpz_abs(top, top);
    mpz_abs(bottom, bottom);
    if (operation == WIDE_DIVIDE)
        wide_keep_38_digits(top, bottom);
    wide_divide(top, bottom);
    if (mpz_sizeinbase(top, 2) > 127)
        return false;
    Decimal magnitude = 0;
    mpz_export(&magnitude, NULL, -1, sizeof magnitude, 0, 0, top);
    *result = sign * magnitude;
    return iso_decimal_fits(*result, precision);
}

static bool wide_compute(WideOperation operation, Scaled a, Scaled b, Type type, Decimal *result)
{
    mpz_t x, y;
    mpz_inits(x, y, NULL);
    int scale = MAX(a.scale, b.scale);
    wide_set(x, a.digits);
    wide_set(y, b.digits);
    wide_shift(x, scale - a.scale);
    wide_shift(y, scale - b.scale);
    if (operation != WIDE_DIVIDE) {
        (operation == WIDE_ADD ? mpz_add : operation == WIDE_MULTIPLY ? mpz_mul : mpz_tdiv_r)(x, x, y);
        mpz_ui_pow_ui(y, 10, operation == WIDE_MULTIPLY ? 2 * scale : scale);
    }
    wide_shift(x, type.scale);
    bool fits = wide_round(operation, x, y, type.precision, result);
    mpz_clears(x, y, NULL);
    return fits;
}

static bool shift(Decimal digits, int places, Decimal *result)
{
    *result = digits;
    return places == 0 || digits == 0 ||
           (places <= DECIMAL_MAX_PRECISION &&
            !__builtin_mul_overflow(digits, iso_powers_of_ten[places], result));
}

static Decimal divide_rounding(Decimal top, Decimal bottom)
{
    Decimal quotient = top / bottom, rest = top % bottom;
    rest = rest < 0 ? -rest : rest;
    if (rest >= (bottom < 0 ? -bottom : bottom) - rest)
        quotient += (top < 0) == (bottom < 0) ? 1 : -1;
    return quotient;
}

bool iso_decimal_rescale(Scaled a, Type type, Decimal *result)
{
    int dropped = a.scale - type.scale;
    if (dropped > DECIMAL_MAX_PRECISION)
        *result = 0;
    else if (dropped > 0)
        *result = divide_rounding(a.digits, iso_powers_of_ten[dropped]);
    else if (!shift(a.digits, -dropped, result))
        return false;
    return iso_decimal_fits(*result, type.precision);
}

/* Brings both to the larger scale, if 128 bits allow it. */
static bool align(Scaled a, Scaled b, Scaled *x, Scaled *y)
{
    x->scale = y->scale = MAX(a.scale, b.scale);
    return shift(a.digits, x->scale - a.scale, &x->digits) && shift(b.digits, y->scale - b.scale, &y->digits);
}

bool iso_decimal_add(Scaled a, Scaled b, Type type, Decimal *result)
{
    Scaled x, y;
    if (!align(a, b, &x, &y) || __builtin_add_overflow(x.digits, y.digits, &x.digits))
        return wide_compute(WIDE_ADD, a, b, type, result);
    return iso_decimal_rescale(x, type, result);
}

bool iso_decimal_multiply(Scaled a, Scaled b, Type type, Decimal *result)
{
    Scaled product = {.scale = a.scale + b.scale};
    if (product.scale - type.scale > DECIMAL_MAX_PRECISION ||
        __builtin_mul_overflow(a.digits, b.digits, &product.digits))
        return wide_compute(WIDE_MULTIPLY, a, b, type, result);
    return iso_decimal_rescale(product, type, result);
}

bool iso_decimal_divide(Scaled a, Scaled b, Type type, Decimal *result)
{
    int places = type.scale + b.scale - a.scale;
    Decimal top;
    /* Below 37 digits, rounding twice cannot change the result. */
    if (places < 0 || !shift(a.digits, places, &top) || !iso_decimal_fits(top, DECIMAL_MAX_PRECISION - 1))
        return wide_compute(WIDE_DIVIDE, a, b, type, result);
    *result = divide_rounding(top, b.digits);
    return iso_decimal_fits(*result, type.precision);
}

bool iso_decimal_remainder(Scaled a, Scaled b, Type type, Decimal *result)
{
    Scaled x, y;
    if (!align(a, b, &x, &y))
        return wide_compute(WIDE_REMAINDER, a, b, type, result);
    x.digits %= y.digits;
    return iso_decimal_rescale(x, type, result);
}

int iso_decimal_compare(Scaled a, Scaled b)
{
    Scaled x, y;
    if (align(a, b, &x, &y))
        return (x.digits > y.digits) - (x.digits < y.digits);
    /* The one that overflowed has the larger magnitude. */
    if (a.scale < b.scale)
        return a.digits > 0 ? 1 : -1;
    return b.digits > 0 ? -1 : 1;
}
