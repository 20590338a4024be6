/* Takes the units from the columns' names, --units or the first point, and holds every point against them. */
#include "harness/spatial/data/table_units.h"

#include "harness/core/progress.h"
#include "harness/spatial/ephemeris/headings.h"

#include <stdlib.h>

/* As in a file, three zeros or a NaN are no position. */
static const char RADII[] =
    "SELECT min(radius), max(radius), bool_and(is_point) FROM ("
    "  SELECT CASE WHEN abs(ST_XMin(geom)) + abs(ST_YMin(geom)) + abs(ST_ZMin(geom)) < 'Infinity'"
    "         THEN nullif(ST_3DDistance(ST_MakePoint(ST_XMin(geom), ST_YMin(geom), ST_ZMin(geom)),"
    "                                   ST_MakePoint(0, 0, 0)), 0) END AS radius,"
    "         GeometryType(geom) = 'POINT' AS is_point FROM positions) points";

static bool read_names(Mapping *mapping, bool needs_satellites, Error *error)
{
    for (Role role = ROLE_GEOM; role <= ROLE_Z; role++) {
        const char *name = assay_json_text(mapping->names, assay_role_name(role));
        if (name && ((needs_satellites && !assay_headings_check_frame(name, error)) ||
                     !assay_headings_read_axis(name, &mapping->units, error)))
            return false;
    }
    return true;
}

static bool check_range(const PGresult *radii, Units units, Error *error)
{
    return PQgetisnull(radii, 0, 0) ||
           (assay_units_check_radius(units, strtod(PQgetvalue(radii, 0, 0), NULL), error) &&
            assay_units_check_radius(units, strtod(PQgetvalue(radii, 0, 1), NULL), error));
}

bool assay_table_units_settle(Mapping *mapping, PGconn *db, const UnitsRequest *request, Error *error)
{
    if (!read_names(mapping, request->needs_satellites, error))
        return false;
    bool guessed = !mapping->units && !request->hint;
    if (!assay_units_settle(&mapping->units, request->hint, request->first_radius, error))
        return false;
    OWNED char *sql = assay_format("WITH %s %s", request->definition, RADII);
    OWNED_RESULT *radii = assay_db_query(db, sql, NULL, error);
    if (!radii)
        return false;
    mapping->only_points = *PQgetvalue(radii, 0, 2) == 't';

    Error objection;
    if (check_range(radii, mapping->units, &objection))
        return true;
    if (request->needs_satellites)
        return assay_fail(error, "%s", objection.text);
    if (guessed)
        mapping->units = UNITS_M;
    if (!check_range(radii, mapping->units, &objection))
        assay_warn("%s", objection.text);
    return true;
}
