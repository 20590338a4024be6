/* Binds calls with OVER. */
#pragma once

#include "sql/tree.h"

/* Returns the call's value. `spec` has been merged with the window that it names. `scope` gives columns of
 * `*rows`, and binding in it may replace `*rows`. So does this, by a node with the same columns first. */
Expr *iso_over_bind(Syntax *call, const OverSpec *spec, Scope *scope, const Node **rows);
