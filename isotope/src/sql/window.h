/* Binds windows: the table functions, and the older kind that stands in GROUP BY. */
#pragma once

#include "sql/tree.h"

/* `input` is the call's table argument, or NULL without one, and `scope` gives its columns. In `input` and in
 * the result, the columns from FIRST_COLUMN on are the table's, each with a name. */
const Node *iso_window_function_bind(const TableCall *call, const Node *input, Scope *scope);

/* Whether this key of a GROUP BY is a window. */
bool iso_is_group_window(const Syntax *key);

/* Replaces `*rows`, whose columns `scope` gives, by a node with the same ones. Returns the window's keys,
 * which will be the first of the aggregation. */
ExprList iso_group_window_bind(Syntax *window, Scope *scope, const Node **rows);

/* Whether it is a call such as TUMBLE_END. */
bool iso_is_window_property(const Syntax *call);

/* Its value over the aggregation's result, in which `keys` are the window's. `window` is NULL if the query
 * has none. `scope` is for the arguments of both. */
Expr *iso_window_property_bind(Syntax *call, Syntax *window, Scope *scope, Expr *const *keys);
