/* The options of Flink's Kafka connector. */
#pragma once

#include "harness/nexmark/engines/engine.h"

/* Adds the connector, the topic, the broker and --kafka-config, in the Java client's names, to `options`. */
bool assay_flink_kafka_options(const Engine *engine, const char *topic, json_object *options, Error *error);
