/* Writes a plan as a Flink SQL script. */
#pragma once

#include "export/usage.h"
#include "plan/plan.h"

/* The script lives on the heap. The start of each source's files is read, so that its table
 * spells keys and times as they do. */
const char *iso_export_script(const LogicalPlan *plan, GuardedInputs guarded);
