/* The schema that one run owns. Nothing outside it is changed, except by assay_schema_keep. */
#pragma once

#include "harness/spatial/server/visit.h"

/* What Assay writes on its schemas and tables. One without it is never dropped. */
#define OWNERSHIP_COMMENT "Made by assay spatial (format 1)"

typedef struct {
    Visit *visit;
    char name[32];
    struct Cleanup *removal;
} Schema;

/*
 * From then on, `positions` is the run's table in the visit's new sessions. The schema is dropped by
 * assay_schema_close or on a signal, unless the whole server is `disposable`.
 */
bool assay_schema_open(Schema *schema, Visit *visit, bool disposable, Error *error);
void assay_schema_close(Schema *schema); /* ends the visit's sessions; does nothing to a zeroed one */

/* Fails if assay.positions is there and is not Assay's to replace. */
bool assay_schema_can_keep(const Schema *schema, Error *error);

/* Moves the run's table to assay.positions. */
bool assay_schema_keep(const Schema *schema, Error *error);

/* Drops the schemas of this role's runs that were killed, and names each on standard output. */
bool assay_schema_clean(const char *dsn, int *removed, Error *error);
