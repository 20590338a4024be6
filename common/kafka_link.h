/* A connection to one broker, secured as a librdkafka client's own are. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdbool.h>

#include "common/kafka_batch.h"

typedef struct {
    int socket;
    struct ssl_st *tls; /* or NULL */
} KafkaLink;

/* Connects and shakes hands, which takes a few seconds at most. Close it even after a failure. */
bool kafka_link_open(KafkaLink *link, rd_kafka_t *client, const rd_kafka_metadata_broker_t *broker);
void kafka_link_close(KafkaLink *link);

/* Never blocks. Returns how many bytes came: 0 until the socket is readable again, or -1 if the link is lost.
 * The bytes are undefined unless they are `wanted`. */
ssize_t kafka_link_receive(KafkaLink *link, void *bytes, size_t most, bool wanted);

/* Waits a few seconds for exactly these bytes. */
bool kafka_link_await(KafkaLink *link, void *bytes, size_t length);

/* With room for a name of Kafka's. */
#define KAFKA_NAME_MAX 256

/* A setting of the client, cut short if need be. */
const char *kafka_setting(rd_kafka_t *client, const char *name, char value[KAFKA_NAME_MAX]);

/* These write a request's fields, and return their end. */
static inline uint8_t *kafka_put(uint8_t *at, int size, int64_t value)
{
    for (int i = 0; i < size; i++)
        at[i] = (uint8_t)((uint64_t)value >> 8 * (size - 1 - i));
    return at + size;
}

uint8_t *kafka_put_text(uint8_t *at, const char *text);

/* It leaves room for the size, which kafka_link_ask fills in. That sends a short request, and never blocks.
 */
uint8_t *kafka_put_header(uint8_t *request, int api, int version, const char *client);
bool kafka_link_ask(KafkaLink *link, uint8_t *request, const uint8_t *end);
