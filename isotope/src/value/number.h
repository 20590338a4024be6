/* Numbers to and from text, in any locale, spelled as Java spells them. */
#pragma once

#include "value/decimal.h"

/* Enough for any of the writers, which return the end of what they wrote. */
#define NUMBER_TEXT_MAX 64

char *iso_integer_write(char *out, int64_t value);

/* The shortest digits that read back exactly: 1.0, 0.001, 1.0E7, NaN, Infinity. */
char *iso_double_write(char *out, double value);
char *iso_float_write(char *out, float value);

/* Every digit of the scale: 1.50. */
char *iso_decimal_write(char *out, Scaled value);

/* Without trailing zeros: 1.5, 9.08E+4. */
char *iso_decimal_write_short(char *out, Scaled value);

/* A sign, digits, a fraction and an exponent, each optional but for one digit. Digits past the 38th are cut,
 * and `exact` says whether they were all zero. The scale may be negative. */
bool iso_number_parse(Text text, Scaled *value, bool *exact);

/* False unless the text is a number that fits the type once rounded. */
bool iso_decimal_parse(Text text, Type type, Decimal *result);

/* Also NaN, Infinity and -Infinity. */
bool iso_double_parse(Text text, double *value);

/* The same, rounded once to the nearest FLOAT. */
bool iso_float_parse(Text text, double *value);

/* Such as 0x1.8p3. */
bool iso_double_parse_hex(Text text, double *value);

double iso_decimal_to_double(Scaled value);

/* The shortest digits of a finite double. */
Scaled iso_double_to_decimal(double value);
Scaled iso_float_to_decimal(float value);
