/* What the suite measures after the timing. Each leaves out the entries that it does not apply to. */
#pragma once

#include "harness/nexmark/engines/job.h"
#include "harness/runner/entry.h"

/* Events a second, and the limit beside them: the rate at which the input can merely be read. */
void assay_measure_rate(Trial *trial);
/* The state and the memory that the query needs. */
void assay_measure_footprint(Trial *trial);
void assay_measure_profile(Trial *trial);
void assay_measure_checkpoints(Trial *trial);
/* Latency, and then each engine's highest sustained rate. */
void assay_measure_live(Trial *trial);
