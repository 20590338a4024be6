/* The settings that make each system, and the timing of one execution. */
#include "harness/spatial/session.h"

#include "harness/core/clock.h"
#include "harness/spatial/server/usage.h"

#include <stdlib.h>
#include <string.h>

#define NEVER_DISPATCH "2147483647"
#define ALWAYS_DISPATCH "1"
#define SQLSTATE_QUERY_CANCELED "57014"

/* Raises what a cautious default holds down, and never lowers what a server's owner has raised. */
static const char GENEROUS_SETTINGS[] =
    "SELECT set_config(name, greatest(setting::bigint, least_value)::text, false) "
    "FROM pg_settings JOIN (VALUES ('work_mem', 256 * 1024), ('max_parallel_workers_per_gather', 2)) "
    "    AS wanted (name, least_value) USING (name)";

static const char SPEED_SETTINGS[] =
    "SELECT name, current_setting(name) FROM pg_settings "
    "WHERE name IN ('shared_buffers', 'work_mem', 'effective_cache_size', 'random_page_cost',"
    "               'max_parallel_workers', 'max_parallel_workers_per_gather', 'pg_ecef.cache_size') "
    "UNION SELECT 'jit_available', pg_jit_available()::text ORDER BY name";

const char *assay_system_name(System system)
{
    static const char *const names[SYSTEMS] = {"stock", "cpu", "gpu"};
    return names[system];
}

const char *assay_system_obstacle(System system, const Features *features)
{
    if (system == SYSTEM_STOCK)
        return NULL;
    if (system == SYSTEM_GPU && !features->has_dispatch)
        return "the setting " DISPATCH_SETTING " does not exist on the server";
    if (!features->versions[EXTENSION_PG_ECEF])
        return "the database has no pg_ecef extension";
    return features->has_executor ? NULL : "the setting " ENABLE_SETTING " does not exist on the server";
}

static bool become(PGconn *db, const SessionSpec *spec, System system, Error *error)
{
    const Features *features = spec->schema->features;
    const char *threshold = system == SYSTEM_GPU ? ALWAYS_DISPATCH : NEVER_DISPATCH;
    return assay_features_activate(features, db, error) &&
           (!features->has_executor ||
            assay_db_set(db, ENABLE_SETTING, system == SYSTEM_STOCK ? "off" : "on", error)) &&
           (!features->has_dispatch || assay_db_set(db, DISPATCH_SETTING, threshold, error)) &&
           (system != SYSTEM_GPU || assay_db_set(db, DEVICE_SETTING, spec->device, error));
}

PGconn *assay_session_open(const SessionSpec *spec, System system, Error *error)
{
    PGconn *db = assay_schema_connect(spec->schema, error);
    if (db && become(db, spec, system, error) &&
        assay_db_run(db, error, "%s; SET jit = off; SET default_transaction_read_only = on",
                     GENEROUS_SETTINGS) &&
        assay_db_run(db, error, "SET statement_timeout = %lld",
                     (long long)(spec->timeout_ms < INT32_MAX ? spec->timeout_ms : INT32_MAX)))
        return db;
    PQfinish(db);
    return NULL;
}

json_object *assay_session_settings(PGconn *db, Error *error)
{
    /* pg_jit_available() is false while the setting is off. */
    OWNED_RESULT *result =
        assay_db_set(db, "jit", "on", error) ? assay_db_query(db, SPEED_SETTINGS, NULL, error) : NULL;
    json_object *settings = result ? json_object_new_object() : NULL;
    for (int row = 0; result && row < PQntuples(result); row++)
        assay_json_set_text(settings, PQgetvalue(result, row, 0), PQgetvalue(result, row, 1));
    return settings;
}

static bool is_timeout(const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    return state && strcmp(state, SQLSTATE_QUERY_CANCELED) == 0;
}

static void blame(PGconn *db, const PGresult *result, const char *prefix, const Statement *statement,
                  Error *error)
{
    if (PQresultStatus(result) == PGRES_FATAL_ERROR || !result)
        assay_db_blame(db, result, error);
    else
        assay_error_set(error, "a template must be one query that returns rows");
    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    if (position)
        assay_error_prefix(
            error, "%s:%d", statement->template->path,
            assay_statement_line(statement, strtol(position, NULL, 10) - (long)strlen(prefix)));
    else
        assay_error_prefix(error, "%s", statement->template->path);
}

Execution assay_session_execute(PGconn *db, const char *prefix, const Statement *statement, Error *error)
{
    OWNED char *sql = assay_format("%s%s", prefix, statement->sql);
    Execution execution = {0};
    double cpu_before = assay_usage_cpu_seconds(db), start = assay_clock_ms();
    /* Unlike PQexec, this refuses a second statement. */
    PGresult *result = PQexecParams(db, sql, 0, NULL, NULL, NULL, NULL, 0);
    execution.wall_ms = assay_clock_ms() - start;
    execution.cpu_seconds = assay_usage_cpu_seconds(db) - cpu_before;

    if (PQresultStatus(result) == PGRES_TUPLES_OK) {
        execution.rows = result;
        return execution;
    }
    execution.timed_out = is_timeout(result);
    blame(db, result, prefix, statement, error);
    PQclear(result);
    return execution;
}

bool assay_session_explain(PGconn *db, const Statement *statement, bool timing, Plan *plan, bool *timed_out,
                           Error *error)
{
    OWNED char *prefix =
        assay_format("EXPLAIN (ANALYZE, SETTINGS, TIMING %s, FORMAT JSON) ", timing ? "on" : "off");
    Execution execution = assay_session_execute(db, prefix, statement, error);
    OWNED_RESULT *rows = execution.rows;
    *timed_out = execution.timed_out;
    return rows && (assay_plan_read(plan, PQgetvalue(rows, 0, 0)) ||
                    assay_fail(error, "cannot read the output of EXPLAIN"));
}
