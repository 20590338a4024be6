/* Joins a stream with a query that reads its columns. */
#pragma once

#include "plan/join.h"

/* A join in which `right` is computed for each row of `left`, whose columns it reads as the EXPR_OUTER parts
 * that have `outer` as their data. It starts with a join's columns, which `condition` reads, and may have
 * more. */
const Node *iso_dependent_join(const char *place, JoinKind kind, const Node *left, const Node *right,
                               const void *outer, Expr *condition);

/* Turns those parts into plain columns. */
Expr *iso_expr_import(Expr *expr, const void *outer);
