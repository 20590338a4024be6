/* A librdkafka client, set up from the engine's settings and the user's, with its errors kept for messages.
 */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdatomic.h>

#include "io/endpoint.h"

/* How long a request at start-up may take. */
#define KAFKA_START_TIMEOUT_MS 10000

/* How long a running job waits for brokers that have gone. */
#define KAFKA_OUTAGE_MS 120000

typedef struct {
    rd_kafka_t *handle;
    const char *servers;
    pthread_mutex_t lock;
    char last_error[512];
    atomic_bool all_down;
    atomic_int delivery_error;
} KafkaClient;

/* Both lists are names and values in turn, ending with NULL. The user's file may change `defaults` only.
 * The client lives as long as the heap. */
KafkaClient *iso_kafka_connect(rd_kafka_type_t type, const Endpoint *endpoint, const IoContext *io,
                               const char *const *defaults, const char *const *required);

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Raises if the brokers cannot be reached or the topic does not exist. */
rd_kafka_topic_t *iso_kafka_topic(KafkaClient *client, const char *name, int *partition_count);

/* Raises unless `code` is zero: "cannot <doing> on <servers>: <cause>". */
void iso_kafka_check(KafkaClient *client, rd_kafka_resp_err_t code, const char *doing);

/* The offsets that a consumer group has committed for partitions 0 to count - 1; negative where none. */
void iso_kafka_committed(KafkaClient *group, const char *topic, int64_t *offsets, int count);

/* The caller destroys it. */
rd_kafka_topic_partition_list_t *iso_kafka_offsets(const char *topic, const int64_t *offsets, int count);
