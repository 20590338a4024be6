/* Calls of aggregate functions. */
#pragma once

#include "plan/measure_call.h"

bool iso_is_aggregate_function(const char *name);

/* Adds what a call of an aggregate function needs to `calls`, whose results are the columns from `first` on,
 * and returns its value. `rows` binds its arguments. */
Expr *iso_measure_bind(Syntax *call, Scope *rows, MeasureCalls *calls, int first);

/* The same for a function of one argument that is bound already. */
Expr *iso_measure_add(const char *name, Expr *argument, bool distinct, MeasureCalls *calls, int first);

/* The call's result, where a null in `result` may also mean that there were no rows. */
Expr *iso_measure_or_empty(const MeasureCall *call, Expr *result);

/* The call as it is to run on the rows of `input`. With `subtracts`, whole groups are taken out of a total.
 */
MeasureCall iso_measure_for(MeasureCall call, const Node *input, bool subtracts);

/* Of all but its argument. */
uint64_t iso_measure_digest(const Measure *measure);

void iso_visit_measure(NodeVisitor *visitor, Node *node, MeasureCall *call);
void iso_visit_measures(NodeVisitor *visitor, Node *node, MeasureCalls *calls);
