/* The checks that all formats of element sets share. */
#include "harness/spatial/ephemeris/element_sets.h"

#include "harness/spatial/ephemeris/decimal.h"

#include <ctype.h>
#include <string.h>

/* They stand for 10 to 33. I and O are left out, since they look like digits. */
static const char ALPHA_5[] = "ABCDEFGHJKLMNPQRSTUVWXYZ";

bool assay_catalogue_number_parse(const char *text, int32_t *number, Error *error)
{
    const char *letter = strlen(text) == 5 && strspn(text + 1, "0123456789") == 4
                             ? strchr(ALPHA_5, toupper((unsigned char)*text))
                             : NULL;
    double value;

    if (!assay_decimal_parse_plain(letter ? text + 1 : text, &value) || value < 0 || value >= 1e9 ||
        value != floor(value))
        return assay_fail(error, "expected a catalogue number such as 25544 or A0001, not \"%.20s\"", text);
    *number = (int32_t)value + (letter ? (int32_t)(letter - ALPHA_5 + 10) * 10000 : 0);
    return true;
}

bool assay_ephemeris_type_check(const char *text, Error *error)
{
    return (*text != '4' && *text != '6') ||
           assay_fail(error, "its ephemeris type %c is for %s, and SGP4 would misplace it", *text,
                      *text == '4' ? "SGP4-XP" : "a numerical model");
}

bool assay_element_set_check(const ElementSet *set, Error *error)
{
    const Elements *e = &set->values;

    if (!(e->motion >= 1e-3 && e->motion <= 20))
        return assay_fail(error, "a mean motion of %g turns a day is that of no satellite", e->motion);
    if (!(e->eccentricity >= 0 && e->eccentricity < 1))
        return assay_fail(error, "the eccentricity %g is not from 0 up to 1", e->eccentricity);
    if (!(e->inclination >= 0 && e->inclination <= 180))
        return assay_fail(error, "the inclination %g is not from 0 to 180 degrees", e->inclination);
    return fmax(fabs(e->node), fmax(fabs(e->perigee), fabs(e->anomaly))) <= 360 ||
           assay_fail(error, "an angle is beyond 360 degrees");
}
