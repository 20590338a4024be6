/* Writes a plan as a Flink SQL script. */
#pragma once

#include "plan/plan.h"

/* An input of an interval join that leaves out the rows that are too late for what follows the join. */
typedef struct {
    const char *place;
    int port;
} GuardedInput;

typedef ISO_LIST(GuardedInput) GuardedInputs;

/* The script lives on the heap. The start of each source's files is read, so that its table
 * spells keys and times as they do. */
const char *iso_export_script(const LogicalPlan *plan, GuardedInputs guarded);
