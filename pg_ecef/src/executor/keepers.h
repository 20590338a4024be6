/* The aggregates that keep values: a percentile all of its group's, and first() or last() the best so far. */
#pragma once

#include "executor/run.h"

/* Sets run->keepers. */
void ecef_keepers_start(EcefRun *run);

/* For the lanes of the main program, with their groups. */
void ecef_keepers_take_lanes(EcefRun *run, const uint32 *groups);

/* For one aggregate of a deferred row: its first and its last argument. */
void ecef_keepers_take_row(EcefRun *run, int position, uint32 group, NullableDatum kept, NullableDatum order);

size_t ecef_keepers_bytes(const EcefRun *run);

/* After the last row. */
void ecef_keepers_finish(EcefRun *run);
Datum ecef_keepers_value(const EcefRun *run, int position, uint32 group, bool *is_null);
