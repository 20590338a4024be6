/* One engine's turn at a live run: fresh topics, events on schedule, and every result stamped as it is read.
 */
#pragma once

#include "harness/nexmark/bench.h"
#include "harness/nexmark/live/latency.h"
#include "harness/nexmark/live/triggers.h"

typedef struct {
    Pace pace;
    Latency latency;
} Turn;

/* Leaves the results in entry->answer, and the engine's report in entry->verified, unless the entry fails. */
bool assay_turn_take(const Heat *live, Entry *entry, const Triggers *triggers, Turn *turn, Error *error);
