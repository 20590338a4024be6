/* A connection set up as one of the measured systems, and the running of a statement on it. */
#pragma once

#include "harness/spatial/data/schema.h"
#include "harness/spatial/query/plan.h"
#include "harness/spatial/query/statement.h"

/* The systems differ only in settings: all run the same text on the same table. */
typedef enum {
    SYSTEM_STOCK,
    SYSTEM_CPU,
    SYSTEM_GPU,
    SYSTEMS
} System;

typedef struct {
    const Schema *schema;
    const char *device; /* for pg_ecef.device */
    int64_t timeout_ms;
} SessionSpec;

typedef struct {
    PGresult *rows; /* NULL if it failed */
    bool timed_out;
    double wall_ms;     /* from sending the text to holding every row */
    double cpu_seconds; /* of the whole server; NaN if that is on another machine */
} Execution;

const char *assay_system_name(System system);

/* Why the server cannot be that system, or NULL. */
const char *assay_system_obstacle(System system, const Features *features);

/* A read-only session. NULL on error. */
PGconn *assay_session_open(const SessionSpec *spec, System system, Error *error);

/* The settings that bear on speed, by name. NULL on error. */
json_object *assay_session_settings(PGconn *db, Error *error);

/* Runs `prefix` ("" or an EXPLAIN) and the statement. An error names the template's file and line. */
Execution assay_session_execute(PGconn *db, const char *prefix, const Statement *statement, Error *error);

/* Runs it under EXPLAIN ANALYZE. Timing each node slows PostgreSQL's plans by half, and pg_ecef's hardly. */
bool assay_session_explain(PGconn *db, const Statement *statement, bool timing, Plan *plan, bool *timed_out,
                           Error *error);
