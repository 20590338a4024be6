/* A thin layer over libpq. */
#include "harness/spatial/server/db.h"

#include "harness/core/clock.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define RECOVERY_WAIT_MS 60000

static const char SESSION_SETTINGS[] =
    "SET client_min_messages = error;"
    "SET lock_timeout = '10s';"
    "SET statement_timeout = 0;"
    "SET standard_conforming_strings = on;"
    "SET extra_float_digits = 3;"
    "SET TimeZone = 'GMT';" /* needs no time zone files */
    "SET DateStyle = 'ISO, YMD';"
    /* A session waits while the others take their turns. */
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('idle_session_timeout', "
    "'idle_in_transaction_session_timeout', 'transaction_timeout')";

void assay_db_close_at(PGconn **variable)
{
    PQfinish(*variable);
}

void assay_db_clear_at(PGresult **variable)
{
    PQclear(*variable);
}

bool assay_db_blame(PGconn *db, const PGresult *result, Error *error)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!message) {
        message = PQerrorMessage(db);
        return assay_fail(error, "%.*s", (int)strcspn(message, "\n"), message);
    }
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    return assay_fail(error, "%s%s%s%s%s", message, detail ? "\n  " : "", detail ? detail : "",
                      hint ? "\n  " : "", hint ? hint : "");
}

static void ignore_notice(void *unused, const char *message)
{
    (void)unused, (void)message;
}

PGconn *assay_db_connect(const char *dsn, Error *error)
{
    /* The DSN, expanded in place of dbname, overrides what stands before it. */
    const char *keywords[] = {"connect_timeout", "dbname", "application_name", "client_encoding", NULL};
    const char *values[] = {"10", dsn, "assay", "UTF8", NULL};
    PGconn *db = PQconnectdbParams(keywords, values, true);
    PQsetNoticeProcessor(db, ignore_notice, NULL);
    bool ok = PQstatus(db) == CONNECTION_OK ? assay_db_run(db, error, "%s", SESSION_SETTINGS)
                                            : assay_db_blame(db, NULL, error);
    if (ok)
        return db;
    assay_error_prefix(error, "cannot connect to PostgreSQL");
    PQfinish(db);
    return NULL;
}

PGconn *assay_db_connect_patiently(const char *dsn, Error *error)
{
    const char *keywords[] = {"connect_timeout", "dbname", NULL}, *values[] = {"10", dsn, NULL};
    double deadline = assay_clock_ms() + RECOVERY_WAIT_MS;
    Error first;
    PGconn *db = assay_db_connect(dsn, &first);
    while (!db && assay_clock_ms() < deadline && PQpingParams(keywords, values, true) == PQPING_REJECT)
        assay_clock_sleep(100);
    return db ? db : assay_db_connect(dsn, error);
}

static bool succeeded(PGconn *db, const PGresult *result, Error *error)
{
    ExecStatusType status = PQresultStatus(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN ||
           assay_db_blame(db, result, error);
}

bool assay_db_run(PGconn *db, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = NULL;
    int length = vasprintf(&sql, format, arguments);
    va_end(arguments);
    if (length < 0)
        return assay_fail(error, "out of memory");
    OWNED_RESULT *result = PQexec(db, sql);
    free(sql);
    return succeeded(db, result, error);
}

PGresult *assay_db_query(PGconn *db, const char *sql, const char *argument, Error *error)
{
    PGresult *result = PQexecParams(db, sql, argument ? 1 : 0, NULL, &argument, NULL, NULL, 0);
    if (succeeded(db, result, error))
        return result;
    PQclear(result);
    return NULL;
}

char *assay_db_value(PGconn *db, const char *sql, const char *argument, Error *error)
{
    OWNED_RESULT *result = assay_db_query(db, sql, argument, error);
    return result ? assay_copy(PQntuples(result) ? PQgetvalue(result, 0, 0) : "") : NULL;
}

bool assay_db_set(PGconn *db, const char *setting, const char *value, Error *error)
{
    const char *arguments[] = {setting, value};
    OWNED_RESULT *result =
        PQexecParams(db, "SELECT pg_catalog.set_config($1, $2, false)", 2, NULL, arguments, NULL, NULL, 0);
    return succeeded(db, result, error);
}
