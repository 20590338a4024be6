/* The tables of a run: each is made once, however many queries read it, and knows where its rows are. */
#pragma once

#include "harness/nexmark/query.h"

typedef struct {
    const char *input;   /* --input, or NULL */
    SourceTable **items; /* the auction's three come first */
    size_t count, capacity;
    Script suite; /* the suite's definitions */
} Tables;

/* Reads the suite's own. */
bool assay_tables_open(Tables *tables, Error *error);

/* Adds the table to those that the query reads. `values` are for the ${names} in its options. */
bool assay_tables_bind(Tables *tables, Query *query, const SqlStatement *definition, bool is_versioned,
                       json_object *values, Error *error);
