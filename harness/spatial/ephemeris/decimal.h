/* Numbers with a decimal point or a decimal comma, and with marks between their thousands. */
#pragma once

#include <stdbool.h>

/* The decimal mark that the text proves, '.' or ','. 0 for "1234", and for "1,234", which could be either. */
char assay_decimal_mark(const char *text);

/* A blank, "NaN", "NULL" and the like give NaN. Other marks must stand between groups of three digits. */
bool assay_decimal_parse(const char *text, char mark, double *value);
/* A number that has no marks between its thousands, and so may have either decimal mark. A blank is none. */
bool assay_decimal_parse_plain(const char *text, double *value);
