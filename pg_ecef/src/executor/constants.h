/*
 * The values of a query's parameters and stable expressions. PostgreSQL evaluates each only when a row needs
 * it, so one that fails may never be noticed.
 *
 * Those that cannot fail, by their guards or by the planner's proof, are evaluated ahead of the rows. Any
 * other is pending: the steps defer the rows that come to it, and once one of those has needed its value, the
 * run starts again with that. fallible.h says which rows may.
 */
#pragma once

#include "compiler/guarded.h"
#include "query.h"

typedef struct EcefConstants {
    const EcefQuery *query; /* unbound */
    ExprContext *context;   /* of the plan node */
    MemoryContext memory;
    List *expressions;
    List *values;          /* a Const for each expression, or NULL while it is pending */
    ParamListInfo pending; /* evaluates the Params that stand for those */
    List *harmless;        /* the numbers of the Params whose subqueries cannot fail */
    bool stops_early;      /* PostgreSQL's plan may leave rows unread */
    EcefGuarding guarding; /* once it has rejected a call, nothing more may be evaluated */
    bool learned;          /* a pending one has been evaluated since the query was last bound */
    const char *problem;   /* why PostgreSQL's plan must take the query */
} EcefConstants;

/* They live in the current memory context. */
EcefConstants *ecef_constants_create(const EcefQuery *query, ExprContext *context, List *harmless,
                                     bool stops_early);

/* A copy of the query with a Const, or a Param of `pending`, in place of each constant. */
EcefQuery *ecef_constants_bind(EcefConstants *constants);

bool ecef_constants_are_known(const EcefConstants *constants);
