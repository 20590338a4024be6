/* The units of time that functions name. */
#include "expr/time_unit.h"

#include <strings.h>
#include <sys/param.h>

#include "expr/characters.h"

const UnitLength iso_units[] = {
    {"MILLENNIUM", 12000, 0},
    {"CENTURY", 1200, 0},
    {"DECADE", 120, 0},
    {"YEAR", 12, 0},
    {"QUARTER", 3, 0},
    {"MONTH", 1, 0},
    {"WEEK", 0, 7 * MILLIS_PER_DAY},
    {"DAY", 0, MILLIS_PER_DAY},
    {"HOUR", 0, MILLIS_PER_HOUR},
    {"MINUTE", 0, MILLIS_PER_MINUTE},
    {"SECOND", 0, MILLIS_PER_SECOND},
    {"MILLISECOND", 0, 1},
    {"MICROSECOND", 0, 0},
    {"NANOSECOND", 0, 0},
    {"DOW", 0, 0},
    {"DOY", 0, 0},
    {"ISODOW", 0, 0},
    {"ISOYEAR", 0, 0},
    {"EPOCH", 0, 0},
};

Unit iso_take_unit(Expr *call, int argument, Unit first, Unit last)
{
    Text text = iso_constant_argument(call, argument).text;

    text_skip_word(&text, TEXT_OF("SQL_TSI_"), true);

    const char *written = iso_format("%.*s", (int)text.length, text.bytes);
    const char *name = strcasecmp(written, "DAYOFWEEK") == 0   ? "DOW"
                       : strcasecmp(written, "DAYOFYEAR") == 0 ? "DOY"
                                                               : written;
    for (Unit unit = first; unit <= last; unit++) {
        if (strcasecmp(name, iso_units[unit].name) != 0)
            continue;
        call->args += argument == 0;
        call->arg_count--;
        call->variant = (int)unit;
        return unit;
    }
    iso_raise(ISO_ERROR_PLAN, "%s does not know the unit %s", call->name, written);
}

int64_t iso_add_months(int64_t millis, int64_t months)
{
    CivilTime time = iso_timestamp_split(millis);

    months += time.year * 12 + time.month - 1;
    time.year = iso_floor_divide(months, 12);
    time.month = (int)iso_floor_modulo(months, 12) + 1;
    time.day = MIN(time.day, iso_days_in_month(time.year, time.month));
    return iso_timestamp_join(time);
}
