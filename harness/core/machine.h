/* The machine that a run is measured on. */
#pragma once

#include "harness/core/json.h"

/* The CPUs that this process may use: its affinity mask, capped by its control group's quota. */
int assay_machine_cores(void);

/* Hardware, system, date and Assay's version, with no user or host name. */
json_object *assay_machine_describe(void);
