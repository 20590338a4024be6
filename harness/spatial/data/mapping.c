/* Matches roles to a table's columns. Only names that the server has quoted reach any SQL. */
#include "harness/spatial/data/mapping.h"

#include "common/suggest.h"
#include "harness/spatial/ephemeris/headings.h"

#include <stdlib.h>
#include <string.h>

static const char READABLE_COLUMNS[] =
    "SELECT attname, quote_ident(attname), coalesce(base.typname, type.typname) "
    "FROM pg_attribute JOIN pg_type type ON type.oid = atttypid "
    "    LEFT JOIN pg_type base ON base.oid = type.typbasetype "
    "WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped"
    "  AND has_column_privilege(attrelid, attnum, 'SELECT') ORDER BY attnum";

enum {
    NAME,
    QUOTED_NAME,
    TYPE,
};

#define NONE (-1)
#define NUMBER_TYPES "float8", "float4", "numeric", "int8", "int4"

static const char *const TYPES[ROLES][6] = {
    [ROLE_TIME] = {"timestamptz", "timestamp"},
    [ROLE_GEOM] = {"geometry"},
    [ROLE_X] = {NUMBER_TYPES},
    [ROLE_Y] = {NUMBER_TYPES},
    [ROLE_Z] = {NUMBER_TYPES},
};

static bool suits(Role role, const PGresult *columns, int column)
{
    for (const char *const *type = TYPES[role]; *type; type++)
        if (strcmp(*type, PQgetvalue(columns, column, TYPE)) == 0)
            return true;
    return !*TYPES[role];
}

static int column_named(const PGresult *columns, const char *name)
{
    int found = NONE, alike = 0;
    for (int column = 0; column < PQntuples(columns); column++) {
        if (strcmp(PQgetvalue(columns, column, NAME), name) == 0)
            return column;
        if (strcasecmp(PQgetvalue(columns, column, NAME), name) == 0 && alike++ == 0)
            found = column;
    }
    return alike == 1 ? found : NONE;
}

/* A time or a geometry is known by its type, and an axis by a name such as "x_km". */
static int only_column_for(Role role, const PGresult *columns)
{
    int found = NONE, suited = 0;
    for (int column = 0; column < PQntuples(columns); column++)
        if (suits(role, columns, column) &&
            (role < ROLE_X || assay_headings_names(PQgetvalue(columns, column, NAME), role)) && suited++ == 0)
            found = column;
    return suited == 1 ? found : NONE;
}

static bool refuse_name(const PGresult *columns, const char *name, Error *error)
{
    Suggestion nearest = {.typed = name};
    for (int column = 0; column < PQntuples(columns); column++)
        common_suggest_offer(&nearest, PQgetvalue(columns, column, NAME));
    if (nearest.best)
        return assay_fail(error, "it has no column \"%s\"; did you mean %s?", name, nearest.best);
    return assay_fail(error, "it has no column \"%s\" that this role may read", name);
}

static bool choose(int *column, Role role, const PGresult *columns, const char *given, Error *error)
{
    *column = column_named(columns, given ? given : assay_role_name(role));
    bool suitable = *column != NONE && suits(role, columns, *column);
    if (!given && !suitable)
        *column = *TYPES[role] ? only_column_for(role, columns) : NONE;
    if (!given || suitable)
        return true;
    if (*column == NONE)
        return refuse_name(columns, given, error);
    return assay_fail(error, "%s needs a column of type %s, but \"%s\" is %s", assay_role_name(role),
                      *TYPES[role], given, PQgetvalue(columns, *column, TYPE));
}

static bool refuse_missing(Role role, const PGresult *columns, Error *error)
{
    OWNED_BUFFER names = {0};
    for (int column = 0; column < PQntuples(columns); column++)
        assay_buffer_print(&names, "%s%s", column ? ", " : "", PQgetvalue(columns, column, QUOTED_NAME));
    return assay_fail(error, "say which column is %s with --columns %s=NAME; it has %s",
                      assay_role_name(role), assay_role_name(role), names.bytes);
}

/* The point is either one geometry or three numbers. */
static bool choose_all(int chosen[ROLES], const PGresult *columns, const ColumnNames *given, Error *error)
{
    for (Role role = 0; role < ROLES; role++)
        if (!choose(&chosen[role], role, columns, given->names[role], error))
            return false;
    if (chosen[ROLE_TIME] == NONE)
        return refuse_missing(ROLE_TIME, columns, error);
    bool by_axes = given->names[ROLE_X] || given->names[ROLE_Y] || given->names[ROLE_Z];
    if (by_axes && given->names[ROLE_GEOM])
        return assay_fail(error, "--columns takes either geom, or x, y and z");
    if (!by_axes && chosen[ROLE_GEOM] != NONE) {
        chosen[ROLE_X] = chosen[ROLE_Y] = chosen[ROLE_Z] = NONE;
        return true;
    }
    chosen[ROLE_GEOM] = NONE;
    for (Role role = ROLE_X; role <= ROLE_Z; role++)
        if (chosen[role] == NONE)
            return refuse_missing(by_axes ? role : ROLE_GEOM, columns, error);
    return true;
}

static bool is_standard_name(const char *name)
{
    for (Role role = ROLE_TIME; role <= ROLE_GEOM; role++)
        if (strcmp(name, assay_role_name(role)) == 0)
            return true;
    return false;
}

/* The user's own templates may want any column by its own name. */
static char *other_columns(const PGresult *columns)
{
    Buffer list = {0};
    for (int column = 0; column < PQntuples(columns); column++)
        if (!is_standard_name(PQgetvalue(columns, column, NAME)))
            assay_buffer_print(&list, ", %s", PQgetvalue(columns, column, QUOTED_NAME));
    return assay_buffer_take(&list);
}

bool assay_mapping_read(Mapping *mapping, PGconn *db, const char *relation, const ColumnNames *given,
                        Error *error)
{
    OWNED_RESULT *columns = assay_db_query(db, READABLE_COLUMNS, relation, error);
    if (columns && PQntuples(columns) == 0)
        return assay_fail(error, "this role may not read it; it needs GRANT SELECT");
    int chosen[ROLES];
    if (!columns || !choose_all(chosen, columns, given, error))
        return false;
    *mapping = (Mapping){
        .others = other_columns(columns),
        .names = json_object_new_object(),
        .zoneless = strcmp(PQgetvalue(columns, chosen[ROLE_TIME], TYPE), "timestamp") == 0,
    };
    for (Role role = 0; role < ROLES; role++) {
        if (chosen[role] == NONE)
            continue;
        mapping->quoted[role] = assay_copy(PQgetvalue(columns, chosen[role], QUOTED_NAME));
        assay_json_set_text(mapping->names, assay_role_name(role), PQgetvalue(columns, chosen[role], NAME));
    }
    return true;
}

void assay_mapping_free(Mapping *mapping)
{
    for (Role role = 0; role < ROLES; role++)
        free(mapping->quoted[role]);
    free(mapping->others);
    json_object_put(mapping->names);
    *mapping = (Mapping){0};
}

/* A point is scaled axis by axis, which pg_ecef can do in batches. */
static char *geometry_in_metres(const Mapping *mapping)
{
    const char *geom = mapping->quoted[ROLE_GEOM];
    bool scaled = mapping->units == UNITS_KM;
    if (geom && !scaled)
        return assay_copy(geom);
    if (geom && !mapping->only_points)
        return assay_format("ST_Scale(%s, 1000, 1000, 1000)", geom);
    Buffer point = {0};
    assay_buffer_print(&point, "ST_SetSRID(ST_MakePoint(");
    for (Role role = ROLE_X; role <= ROLE_Z; role++) {
        if (geom)
            assay_buffer_print(&point, "ST_%c(%s)", "XYZ"[role - ROLE_X], geom);
        else
            assay_buffer_print(&point, "%s", mapping->quoted[role]);
        assay_buffer_print(&point, "%s%s", scaled ? "::float8 * 1000" : "",
                           role < ROLE_Z ? ", " : "), 4978)");
    }
    return assay_buffer_take(&point);
}

char *assay_mapping_select_list(const Mapping *mapping)
{
    const char *object = mapping->quoted[ROLE_OBJECT], *orbit = mapping->quoted[ROLE_ORBIT];
    OWNED char *geom = geometry_in_metres(mapping);
    Buffer list = {0};
    assay_buffer_print(&list, "%s AS time", mapping->quoted[ROLE_TIME]);
    if (object)
        assay_buffer_print(&list, ", %s AS object_id", object);
    assay_buffer_print(&list, ", %s AS orbit, %s AS geom%s", orbit ? orbit : "'all'::text", geom,
                       mapping->others);
    return assay_buffer_take(&list);
}
