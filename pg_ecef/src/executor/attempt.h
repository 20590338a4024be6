/* Evaluates an expression that PostgreSQL's own plan might never reach, so that its error can be dropped. */
#pragma once

#include "postgres.h"

#include "nodes/execnodes.h"

/*
 * Whether the expression only computes, and so leaves nothing to undo when it fails. No other can be
 * attempted: a subtransaction would undo anything, but none can start once a plan has parallel parts.
 */
bool ecef_is_pure(Node *expression);

/* Returns false if a pure expression rejects its values. Errors pass while `*impure` is set. */
bool ecef_attempt(ExprState *expression, ExprContext *context, const bool *impure, NullableDatum *result);
