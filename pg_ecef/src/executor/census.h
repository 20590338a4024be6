/* Takes a join that only counts its pairs through tiles, so that it never forms them. */
#pragma once

#include "executor/run.h"

/* Once the held side is built: sets run->join->census, if its keys have many rows and the shells are few. */
void ecef_census_start(EcefRun *run);
/* Counts the pairs of the keys of the current segment that it can, and takes their rows out of join->places.
 */
void ecef_census_take(EcefRun *run);
