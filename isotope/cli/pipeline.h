/* Reads a path: a SQL script or a plan file as it is, or a TSX file through the SDK. */
#pragma once

#include "common/options.h"

typedef struct {
    char *text; /* the caller frees it */
    size_t length;
    bool compiled; /* from TSX, just now, with the parameters applied */
    bool is_sql;
} PlanText;

/* On false, the reason has been printed. */
bool read_plan_text(const char *path, const PairList *params, PlanText *plan);
