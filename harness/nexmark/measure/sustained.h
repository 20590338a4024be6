/* The highest rate that an engine keeps up with. */
#pragma once

#include "harness/nexmark/measure/turn.h"

/* Searches upward from `held`, a rate that the engine has sustained. `missed` is one that it has not, or 0.
 */
void assay_sustained_search(Entry *entry, int64_t held, int64_t missed, double *idle_ms);

/* Events a second, of all the query's streams, at which the engine drained its topics. */
double assay_drain_rate(const Entry *entry);

/* Rounded down to two digits. */
int64_t assay_rate_round(double rate);
