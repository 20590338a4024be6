/* Turns Kafka messages into lines. */
#include "io/kafka_chunk.h"

#include <stdlib.h>

static void release(void *resource)
{
    free(((KafkaChunk *)resource)->batches.bytes);
}

KafkaChunk *iso_kafka_chunk(Chunk *chunk)
{
    if (!chunk->kafka)
        iso_heap_defer(release, chunk->kafka = ISO_NEW(KafkaChunk));
    return chunk->kafka;
}

void iso_kafka_chunk_clear(KafkaChunk *kafka)
{
    for (size_t i = 0; i < kafka->message_count; i++)
        rd_kafka_message_destroy(kafka->messages[i]);
    kafka->message_count = kafka->batches.length = 0;
}

static inline void add_line(Chunk *chunk, KafkaRecord record)
{
    Buffer *buffer = &chunk->buffer;
    char *line = iso_buffer_reserve(buffer, record.length + 1);
    if (record.length)
        memcpy(line, record.value, record.length);
    line[record.length] = ' ';
    ISO_APPEND(chunk->kafka->lines, (KafkaLine){record.offset, buffer->length + record.length});
    buffer->length += record.length + 1;
}

static void add_batches(Chunk *chunk, const char *topic)
{
    FetchBuffer batches = chunk->kafka->batches;
    KafkaRecords records = {.at = batches.bytes, .end = batches.bytes + batches.length};
    for (KafkaRecord record; kafka_records_next(&records, &record);)
        if (record.offset >= chunk->offset && record.offset - chunk->offset < chunk->size)
            add_line(chunk, record);
    if (records.damaged)
        iso_raise(ISO_ERROR_DATA, "topic \"%s\", partition %d: the record batch at offset %lld is damaged",
                  topic, chunk->partition, (long long)records.first_offset);
}

/* A message's own line feeds become tabs, which JSON allows and forbids in the same places. */
void iso_kafka_chunk_unpack(Chunk *chunk, const char *topic)
{
    KafkaChunk *kafka = chunk->kafka;
    iso_chunk_begin(chunk);
    kafka->lines.count = 0;
    for (size_t i = 0; i < kafka->message_count; i++)
        add_line(chunk, (KafkaRecord){kafka->messages[i]->offset, kafka->messages[i]->payload,
                                      kafka->messages[i]->len});
    if (kafka->batches.length)
        add_batches(chunk, topic);
    iso_kafka_chunk_clear(kafka);

    char *bytes = chunk->buffer.bytes, *end = bytes + chunk->buffer.length;
    for (char *at = bytes + RECORD_PADDING; (at = memchr(at, '\n', end - at));)
        *at = '\t';
    for (size_t i = 0; i < kafka->lines.count; i++)
        bytes[kafka->lines.items[i].end] = '\n';
    iso_chunk_end(chunk, RECORD_PADDING);
}
