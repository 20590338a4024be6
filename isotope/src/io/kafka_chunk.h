/* The messages that one thread has claimed from a partition, and how they become lines. */
#pragma once

#include "common/kafka_fetch.h"
#include "io/source.h"

#define LARGEST_CLAIM 4096

typedef struct {
    int64_t offset;
    size_t end; /* in the chunk's buffer */
} KafkaLine;

/* It holds either librdkafka's messages, or batches as the broker sent them. Of the batches, the chunk has
 * the `size` offsets from `offset` on. */
typedef struct KafkaChunk {
    rd_kafka_message_t *messages[LARGEST_CLAIM];
    size_t message_count;
    FetchBuffer batches;
    ISO_LIST(KafkaLine) lines;
} KafkaChunk;

/* Made at the first call. */
KafkaChunk *iso_kafka_chunk(Chunk *chunk);

void iso_kafka_chunk_clear(KafkaChunk *kafka);

/* Fills in the chunk's lines, one for each message. */
void iso_kafka_chunk_unpack(Chunk *chunk, const char *topic);
