/* Turns a table's 'properties.*', which are written for Kafka's Java client, into librdkafka's. */
#pragma once

#include "io/kafka_settings.h"

/* Fills in `servers`, `group`, `properties`, `creates`, `reset` and `start.otherwise`. */
void iso_kafka_read_properties(Options *options, KafkaSettings *settings);
