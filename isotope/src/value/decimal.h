/* Exact decimal arithmetic. Results round half away from zero; false means that one does not fit its type. */
#pragma once

#include "value/type.h"

typedef struct {
    Decimal digits;
    int scale;
} Scaled;

extern const Decimal iso_powers_of_ten[DECIMAL_MAX_PRECISION + 1];

static inline bool iso_decimal_fits(Decimal digits, int precision)
{
    return digits < iso_powers_of_ten[precision] && digits > -iso_powers_of_ten[precision];
}

bool iso_decimal_rescale(Scaled a, Type type, Decimal *result);
bool iso_decimal_add(Scaled a, Scaled b, Type type, Decimal *result);
bool iso_decimal_multiply(Scaled a, Scaled b, Type type, Decimal *result);

/* `b` is not zero. */
bool iso_decimal_divide(Scaled a, Scaled b, Type type, Decimal *result);
bool iso_decimal_remainder(Scaled a, Scaled b, Type type, Decimal *result);

int iso_decimal_compare(Scaled a, Scaled b);
