/* The messages that one thread has claimed from a partition, and how they become records. */
#pragma once

#include "common/kafka_fetch.h"
#include "io/kafka_codec.h"
#include "io/source.h"

#define LARGEST_CLAIM 4096

typedef ISO_LIST(Message) MessageList;

typedef struct {
    int64_t timestamp;
    rd_kafka_timestamp_type_t timestamp_type;
    int32_t epoch; /* -1 if it is not known */
    Text key, headers;
} KafkaDescription;

/* It holds either librdkafka's messages, or batches as the broker sent them. Of the batches, the chunk has
 * the `size` offsets from `offset` on. */
typedef struct KafkaChunk {
    rd_kafka_message_t *messages[LARGEST_CLAIM];
    size_t message_count;
    FetchBuffer batches;
    Inflater *inflater; /* from the first compressed one on */

    /* For each message, once they are unpacked. Keys and descriptions are there only if they are wanted. */
    ISO_LIST(int64_t) offsets;
    MessageList values, keys;
    Buffer key_bytes;
    ISO_LIST(KafkaDescription) descriptions;
    ISO_LIST(Value) header_items;
    Arena arena;
} KafkaChunk;

/* Made at the first call. */
KafkaChunk *iso_kafka_chunk(Chunk *chunk);

void iso_kafka_chunk_clear(KafkaChunk *kafka);

/* Fills in the chunk's records. `headers` is the type of those. */
void iso_kafka_chunk_unpack(Chunk *chunk, const Endpoint *endpoint, Type headers);

/* As `attribute` in SourceType. */
Value iso_kafka_chunk_attribute(const Chunk *chunk, const char *topic, int number, uint64_t record);
