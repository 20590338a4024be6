/*
 * Evaluates expressions that PostgreSQL's own plan might never reach, and so must not fail. No error can be
 * caught, since no subtransaction starts in a parallel plan. Each call is therefore checked before it is
 * made.
 */
#pragma once

#include "postgres.h"

#include "nodes/execnodes.h"

/* Whether every function in the expression has a guard. Any other may fail without warning. */
bool ecef_is_guarded(Node *expression);

/* Whether the node itself, whatever lies below it, fails on no values. */
bool ecef_is_total(Node *node);

/* Whether all of it is so, and it has no parameter. */
bool ecef_cannot_fail(Node *expression);

typedef struct EcefGuarding {
    bool rejected; /* a guard has stopped a call. That call and all later ones are not made, and give NULL */
    bool lifted;   /* every call is made */
} EcefGuarding;

/* Puts the guards into a prepared expression, which may be NULL, and returns it. */
ExprState *ecef_guard(ExprState *expression, EcefGuarding *guarding);
