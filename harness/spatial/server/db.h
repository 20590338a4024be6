/* Connections to PostgreSQL, and statements whose failures are values. */
#pragma once

#include "harness/core/memory.h"

#include <libpq-fe.h>

#define OWNED_CONNECTION __attribute__((cleanup(assay_db_close_at))) PGconn
#define OWNED_RESULT __attribute__((cleanup(assay_db_clear_at))) PGresult
void assay_db_close_at(PGconn **variable);
void assay_db_clear_at(PGresult **variable);

/* A session that names itself, waits only briefly for locks, and spells values the same on any server. */
PGconn *assay_db_connect(const char *dsn, Error *error);

/* The same, but waits for a server that is starting or recovering from a crash. */
PGconn *assay_db_connect_patiently(const char *dsn, Error *error);

/* Sets `error` from a failed result, or from the connection if the result is NULL. Gives false. */
bool assay_db_blame(PGconn *db, const PGresult *result, Error *error);

/* Runs statements that the harness composed. Text from elsewhere must have gone through PQescape*. */
bool assay_db_run(PGconn *db, Error *error, const char *format, ...) PRINTF_LIKE(3);

/* One statement with an optional $1. NULL on error. */
PGresult *assay_db_query(PGconn *db, const char *sql, const char *argument, Error *error);

/* The first cell of the same, for the caller to free: "" for no row or NULL, and NULL on error. */
char *assay_db_value(PGconn *db, const char *sql, const char *argument, Error *error);

bool assay_db_set(PGconn *db, const char *setting, const char *value, Error *error);
