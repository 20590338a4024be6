/* A table of the user's, measured where it stands. It is only read. */
#pragma once

#include "harness/spatial/data/dataset.h"
#include "harness/spatial/data/mapping.h"
#include "harness/spatial/server/visit.h"

typedef struct {
    const char *name; /* as it was typed */
    const ColumnNames *columns;
    const char *from, *to; /* NULL for no bound */
    Units units;           /* from --units */
    bool needs_satellites; /* the templates need object ids, and points in SRID 4978 */
} TableRequest;

typedef struct {
    char *name; /* quoted, with its schema */
    bool owned; /* by this role, which may then empty its column cache */
    Mapping mapping;
    char *from, *to;  /* as the server read them, or NULL */
    char *definition; /* "positions AS (SELECT ...)", for a WITH clause */
    struct Cleanup *dismissal;
} UserTable;

/* Describes the rows in `dataset`. Both must be freed even on failure. */
bool assay_user_table_open(UserTable *table, Dataset *dataset, Visit *visit, const TableRequest *request,
                           Error *error);
void assay_user_table_close(UserTable *table); /* does nothing to a zeroed one */
