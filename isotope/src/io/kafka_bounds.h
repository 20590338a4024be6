/* Finds the offsets at which the reading of a topic starts and ends. */
#pragma once

#include "io/kafka_group.h"
#include "io/kafka_settings.h"

/* One for each of the topic's `count` partitions. `first` and `latest` are their ends. An offset
 * is negative where the bound does not say. */
GroupOffset *iso_kafka_bound_find(KafkaTopic *topic, const char *group, const KafkaBound *bound, int count,
                                  const int64_t *first, const int64_t *latest);
