/* The front end for Flink SQL scripts. */
#pragma once

#include "sql/text.h"

/* Makes `session` the thread's, and fills in the plan. Without `params`, they have been applied already. */
void iso_script_build(const char *path, Text text, const ScriptParams *params, Session *session,
                      LogicalPlan *plan);
