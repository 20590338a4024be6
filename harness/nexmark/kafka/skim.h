/* The cheapest way to take a topic's bytes from a broker. */
#pragma once

#include "harness/nexmark/kafka/topics.h"

/* Events a second at which the tables' record batches arrive, counted and left unopened. False where
 * that cannot be done (common/kafka_fetch.h says when). */
bool assay_topics_skim(const Cluster *cluster, const Origin *tables, int64_t events, double *rate);
