/*
 * The values of a query's parameters and stable expressions. PostgreSQL evaluates each only when a row needs
 * it, so one that fails may never be noticed.
 *
 * Pure ones are attempted ahead of the rows. Any other, such as a subquery, is pending: the steps defer the
 * rows that come to it, and once one of those has needed its value, the run starts again with that.
 */
#pragma once

#include "query.h"

typedef struct EcefConstants {
    const EcefQuery *query; /* unbound */
    ExprContext *context;   /* of the plan node */
    MemoryContext memory;
    List *expressions;
    List *values;          /* a Const for each expression, or NULL while it is pending */
    ParamListInfo pending; /* evaluates the Params that stand for those */
    bool impure;           /* one of them is being evaluated, or has failed */
    bool learned;          /* one has been evaluated since the query was last bound */
    bool failed;           /* a pure one has */
} EcefConstants;

/* They live in the current memory context. */
EcefConstants *ecef_constants_create(const EcefQuery *query, ExprContext *context);

/* A copy of the query with a Const, or a Param of `pending`, in place of each constant. */
EcefQuery *ecef_constants_bind(EcefConstants *constants);
