/* Turns Kafka messages into records. */
#include "io/kafka_chunk.h"

#include <stdlib.h>

#include "io/kafka_settings.h"
#include "value/escape.h"
#include "value/map.h"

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

static inline void add_bytes(Buffer *buffer, MessageList *messages, KafkaBytes bytes)
{
    char *line = iso_buffer_reserve(buffer, bytes.length + 1);
    if (bytes.length)
        memcpy(line, bytes.bytes, bytes.length);
    line[bytes.length] = '\n';
    buffer->length += bytes.length + 1;
    ISO_APPEND(*messages, (Message){buffer->length - 1 - RECORD_PADDING, !bytes.bytes});
}

static inline void add_record(Chunk *chunk, const Endpoint *endpoint, const KafkaRecord *record)
{
    KafkaChunk *kafka = chunk->kafka;
    ISO_APPEND(kafka->offsets, record->offset);
    add_bytes(&chunk->buffer, &kafka->values, record->value);
    if (endpoint->keyed)
        add_bytes(&kafka->key_bytes, &kafka->keys, record->key);
}

static void add_header_item(KafkaChunk *kafka, const void *bytes, size_t length)
{
    ISO_APPEND(kafka->header_items, bytes ? (Value){.cell.text = {bytes, length}} : NULL_VALUE);
}

/* It takes the headers that have been added. */
static void describe(KafkaChunk *kafka, KafkaDescription description, KafkaBytes key, Type headers)
{
    description.key =
        key.bytes ? iso_text_copy(&kafka->arena, (Text){(const char *)key.bytes, key.length}) : (Text){0};
    description.headers =
        iso_map_pack(headers, kafka->header_items.items, kafka->header_items.count, &kafka->arena);
    kafka->header_items.count = 0;
    ISO_APPEND(kafka->descriptions, description);
}

static void add_message(Chunk *chunk, const Endpoint *endpoint, const rd_kafka_message_t *message,
                        Type headers)
{
    KafkaRecord record = {message->offset, .key = {message->key, message->key_len},
                          .value = {message->payload, message->len}};
    add_record(chunk, endpoint, &record);
    if (!iso_kafka_settings(endpoint)->described)
        return;

    rd_kafka_headers_t *list = NULL;
    const char *name;
    const void *value;
    size_t length;
    rd_kafka_message_headers(message, &list);
    for (size_t i = 0; list && !rd_kafka_header_get_all(list, i, &name, &value, &length); i++) {
        add_header_item(chunk->kafka, name, strlen(name));
        add_header_item(chunk->kafka, value, length);
    }
    KafkaDescription description = {.epoch = rd_kafka_message_leader_epoch(message)};
    description.timestamp = rd_kafka_message_timestamp(message, &description.timestamp_type);
    describe(chunk->kafka, description, record.key, headers);
}

/* False if the headers are damaged. */
static bool describe_record(KafkaChunk *kafka, const KafkaBatch *batch, const KafkaRecord *record,
                            Type headers)
{
    const uint8_t *at = record->headers.bytes, *end = at + record->headers.length;
    int64_t count = kafka_varint(&at, end);
    if (count < 0 || count > end - at)
        return false;
    for (KafkaBytes item; kafka->header_items.count < 2 * (size_t)count;
         add_header_item(kafka, item.bytes, item.length))
        if (!kafka_bytes(&at, end, &item))
            return false;
    describe(kafka,
             (KafkaDescription){record->timestamp,
                                batch->appended ? RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME
                                                : RD_KAFKA_TIMESTAMP_CREATE_TIME,
                                .epoch = batch->epoch},
             record->key, headers);
    return true;
}

/* False if the batch is damaged. */
static bool add_batch(Chunk *chunk, const Endpoint *endpoint, KafkaBatch batch, KafkaBytes records,
                      Type headers)
{
    KafkaChunk *kafka = chunk->kafka;
    bool described = iso_kafka_settings(endpoint)->described;
    int64_t count = 0;

    if (batch.codec) {
        kafka->inflater = kafka->inflater ? kafka->inflater : iso_inflater_new();
        records = iso_inflate(kafka->inflater, batch.codec, records);
    }
    if (!records.bytes)
        return false;
    for (const uint8_t *at = records.bytes, *end = at + records.length; at < end; count++) {
        KafkaRecord record;

        if (!kafka_record_read(&batch, &at, end, &record))
            return false;
        if (record.offset < chunk->offset || record.offset - chunk->offset >= chunk->size)
            continue;
        add_record(chunk, endpoint, &record);
        if (described && !describe_record(kafka, &batch, &record, headers))
            return false;
    }
    return count == batch.records;
}

static void add_batches(Chunk *chunk, const Endpoint *endpoint, Type headers)
{
    FetchBuffer batches = chunk->kafka->batches;

    for (size_t at = 0; at < batches.length;) {
        KafkaBatch batch = kafka_batch_at(batches.bytes + at);
        KafkaBytes records = {batches.bytes + at + KAFKA_BATCH_HEADER, batch.size - KAFKA_BATCH_HEADER};

        if (!batch.hidden && !add_batch(chunk, endpoint, batch, records, headers))
            iso_raise(ISO_ERROR_DATA,
                      "topic \"%s\", partition %d: the record batch at offset %lld is damaged%s",
                      endpoint->name, chunk->partition, (long long)batch.first_offset,
                      batch.codec ? ", or holds more than 1 GiB" : "");
        at += batch.size;
    }
}

static void pad(Buffer *buffer)
{
    memset(iso_buffer_reserve(buffer, RECORD_PADDING), 0, RECORD_PADDING);
}

static void begin_records(Buffer *buffer, MessageList *messages)
{
    buffer->length = messages->count = 0;
    pad(buffer);
    buffer->length = RECORD_PADDING;
}

static Records end_records(Buffer *buffer, MessageList messages)
{
    pad(buffer);
    return (Records){{buffer->bytes + RECORD_PADDING, buffer->length - RECORD_PADDING},
                     messages.items,
                     .message_count = messages.count};
}

void iso_kafka_chunk_unpack(Chunk *chunk, const Endpoint *endpoint, Type headers)
{
    KafkaChunk *kafka = chunk->kafka;
    begin_records(&chunk->buffer, &kafka->values);
    begin_records(&kafka->key_bytes, &kafka->keys);
    kafka->offsets.count = kafka->descriptions.count = 0;
    iso_arena_reset(&kafka->arena);
    for (size_t i = 0; i < kafka->message_count; i++)
        add_message(chunk, endpoint, kafka->messages[i], headers);
    if (kafka->batches.length)
        add_batches(chunk, endpoint, headers);
    iso_kafka_chunk_clear(kafka);
    chunk->values = end_records(&chunk->buffer, kafka->values);
    chunk->keys = end_records(&kafka->key_bytes, kafka->keys);
}

static Value text_value(const char *text)
{
    return (Value){.cell.text = {text, strlen(text)}};
}

static Value key_text(const Chunk *chunk, const char *topic, uint64_t record)
{
    Text key = chunk->kafka->descriptions.items[record].key;
    if (iso_utf8_valid_prefix(key) < key.length)
        iso_raise(ISO_ERROR_DATA, "topic \"%s\", partition %d, offset %lld: the key is not UTF-8 text", topic,
                  chunk->partition, (long long)chunk->kafka->offsets.items[record]);
    return key.bytes ? (Value){.cell.text = key} : NULL_VALUE;
}

Value iso_kafka_chunk_attribute(const Chunk *chunk, const char *topic, int number, uint64_t record)
{
    static const char *const timestamp_types[] = {[RD_KAFKA_TIMESTAMP_NOT_AVAILABLE] = "NoTimestampType",
                                                  [RD_KAFKA_TIMESTAMP_CREATE_TIME] = "CreateTime",
                                                  [RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME] = "LogAppendTime"};
    const KafkaDescription *description = &chunk->kafka->descriptions.items[record];
    switch (number) {
    case KAFKA_HEADERS:
        return (Value){.cell.text = description->headers};
    case KAFKA_TIMESTAMP:
        return (Value){.cell.integer = description->timestamp};
    case KAFKA_TOPIC:
        return text_value(topic);
    case KAFKA_PARTITION:
        return (Value){.cell.integer = chunk->partition};
    case KAFKA_OFFSET:
        return (Value){.cell.integer = chunk->kafka->offsets.items[record]};
    case KAFKA_EPOCH:
        return description->epoch < 0 ? NULL_VALUE : (Value){.cell.integer = description->epoch};
    case KAFKA_TIMESTAMP_TYPE:
        return text_value(timestamp_types[description->timestamp_type]);
    default:
        return key_text(chunk, topic, record);
    }
}
