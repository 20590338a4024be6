/* The engines of a run. */
#pragma once

#include "harness/nexmark/engines/engine.h"

/* Opens those of --engines, or the usual ones, and adds them to the run. */
bool assay_lineup_open(Bench *bench, Error *error);

/* Once the settings are recorded: adds the engines that a check owes to its baseline, and chooses the sink.
 */
void assay_lineup_complete(Bench *bench);

void assay_lineup_close(Bench *bench);

extern const Witness assay_lineup_witnesses[];
