/* Adds a checkpoint's number to the open transaction, as an offset of a consumer group. librdkafka's call for
 * that ignores its timeout while the coordinator hangs, so it runs on a thread that a job can leave behind.
 */
#pragma once

#include "io/kafka_client.h"
#include "io/sink.h"

typedef struct KafkaMarker KafkaMarker;

KafkaMarker *iso_kafka_marker_send(KafkaClient *producer, const char *group, const char *topic,
                                   Committed checkpoint);

/* False if the call has not returned within the time. Otherwise it frees the marker, and gives the call's
 * result. */
bool iso_kafka_marker_await(KafkaMarker *marker, int timeout_ms, rd_kafka_error_t **result);

/* Gives up on the call. If it still runs, its thread takes the producer's handle, and destroys that
 * afterwards. */
void iso_kafka_marker_abandon(KafkaMarker *marker, KafkaClient *producer);
