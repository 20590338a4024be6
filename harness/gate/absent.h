/* What a check owes to its baseline, and has not measured. */
#pragma once

#include "harness/gate/gate.h"

/* Whether the run's queries include the stored entry's, on the same work. `run` is as assay_results_describe.
 */
bool assay_absent_is_owed(const Gate *gate, json_object *run, Measured stored);

/* Why the run has no result for an entry that is owed; NULL if it has one for that query and system. */
const char *assay_absent_reason(const Gate *gate, json_object *run, Measured stored);

/*
 * For a result with no like in the baseline: the entry of its query, system and setup whose work has changed
 * without being asked to, as when its file was edited. The `entry` is NULL if there is none.
 */
Measured assay_absent_predecessor(const Gate *gate, Measured now);
