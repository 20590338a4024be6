/* --columns: which of the user's columns holds what, in a table or in a CSV file. */
#pragma once

#include "harness/core/error.h"

typedef enum {
    ROLE_TIME,
    ROLE_OBJECT,
    ROLE_ORBIT,
    ROLE_GEOM,
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLES
} Role;

/* Starts zeroed. NULL for a role that was not given. */
typedef struct {
    char *names[ROLES];
} ColumnNames;

/* The name that templates know it by. */
const char *assay_role_name(Role role);

/* Reads "time=ts,geom=pos". A name in double quotes may hold anything. Must be freed even on failure. */
bool assay_columns_parse(ColumnNames *columns, const char *text, Error *error);
void assay_columns_free(ColumnNames *columns);
