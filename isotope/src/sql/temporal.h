/* Binds joins with FOR SYSTEM_TIME AS OF. */
#pragma once

#include "plan/join.h"

/* The columns from FIRST_COLUMN on are the left's, then the right's. `time` reads the left's, and `condition`
 * both. After a comma the condition is NULL, and stands in a filter on the result. */
const Node *iso_temporal_bind(const char *place, JoinKind kind, const Node *left, const Node *right,
                              Expr *time, Expr *condition);
