/* Sends messages, and waits for the brokers for as long as a job may. With checkpoints, all of a job's Kafka
 * sinks share one transactional producer. */
#pragma once

#include "io/kafka_backlog.h"
#include "io/kafka_marker.h"
#include "io/kafka_topic.h"

typedef struct KafkaProducer {
    const IoContext *io;
    const Endpoint *endpoint; /* the first sink's */
    KafkaClient *client;
    Type headers;
    ISO_LIST(KafkaTopic *) topics;
    pthread_mutex_t tending;

    const char *id; /* NULL without transactions */
    bool open;
    KafkaBacklog backlog;
    KafkaMarker *marker;   /* while one is being sent */
    atomic_bool abortable; /* the error that was raised cost only the open transaction */
} KafkaProducer;

/* The job's transactional producer if it has one, or else a new one. `topic` is watched while it waits. */
KafkaProducer *iso_kafka_producer_for(const Endpoint *endpoint, const IoContext *io, KafkaTopic **topic);

/* Raises if a message has failed, or a topic is gone. Any thread may call these three. */
void iso_kafka_producer_tend(KafkaProducer *producer);
void iso_kafka_producer_send(KafkaProducer *producer, const KafkaMessage *message);
void iso_kafka_producer_flush(KafkaProducer *producer);

/* As in SinkType. */
Committed iso_kafka_recover(const Endpoint *endpoint, IoContext *io, uint64_t newest);
void iso_kafka_commit(IoContext *io, uint64_t checkpoint);
bool iso_kafka_roll_back(IoContext *io);
