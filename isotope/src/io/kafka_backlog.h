/* Holds the messages of the next transaction while the last one commits, so that the job need not wait. */
#pragma once

#include <librdkafka/rdkafka.h>

#include "io/endpoint.h"

typedef struct {
    rd_kafka_topic_t *topic;
    int32_t partition;
    Text key, value;   /* NULL bytes for a null one */
    int64_t timestamp; /* 0 for now */
    Text headers;      /* a packed MAP, or empty */
} KafkaMessage;

typedef struct {
    ISO_LIST(KafkaMessage) list;
    Arena texts;
} HeldMessages;

typedef struct {
    atomic_bool holding; /* set between rounds */
    pthread_mutex_t lock;
    HeldMessages held;
} KafkaBacklog;

/* False if the message is to be sent at once. It waits while the backlog is full. From any thread. */
bool iso_kafka_backlog_hold(KafkaBacklog *backlog, const KafkaMessage *message, const IoContext *io);

/* Sends the messages in their order, and stops holding. */
void iso_kafka_backlog_release(KafkaBacklog *backlog,
                               void (*send)(void *context, const KafkaMessage *message), void *context);
