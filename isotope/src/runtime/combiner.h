/* Partial aggregates. Where an aggregation has few keys, their owners would do all of its work. So each
 * thread first gathers its own rows of a round into groups, and sends those. Nothing stays here between
 * rounds, and a checkpoint knows nothing of it. */
#pragma once

#include "ops/operator.h"

/* A task that stands in front of an exchange, or NULL if the operator's rows cannot be combined. */
Task *iso_combiner_new(Task *exchange);

/* Sends its groups on. Call it before the step ends. */
void iso_combiner_flush(Task *base);
