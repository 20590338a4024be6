/* Takes the messages of one partition: straight from its leader for as long as that is simple
 * (common/kafka_fetch.h), and through librdkafka from then on. */
#pragma once

#include "io/kafka_chunk.h"
#include "io/kafka_topic.h"

/* What the user's auto.offset.reset asks for, when an offset is gone. */
typedef enum {
    RESET_NEVER,
    RESET_EARLIEST,
    RESET_LATEST
} OffsetReset;

/* What the partitions of a source share. */
typedef struct {
    KafkaTopic *topic;
    KafkaClient *client;
    rd_kafka_topic_t *handle;
    OffsetReset reset;

    int wakeup, queue_signal; /* an epoll descriptor, and the eventfd in it that librdkafka's queues write */
    bool has_asked;           /* for the partitions, which a seek needs */
    bool transaction_told;
} KafkaConsumer;

typedef struct {
    KafkaConsumer *consumer;
    int index;
    int64_t next, end; /* `end` is INT64_MAX while unbounded */
    int32_t epoch;     /* of the leader that wrote the record before `next`, or -1 */

    KafkaFetcher *fetcher;
    rd_kafka_queue_t *queue;     /* in place of the fetcher */
    double given_up_ms;          /* 0, or when the fetcher gave up */
    bool caught_up;              /* with all that may be read; an open transaction can hold more */
    double waited_ms, looked_ms; /* for records that are known to be there */
    bool wait_told;
} KafkaPartition;

KafkaConsumer *iso_kafka_consumer_open(const Endpoint *endpoint, const IoContext *io);

/* It lives as long as the heap. */
KafkaPartition *iso_kafka_partition_new(KafkaConsumer *consumer, int index);

/* Raises `status` if `next` is not within these offsets, unless the user asked for a reset. */
void iso_kafka_partition_check(KafkaPartition *partition, int64_t first, int64_t high, IsoStatus status);

/* Starts to fetch: directly if that can be done, and `metadata` is not NULL. Returns whether it is direct. */
bool iso_kafka_partition_start(KafkaPartition *partition, const rd_kafka_metadata_t *metadata);

Claim iso_kafka_partition_claim(KafkaPartition *partition, Chunk *chunk);
