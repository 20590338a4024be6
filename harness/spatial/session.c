/* The settings that make each system, and the timing of one execution. */
#include "harness/spatial/session.h"

#include "harness/core/clock.h"
#include "harness/spatial/query/answer.h"
#include "harness/spatial/server/budget.h"
#include "harness/spatial/server/usage.h"

#include <stdlib.h>
#include <string.h>

#define NEVER_DISPATCH "2147483647"
#define ALWAYS_DISPATCH "1"
#define SQLSTATE_QUERY_CANCELED "57014"

#define NO_SETUP_TIME "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'pg_ecef.setup_time'"

/* Raises what a cautious default holds down, and never lowers what a server's owner has raised. */
#define GENEROUS_SETTINGS                                                                                    \
    "SELECT set_config(name, greatest(setting::bigint, least_value)::text, false) FROM pg_settings "         \
    "JOIN (VALUES ('work_mem', coalesce(current_setting('" WORK_MEM_SETTING "', true)::int, %d)),"           \
    "             ('max_parallel_workers_per_gather', 2)) AS wanted (name, least_value) USING (name)"

static const char SPEED_SETTINGS[] =
    "SELECT name, current_setting(name) FROM pg_settings "
    "WHERE name IN ('shared_buffers', 'work_mem', 'effective_cache_size', 'random_page_cost',"
    "               'max_parallel_workers', 'max_parallel_workers_per_gather', 'pg_ecef.cache_size') "
    "UNION SELECT 'jit_available', pg_jit_available()::text ORDER BY name";

static const char RESET_SCHEMA[] =
    "SELECT pg_ecef_cache_reset(oid) FROM pg_class "
    "WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = $1::regclass)";

const char *assay_system_name(SystemKind system)
{
    static const char *const names[SYSTEMS] = {"stock", "cpu", "gpu"};
    return names[system];
}

static char *lacking(const char *setting)
{
    return setting ? assay_format("the setting %s does not exist on the server", setting) : NULL;
}

char *assay_system_obstacle(const SessionSpec *spec, SystemKind system)
{
    const Features *features = spec->visit->features;
    if (system == SYSTEM_STOCK)
        return NULL;
    if (spec->other_gpu)
        return system == SYSTEM_GPU ? lacking(assay_other_gpu_missing_setting(spec->other_gpu, features))
                                    : NULL;
    if (system == SYSTEM_GPU && !features->has_dispatch)
        return lacking(DISPATCH_SETTING);
    if (!features->versions[EXTENSION_PG_ECEF])
        return assay_format("the database has no pg_ecef extension%s",
                            system == SYSTEM_GPU ? "; for another GPU extension, give --gpu-pattern" : "");
    return lacking(features->has_executor ? NULL : ENABLE_SETTING);
}

static bool become(PGconn *db, const SessionSpec *spec, SystemKind system, Error *error)
{
    const Features *features = spec->visit->features;
    bool on_device = system == SYSTEM_GPU,
         batched = system != SYSTEM_STOCK && features->versions[EXTENSION_PG_ECEF];
    return assay_features_activate(features, db, error) &&
           (!features->has_executor || assay_db_set(db, ENABLE_SETTING, batched ? "on" : "off", error)) &&
           (!batched || !spec->takes_few_rows || assay_db_run(db, error, NO_SETUP_TIME)) &&
           (!features->has_dispatch ||
            assay_db_set(db, DISPATCH_SETTING, on_device ? ALWAYS_DISPATCH : NEVER_DISPATCH, error)) &&
           (!on_device || !features->has_executor || assay_db_set(db, DEVICE_SETTING, spec->device, error)) &&
           (!spec->other_gpu || assay_other_gpu_switch(spec->other_gpu, features, db, on_device, error));
}

PGconn *assay_session_open(const SessionSpec *spec, SystemKind system, Error *error)
{
    PGconn *db = assay_visit_connect(spec->visit, error);
    if (db && assay_db_run(db, error, GENEROUS_SETTINGS "; SET jit = off", MOST_WORK_MIB * 1024) &&
        become(db, spec, system, error) &&
        assay_db_run(
            db, error,
            "SET default_transaction_read_only = on; SET default_transaction_isolation = 'repeatable read';"
            "SET client_min_messages = warning; SET statement_timeout = %lld",
            (long long)(spec->timeout_ms < INT32_MAX ? spec->timeout_ms : INT32_MAX)))
        return db;
    PQfinish(db);
    return NULL;
}

bool assay_session_hold(PGconn *db, const Statement *statement, char **snapshot, Error *error)
{
    if (!assay_db_run(db, error, "BEGIN") ||
        (*snapshot && !assay_db_run(db, error, "SET TRANSACTION SNAPSHOT %s", *snapshot)))
        return false;
    OWNED_RESULT *plan = assay_session_execute(db, "EXPLAIN ", statement, error).rows;
    if (plan && !*snapshot)
        *snapshot = assay_db_value(db, "SELECT quote_literal(pg_export_snapshot())", NULL, error);
    return plan && *snapshot;
}

bool assay_session_release(PGconn *db, Error *error)
{
    return assay_db_run(db, error, "COMMIT");
}

/* A role that may not empty the cache can still go without it. */
bool assay_session_chill(PGconn *db, const SessionSpec *spec, Error *error)
{
    if (!spec->table)
        return assay_db_set(db, USE_CACHE_SETTING, "off", error);
    OWNED_RESULT *dropped =
        assay_db_query(db, spec->has_companions ? RESET_SCHEMA : "SELECT pg_ecef_cache_reset($1::regclass)",
                       spec->table, error);
    return dropped != NULL;
}

bool assay_session_thaw(PGconn *db, const SessionSpec *spec, Error *error)
{
    return spec->table || assay_db_set(db, USE_CACHE_SETTING, "on", error);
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

/* NULL unless it has rows. */
static PGresult *checked(PGconn *db, PGresult *result, const char *prefix, const Statement *statement,
                         Error *error)
{
    if (PQresultStatus(result) == PGRES_TUPLES_OK)
        return result;
    blame(db, result, prefix, statement, error);
    error->code = is_timeout(result) ? ERROR_TIMEOUT : ERROR_OTHER;
    PQclear(result);
    return NULL;
}

static Execution outcome(PGconn *db, PGresult *result, const char *prefix, const Statement *statement,
                         double start_ms, double cpu_before, Error *error)
{
    Execution execution = {.wall_ms = assay_clock_ms() - start_ms};

    execution.cpu_seconds = assay_usage_cpu_seconds(db) - cpu_before;
    execution.rows = checked(db, result, prefix, statement, error);
    return execution;
}

PGresult *assay_session_send(PGconn *db, const Statement *statement, Error *error)
{
    return checked(db, PQexecParams(db, statement->sql, 0, NULL, NULL, NULL, NULL, 0), "", statement, error);
}

Execution assay_session_execute(PGconn *db, const char *prefix, const Statement *statement, Error *error)
{
    OWNED char *sql = assay_format("%s%s", prefix, statement->sql);
    double cpu_before = assay_usage_cpu_seconds(db), start = assay_clock_ms();
    /* Unlike PQexec, this refuses a second statement. */
    return outcome(db, PQexecParams(db, sql, 0, NULL, NULL, NULL, NULL, 0), prefix, statement, start,
                   cpu_before, error);
}

Execution assay_session_stream(PGconn *db, const Statement *statement, Answer *answer, Error *error)
{
    double cpu_before = assay_usage_cpu_seconds(db), start = assay_clock_ms();
    PGresult *result = NULL;
    OWNED_STRINGS names = {0};
    bool stored = true;
    if (PQsendQueryParams(db, statement->sql, 0, NULL, NULL, NULL, NULL, 0) && PQsetSingleRowMode(db)) {
        for (; PQresultStatus(result = PQgetResult(db)) == PGRES_SINGLE_TUPLE; PQclear(result))
            stored = stored && assay_answer_read(answer, result, &names, error);
        PQclear(PQgetResult(db));
    }
    if (stored)
        return outcome(db, result, "", statement, start, cpu_before, error);
    PQclear(result);
    return (Execution){0};
}

bool assay_session_answer_alike(PGconn *const sessions[2], const Statement *statement,
                                Answer *const answers[2], Error *error)
{
    OWNED char *snapshot = NULL;

    for (int i = 0; i < 2; i++)
        if (!assay_session_prepare(sessions[i], statement, error) ||
            !assay_session_hold(sessions[i], statement, &snapshot, error))
            return false;
    for (int i = 0; i < 2; i++) {
        OWNED_RESULT *end = assay_session_stream(sessions[i], statement, answers[i], error).rows;

        if (!end || !assay_session_release(sessions[i], error))
            return false;
    }
    return true;
}

bool assay_session_prepare(PGconn *db, const Statement *statement, Error *error)
{
    if (!statement->preparation)
        return true;
    if (!assay_db_run(db, error, "DEALLOCATE ALL; SET plan_cache_mode = force_generic_plan"))
        return false;
    OWNED_RESULT *result = PQexecParams(db, statement->preparation, 0, NULL, NULL, NULL, NULL, 0);
    if (PQresultStatus(result) == PGRES_COMMAND_OK)
        return true;
    blame(db, result, "", statement, error);
    return false;
}

bool assay_session_explain(PGconn *db, const Statement *statement, bool timing, Plan *plan, Error *error)
{
    if (!assay_session_prepare(db, statement, error))
        return false;
    OWNED char *prefix =
        assay_format("EXPLAIN (ANALYZE, SETTINGS, TIMING %s, FORMAT JSON) ", timing ? "on" : "off");
    Execution execution = assay_session_execute(db, prefix, statement, error);
    OWNED_RESULT *rows = execution.rows;
    return rows && (assay_plan_read(plan, PQgetvalue(rows, 0, 0)) ||
                    assay_fail(error, "cannot read the output of EXPLAIN"));
}

bool assay_session_find_mark(PGconn *db, const OtherGpu *other, const Statement *statement, Plan *plan,
                             Error *error)
{
    Execution execution = assay_session_execute(db, "EXPLAIN (ANALYZE, TIMING off) ", statement, error);
    OWNED_RESULT *lines = execution.rows;
    if (lines && assay_other_gpu_ran(other, lines))
        plan->path = "gpu";
    return lines != NULL;
}
