/* A private Kafka broker: one KRaft node on loopback. */
#pragma once

#include "harness/core/service.h"

/*
 * Starts it in `dir` and waits until it answers. If `dir` holds a broker that has stopped, that one starts
 * again, with its data and its address. The caller frees *address. NULL on error.
 */
Process *assay_broker_start(const char *dir, bool detached, char **address, Error *error);

extern const Service assay_kafka_service;
