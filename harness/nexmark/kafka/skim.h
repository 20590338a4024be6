/* The cheapest way to take a topic's bytes from a broker. */
#pragma once

#include "harness/nexmark/kafka/topics.h"

/* Events a second at which the chosen streams' record batches arrive, counted and left unopened. False where
 * that cannot be done (common/kafka_fetch.h says when). */
bool assay_topics_skim(const Topics *topics, const bool chosen[STREAM_COUNT], int64_t events, double *rate);
