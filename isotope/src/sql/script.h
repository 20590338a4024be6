/* The front end for Flink SQL scripts. */
#pragma once

#include "expr/session.h"
#include "plan/plan.h"

typedef struct {
    const IsoParam *items;
    size_t count;
} ScriptParams;

/* Makes `session` the thread's, and fills in the plan. Without `params`, they have been applied already. */
void iso_script_build(const char *path, Text text, const ScriptParams *params, Session *session,
                      LogicalPlan *plan);
