/* Satellites keep to a range of radii, which tells the units of a position and exposes wrong ones. */
#include "harness/spatial/ephemeris/units.h"

#include <math.h>

const char *assay_units_name(Units units)
{
    return units == UNITS_KM ? "km" : "m";
}

bool assay_units_settle(Units *units, Units hint, double radius, Error *error)
{
    if (hint && *units && hint != *units)
        return assay_fail(error, "it is in %s, against --units", assay_units_name(*units));
    if (!*units)
        *units = hint ? hint : radius < LEAST_RADIUS ? UNITS_KM : UNITS_M;
    return true;
}

bool assay_units_check_radius(Units units, double radius, Error *error)
{
    double metres = units == UNITS_KM ? radius * 1000 : radius;
    return (metres >= LEAST_RADIUS && metres <= GREATEST_RADIUS) ||
           assay_fail(error, "read in %s, a position is %.6g km from the Earth's centre, %s; check its units",
                      assay_units_name(units), metres / 1000,
                      metres < LEAST_RADIUS ? "inside the Earth" : "where no satellite is");
}

double assay_radius_of(const double xyz[3])
{
    return hypot(hypot(xyz[0], xyz[1]), xyz[2]);
}

void assay_round_to_micrometres(double metres[3])
{
    for (int axis = 0; axis < 3; axis++)
        metres[axis] = round(metres[axis] * 1e6) / 1e6;
}
