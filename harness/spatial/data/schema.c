/* Creates, keeps and drops a run's schema. No DROP here cascades, so none can reach a user's object. */
#include "harness/spatial/data/schema.h"

#include "harness/core/cleanup.h"
#include "harness/core/progress.h"
#include "harness/spatial/data/companions.h"

#define NAME_PREFIX "assay_run_"

static const char ABANDONED_SCHEMAS[] =
    "SELECT nspname FROM pg_namespace "
    "WHERE nspname ~ '^" NAME_PREFIX "[0-9]+$' AND pg_has_role(nspowner, 'USAGE')"
    "  AND obj_description(oid, 'pg_namespace') = '" OWNERSHIP_COMMENT "'"
    "  AND NOT EXISTS (SELECT FROM " VISIT_LOCKS " AND nspname = '" NAME_PREFIX "' || objid)";

static const char OBSTACLE_TO_KEEPING[] =
    "SELECT CASE WHEN NOT has_schema_privilege(n.oid, 'CREATE') THEN 'this role cannot create in schema "
    "assay'"
    "            WHEN c.oid IS NULL THEN NULL"
    "            WHEN obj_description(c.oid, 'pg_class') IS DISTINCT FROM '" OWNERSHIP_COMMENT "'"
    "                THEN 'assay.positions exists, and Assay did not make it; rename it'"
    "            WHEN NOT pg_has_role(c.relowner, 'USAGE') THEN 'assay.positions belongs to another role' "
    "END "
    "FROM pg_namespace n LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'positions' "
    "WHERE n.nspname = 'assay'";

static bool drop(PGconn *db, const char *name, Error *error)
{
    return assay_companions_drop(db, name, error) &&
           assay_db_run(db, error, "DROP TABLE IF EXISTS %s.positions; DROP SCHEMA IF EXISTS %s", name, name);
}

/* May run on the signal thread, so it has its own connection, and first ends any statement in flight. */
static void remove_schema(void *argument)
{
    const Schema *schema = argument;
    Error error;
    OWNED_CONNECTION *db = assay_visit_dismiss(schema->visit, &error);
    if (!db || !drop(db, schema->name, &error))
        assay_warn("schema %s stays until `assay clean --dsn`: %s", schema->name, error.text);
}

bool assay_schema_open(Schema *schema, Visit *visit, bool disposable, Error *error)
{
    *schema = (Schema){.visit = visit};
    snprintf(schema->name, sizeof schema->name, NAME_PREFIX "%u", visit->key);
    visit->schema = schema->name;

    assay_cleanup_hold();
    bool created = assay_db_run(visit->keeper, error,
                                "CREATE SCHEMA %s; COMMENT ON SCHEMA %s IS '" OWNERSHIP_COMMENT "'",
                                schema->name, schema->name);
    if (created && !disposable)
        schema->removal = assay_cleanup_add(remove_schema, schema);
    assay_cleanup_release();
    return created ||
           assay_fail_within(error, "cannot create the run's schema, which takes CREATE on the database");
}

void assay_schema_close(Schema *schema)
{
    if (schema->visit) {
        /* It leaves first, or the server would log its dismissal as an error. */
        PQfinish(schema->visit->keeper);
        schema->visit->keeper = NULL;
    }
    assay_cleanup_run(schema->removal);
    *schema = (Schema){0};
}

static bool can_keep(PGconn *db, Error *error)
{
    OWNED char *obstacle = assay_db_value(db, OBSTACLE_TO_KEEPING, NULL, error);
    return obstacle && (!*obstacle || assay_fail(error, "%s", obstacle));
}

bool assay_schema_can_keep(const Schema *schema, Error *error)
{
    return can_keep(schema->visit->keeper, error) || assay_fail_within(error, "--keep");
}

bool assay_schema_keep(const Schema *schema, Error *error)
{
    OWNED_CONNECTION *db = assay_visit_connect(schema->visit, error);
    return (db && can_keep(db, error) &&
            assay_db_run(db, error,
                         "CREATE SCHEMA IF NOT EXISTS assay;"
                         "DROP TABLE IF EXISTS assay.positions;"
                         "ALTER TABLE %s.positions SET SCHEMA assay",
                         schema->name)) ||
           assay_fail_within(error, "--keep");
}

bool assay_schema_clean(const char *dsn, int *removed, Error *error)
{
    OWNED_CONNECTION *db = assay_db_connect(dsn, error);
    OWNED_RESULT *names = db ? assay_db_query(db, ABANDONED_SCHEMAS, NULL, error) : NULL;
    for (int row = 0; names && row < PQntuples(names); row++) {
        const char *name = PQgetvalue(names, row, 0);
        if (!drop(db, name, error))
            return assay_fail_within(error, "schema %s", name);
        printf("removed schema %s\n", name);
        ++*removed;
    }
    return names != NULL;
}
