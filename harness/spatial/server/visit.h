/* The sessions that one run has on a server. They can be told from all others, and ended together. */
#pragma once

#include "harness/spatial/server/features.h"

#include <stdint.h>

/* The advisory locks of all live runs, for a FROM clause. Each one's objid is its run's key. */
#define VISIT_LOCK_CLASS "1634956153" /* "assy" */
#define VISIT_LOCKS "pg_locks WHERE locktype = 'advisory' AND objsubid = 2 AND classid = " VISIT_LOCK_CLASS

typedef struct {
    const char *dsn;
    const Features *features;
    uint32_t key;
    PGconn *keeper;     /* holds the lock throughout, which tells a live run from an abandoned one */
    const char *schema; /* searched first, if not NULL */
} Visit;

bool assay_visit_begin(Visit *visit, const char *dsn, const Features *features, Error *error);
void assay_visit_end(Visit *visit); /* does nothing to a zeroed one */

/* A new session of the run. NULL on error. */
PGconn *assay_visit_connect(const Visit *visit, Error *error);

/* Ends every session of the run, from a new one, which it returns. Safe on the signal thread. */
PGconn *assay_visit_dismiss(const Visit *visit, Error *error);
