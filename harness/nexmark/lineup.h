/* The engines of a run: which they are, how they are timed, and whether they can do what is asked of them. */
#pragma once

#include "harness/nexmark/bench.h"

/* Opens those of --engines, or the usual ones. */
bool assay_lineup_open(Bench *bench, Error *error);

/*
 * Once the input is in place and the settings are recorded: adds the engines that a check owes to its
 * baseline, chooses the sink, and refuses a query or an engine that could not start.
 */
bool assay_lineup_complete(Bench *bench, Error *error);
