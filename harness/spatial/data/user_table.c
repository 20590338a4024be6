/* Finds the user's table, defines `positions` over it, and takes the templates' parameters from its rows. */
#include "harness/spatial/data/user_table.h"

#include "harness/core/cleanup.h"
#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/spatial/data/table_units.h"

#include <stdlib.h>
#include <string.h>

#define SRID_ECEF "4978"

#define DESCRIBE_RELATION                                                                                    \
    "SELECT format('%I.%I', nspname, relname), pg_has_role(relowner, 'USAGE') AND relkind IN ('r', 'p', "    \
    "'m') "                                                                                                  \
    "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'm', 'v', "     \
    "'f') "

/* A name is read first as SQL would read it, and then letter for letter. */
static bool find_relation(UserTable *table, PGconn *db, const char *name, Error *error)
{
    Error as_sql = {.text = "there is no such table or view"};
    OWNED_RESULT *found = assay_db_query(db, DESCRIBE_RELATION "AND c.oid = to_regclass($1)", name, &as_sql);
    if (!found || PQntuples(found) != 1) {
        PQclear(found);
        found = assay_db_query(db,
                               DESCRIBE_RELATION "AND (nspname || '.' || relname = $1::text"
                                                 "     OR relname = $1::text AND pg_table_is_visible(c.oid))",
                               name, error);
    }
    if (!found || PQntuples(found) != 1)
        return found && assay_fail(error, "%s", as_sql.text);
    table->name = assay_copy(PQgetvalue(found, 0, 0));
    table->owned = *PQgetvalue(found, 0, 1) == 't';
    return true;
}

/* The server spells the bound anew, so it is safe in SQL, and "now" is one instant for every system. */
static bool read_bound(char **bound, PGconn *db, const char *option, const char *text, Error *error)
{
    *bound = text ? assay_db_value(db, "SELECT $1::timestamptz", text, error) : NULL;
    return *bound || !text || assay_fail_within(error, "%s", option);
}

static void define(UserTable *table)
{
    const char *time = table->mapping.quoted[ROLE_TIME];
    OWNED char *select_list = assay_mapping_select_list(&table->mapping);
    Buffer sql = {0};
    assay_buffer_print(&sql, "positions AS NOT MATERIALIZED (SELECT %s FROM %s", select_list, table->name);
    if (table->from)
        assay_buffer_print(&sql, " WHERE %s >= '%s'", time, table->from);
    if (table->to)
        assay_buffer_print(&sql, " %s %s < '%s'", table->from ? "AND" : "WHERE", time, table->to);
    assay_buffer_print(&sql, ")");
    free(table->definition);
    table->definition = assay_buffer_take(&sql);
}

static PGresult *ask(const UserTable *table, PGconn *db, const char *query, Error *error)
{
    OWNED char *sql = assay_format("WITH %s %s", table->definition, query);
    return assay_db_query(db, sql, NULL, error);
}

static int64_t integer_at(const PGresult *result, int column)
{
    return strtoll(PQgetvalue(result, 0, column), NULL, 10);
}

static bool survey_times(const UserTable *table, Dataset *dataset, PGconn *db, Error *error)
{
    OWNED_RESULT *times = ask(table, db,
                              "SELECT count(*),"
                              "  floor(1000 * extract(epoch FROM min(time) FILTER (WHERE isfinite(time)))),"
                              "  floor(1000 * extract(epoch FROM max(time) FILTER (WHERE isfinite(time)))) "
                              "FROM positions",
                              error);
    if (!times)
        return false;
    if (PQgetisnull(times, 0, 1))
        return assay_fail(error, "it has no rows with a time%s",
                          table->from || table->to ? " between --from and --to" : "");
    *dataset = assay_dataset_new(integer_at(times, 0), integer_at(times, 1), integer_at(times, 2) + 1);
    return true;
}

static bool survey_objects(const UserTable *table, Dataset *dataset, PGconn *db, Error *error)
{
    OWNED char *query =
        assay_format("SELECT count(*) OVER (), object_id FROM positions WHERE object_id IS NOT "
                     "NULL GROUP BY object_id ORDER BY object_id LIMIT %d",
                     FACT_ID_RANK);
    bool has_object = table->mapping.quoted[ROLE_OBJECT] != NULL;
    OWNED_RESULT *ids = has_object ? ask(table, db, query, error) : NULL;
    if (has_object && !ids)
        return false;
    Buffer text = {0};
    if (ids && PQntuples(ids) > 0) {
        assay_json_set_text(dataset->facts, "id_20", PQgetvalue(ids, PQntuples(ids) - 1, 1));
        int64_t count = integer_at(ids, 0);
        assay_buffer_print(&text, "%s object%s ", assay_figure_count((double)count).text,
                           count == 1 ? "" : "s");
    }
    assay_buffer_print(&text, "over %s h of %s", assay_figure_number((double)dataset->span_ms / 3600e3).text,
                       table->name);
    dataset->objects = assay_buffer_take(&text);
    return true;
}

/* For points in SRID 4978. Any others have the units of their own SRID. */
static bool survey_units(UserTable *table, PGconn *db, const TableRequest *request, double point[3],
                         Error *error)
{
    UnitsRequest units = {table->definition, request->units, assay_radius_of(point),
                          request->needs_satellites};
    if (!assay_table_units_settle(&table->mapping, db, &units, error))
        return false;
    if (table->mapping.units == UNITS_KM) {
        assay_say("%s is in km, and is read in metres", table->name);
        for (int axis = 0; axis < 3; axis++)
            point[axis] *= 1000;
        define(table);
    }
    return true;
}

static bool survey_track(UserTable *table, Dataset *dataset, PGconn *db, const TableRequest *request,
                         Error *error)
{
    OWNED_RESULT *first =
        ask(table, db,
            "SELECT ST_XMin(geom), ST_YMin(geom), ST_ZMin(geom), ST_SRID(geom), ST_Zmflag(geom) >= 2 "
            "FROM positions WHERE isfinite(time) AND abs(ST_XMin(geom) + ST_YMin(geom) + ST_ZMin(geom)) < "
            "'Infinity' AND (ST_XMin(geom), ST_YMin(geom), ST_ZMin(geom)) <> (0, 0, 0) "
            "ORDER BY time, 1, 2, 3 LIMIT 1",
            error);
    if (!first)
        return false;
    if (PQntuples(first) == 0)
        return assay_fail(error, "it has no points");
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = strtod(PQgetvalue(first, 0, axis), NULL);
    const char *srid = PQgetvalue(first, 0, 3);
    bool has_z = *PQgetvalue(first, 0, 4) == 't', is_ecef = has_z && strcmp(srid, SRID_ECEF) == 0;
    if (!is_ecef && (request->needs_satellites || request->units))
        return assay_fail(
            error,
            "its points are %s in SRID %s, and %s 3D in SRID " SRID_ECEF "; name a view that converts them%s",
            has_z ? "3D" : "2D", srid, request->needs_satellites ? "Assay's templates need" : "--units needs",
            request->needs_satellites ? ", or use --templates" : "");
    if (is_ecef && !survey_units(table, db, request, point, error))
        return false;
    assay_dataset_set_track(dataset, point);
    return true;
}

static bool survey_storage(const UserTable *table, Dataset *dataset, const Visit *visit, Error *error)
{
    dataset->storage = assay_copy("which is not a hypertable");
    if (!visit->features->versions[EXTENSION_TIMESCALEDB])
        return true;
    OWNED char *query = assay_format(
        "SELECT count(*), count(*) FILTER (WHERE is_compressed) FROM timescaledb_information.chunks "
        "WHERE format('%%I.%%I', hypertable_schema, hypertable_name) = $1"
        "  AND (range_end > '%s' AND range_start < '%s') IS NOT FALSE",
        assay_json_text(dataset->facts, "start"), assay_json_text(dataset->facts, "end"));
    OWNED_RESULT *chunks = assay_db_query(visit->keeper, query, table->name, error);
    if (chunks && integer_at(chunks, 0) > 0) {
        dataset->compressed = integer_at(chunks, 1) == integer_at(chunks, 0);
        free(dataset->storage);
        dataset->storage = assay_format("with %s of its %s chunks compressed", PQgetvalue(chunks, 0, 1),
                                        PQgetvalue(chunks, 0, 0));
    }
    return chunks != NULL;
}

/* Without this, a query would run on in the user's server after Ctrl-C. */
static void dismiss(void *visit)
{
    Error unreachable;
    PQfinish(assay_visit_dismiss(visit, &unreachable));
}

static bool survey(UserTable *table, Dataset *dataset, Visit *visit, const TableRequest *request,
                   Error *error)
{
    PGconn *db = visit->keeper;
    if (!find_relation(table, db, request->name, error) ||
        !assay_mapping_read(&table->mapping, db, table->name, request->columns, error))
        return false;
    if (request->needs_satellites && !table->mapping.quoted[ROLE_OBJECT])
        return assay_fail(error, "say which column is object_id with --columns object_id=NAME");
    define(table);
    assay_progress("reading %s", table->name);
    /* The parameters must not depend on the system under test. */
    return (!visit->features->has_executor || assay_db_set(db, ENABLE_SETTING, "off", error)) &&
           survey_times(table, dataset, db, error) && survey_objects(table, dataset, db, error) &&
           survey_track(table, dataset, db, request, error) && survey_storage(table, dataset, visit, error);
}

bool assay_user_table_open(UserTable *table, Dataset *dataset, Visit *visit, const TableRequest *request,
                           Error *error)
{
    table->dismissal = assay_cleanup_add(dismiss, visit);
    return read_bound(&table->from, visit->keeper, "--from", request->from, error) &&
           read_bound(&table->to, visit->keeper, "--to", request->to, error) &&
           (survey(table, dataset, visit, request, error) ||
            assay_fail_within(error, "--table %s", request->name));
}

void assay_user_table_close(UserTable *table)
{
    assay_cleanup_cancel(table->dismissal);
    free(table->name);
    assay_mapping_free(&table->mapping);
    free(table->from);
    free(table->to);
    free(table->definition);
    *table = (UserTable){0};
}
