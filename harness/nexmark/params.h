/* --param: NAME=VALUE is for each query that has NAME, and QUERY.NAME=VALUE for that query. */
#pragma once

#include "harness/nexmark/query.h"

/* It lasts as long as the command. */
typedef struct {
    const PairList *given;
    bool *used;
    json_object *known; /* the names that the queries have */
} Params;

Params assay_params_open(const PairList *given);

/* Sets the parameters that the query declares. */
bool assay_params_apply(Params *params, Query *query, Error *error);
/* Adds to `values` those that the SQL uses and the query does not declare. */
void assay_params_take(Params *params, const Query *query, const char *sql, json_object *values);

bool assay_params_check_used(const Params *params, Error *error);
