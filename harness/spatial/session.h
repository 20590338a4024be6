/* A connection set up as one of the measured systems, and the running of a statement on it. */
#pragma once

#include "harness/compare/answer.h"
#include "harness/spatial/other_gpu.h"
#include "harness/spatial/query/plan.h"
#include "harness/spatial/query/statement.h"
#include "harness/spatial/server/visit.h"

/* The systems differ only in settings: all run the same text on the same table. */
typedef enum {
    SYSTEM_STOCK,
    SYSTEM_CPU,
    SYSTEM_GPU,
    SYSTEMS
} SystemKind;

typedef struct {
    const Visit *visit;
    const char *table;         /* whose column cache a cold run empties; NULL if this role may not */
    bool has_companions;       /* in its schema, whose cache is emptied too */
    bool takes_few_rows;       /* pg_ecef's executor is wanted even where starting it does not pay */
    const char *device;        /* for pg_ecef.device */
    const OtherGpu *other_gpu; /* NULL if the GPU path is pg_ecef's */
    int64_t timeout_ms;
} SessionSpec;

typedef struct {
    PGresult *rows;     /* NULL if it failed; with ERROR_TIMEOUT if it was cancelled */
    double wall_ms;     /* from sending the text to holding every row */
    double cpu_seconds; /* of the whole server; NaN if that is on another machine */
} Execution;

const char *assay_system_name(SystemKind system);

/* Why the server cannot be that system, for the caller to free; or NULL. */
char *assay_system_obstacle(const SessionSpec *spec, SystemKind system);

/* A read-only session. NULL on error. */
PGconn *assay_session_open(const SessionSpec *spec, SystemKind system, Error *error);

/* The settings that bear on speed, by name. NULL on error. */
json_object *assay_session_settings(PGconn *db, Error *error);

/*
 * Until assay_session_release, the session sees the rows of `*snapshot`, which it sets if that is NULL, for
 * the caller to free. It locks what the statement reads, so no rewrite of a table comes between two sessions.
 */
bool assay_session_hold(PGconn *db, const Statement *statement, char **snapshot, Error *error);
bool assay_session_release(PGconn *db, Error *error);

/* Runs it on both sessions in one snapshot, into their answers. */
bool assay_session_answer_alike(PGconn *const sessions[2], const Statement *statement,
                                Answer *const answers[2], Error *error);

/* An execution between these two finds nothing in pg_ecef's column cache. */
bool assay_session_chill(PGconn *db, const SessionSpec *spec, Error *error);
bool assay_session_thaw(PGconn *db, const SessionSpec *spec, Error *error);

/* If the statement has a preparation, it gets a generic plan, under the settings of its next execution. */
bool assay_session_prepare(PGconn *db, const Statement *statement, Error *error);

/* Runs it, and adds each row to the answer as it arrives, within the time. The result has no rows. */
Execution assay_session_stream(PGconn *db, const Statement *statement, Answer *answer, Error *error);

/* Runs it, and measures nothing. NULL on error. */
PGresult *assay_session_send(PGconn *db, const Statement *statement, Error *error);
/* Runs `prefix` ("" or an EXPLAIN) and the statement. An error names the template's file and line. */
Execution assay_session_execute(PGconn *db, const char *prefix, const Statement *statement, Error *error);

/* Runs it under EXPLAIN ANALYZE. Timing each node slows PostgreSQL's plans by half, and pg_ecef's hardly. */
bool assay_session_explain(PGconn *db, const Statement *statement, bool timing, Plan *plan, Error *error);

/* Runs it under EXPLAIN ANALYZE as text, and makes the plan's path "gpu" if the other extension's mark is
 * there. */
bool assay_session_find_mark(PGconn *db, const OtherGpu *other, const Statement *statement, Plan *plan,
                             Error *error);
