/* The units of time that functions name. */
#pragma once

#include "expr/function.h"
#include "value/timestamp.h"

typedef enum {
    UNIT_MILLENNIUM,
    UNIT_CENTURY,
    UNIT_DECADE,
    UNIT_YEAR,
    UNIT_QUARTER,
    UNIT_MONTH,
    UNIT_WEEK,
    UNIT_DAY,
    UNIT_HOUR,
    UNIT_MINUTE,
    UNIT_SECOND,
    UNIT_MILLISECOND,
    UNIT_MICROSECOND,
    UNIT_NANOSECOND,
    UNIT_DOW, /* these have no length */
    UNIT_DOY,
    UNIT_ISODOW,
    UNIT_ISOYEAR,
    UNIT_EPOCH,
} Unit;

/* A unit is some months or some milliseconds long. */
typedef struct {
    const char *name;
    int months;
    int64_t millis;
} UnitLength;

extern const UnitLength iso_units[];

/* Moves the unit from the first or the last argument to the variant. It must lie in a range. */
Unit iso_take_unit(Expr *call, int argument, Unit first, Unit last);

/* A day that the new month lacks becomes its last. */
int64_t iso_add_months(int64_t millis, int64_t months);

/* time_arithmetic.c: the Scalar of any time and an interval, in either order. It subtracts unless the variant
 * is 0. */
bool iso_add_interval(const Call *call, const Cell *args, Cell *result);
