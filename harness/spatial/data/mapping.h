/* How a user's table stands in for `positions`: a select list that gives its columns the templates' names. */
#pragma once

#include "harness/core/json.h"
#include "harness/spatial/data/columns.h"
#include "harness/spatial/ephemeris/units.h"
#include "harness/spatial/server/db.h"

typedef struct {
    char *quoted[ROLES]; /* the column of each role, or NULL */
    char *others;        /* ", a, b": the columns that keep their own names */
    json_object *names;  /* the column of each role that has one */
    bool zoneless;       /* the time is a plain timestamp */

    /* Set once the rows are known: */
    Units units;
    bool only_points;
} Mapping;

/*
 * A role takes the column that is given for it, else that of its own name, else the only one of its type.
 * `relation` is quoted. The mapping must be freed even on failure.
 */
bool assay_mapping_read(Mapping *mapping, PGconn *db, const char *relation, const ColumnNames *given,
                        Error *error);
void assay_mapping_free(Mapping *mapping);

/* It gives `geom` in metres. The caller frees it. */
char *assay_mapping_select_list(const Mapping *mapping);
