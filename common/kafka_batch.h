/* Reads Kafka's record batches (message format 2) where they lie. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KAFKA_BATCH_HEADER 61

/* A signed big-endian integer of `size` bytes. */
static inline int64_t kafka_integer(const uint8_t *at, int size)
{
    uint64_t value = at[0] & 0x80 ? UINT64_MAX : 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | at[i];
    return (int64_t)value;
}

typedef struct {
    const uint8_t *bytes; /* NULL for a null key or value */
    size_t length;
} KafkaBytes;

typedef enum {
    CODEC_NONE,
    CODEC_GZIP,
    CODEC_SNAPPY,
    CODEC_LZ4,
    CODEC_ZSTD
} KafkaCodec;

typedef struct {
    int64_t first_offset, next_offset, size, records;
    int64_t timestamp; /* what its records' count from */
    bool appended;     /* that is the broker's, and the same for all of them */
    int32_t epoch;     /* of the leader that wrote it */
    KafkaCodec codec;
    int64_t producer;
    bool transactional;
    bool hidden; /* it ends a transaction, or has been hidden */
    bool known;  /* it is in this format, and has nothing that is newer */
} KafkaBatch;

KafkaBatch kafka_batch_at(const uint8_t *header);

void kafka_batch_hide(uint8_t *header);

/* Whether a whole batch is the marker of an aborted transaction. */
bool kafka_batch_aborts(const uint8_t *header);

typedef struct {
    int64_t offset, timestamp;
    KafkaBytes key, value;
    KafkaBytes headers; /* a varint that counts them, then a name and a value for each */
} KafkaRecord;

/* A zigzag varint. One that does not finish before `end` gives INT64_MIN. */
static inline int64_t kafka_varint(const uint8_t **at, const uint8_t *end)
{
    uint64_t bits = 0;
    for (int shift = 0; *at < end && shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return (int64_t)((bits >> 1) ^ -(bits & 1));
    }
    return INT64_MIN;
}

/* Bytes after their length. False if they do not fit before `end`. */
static inline bool kafka_bytes(const uint8_t **at, const uint8_t *end, KafkaBytes *bytes)
{
    int64_t length = kafka_varint(at, end);
    if (length < -1 || length > end - *at)
        return false;
    *bytes = length < 0 ? (KafkaBytes){0} : (KafkaBytes){*at, (size_t)length};
    *at += bytes->length;
    return true;
}

/* Reads a record of `batch`, whose records, decompressed, go on at `*next` up to `limit`. False if it is
 * damaged. */
static inline bool kafka_record_read(const KafkaBatch *batch, const uint8_t **next, const uint8_t *limit,
                                     KafkaRecord *record)
{
    const uint8_t *at = *next;
    int64_t size = kafka_varint(&at, limit);

    if (size < 1 || size > limit - at)
        return false;

    const uint8_t *end = *next = at + size;
    at++; /* attributes */
    uint64_t later = (uint64_t)kafka_varint(&at, end);
    int64_t delta = kafka_varint(&at, end);

    if (delta < 0 || delta > INT32_MAX || !kafka_bytes(&at, end, &record->key) ||
        !kafka_bytes(&at, end, &record->value))
        return false;
    record->offset = batch->first_offset + delta;
    record->timestamp = (int64_t)((uint64_t)batch->timestamp + (batch->appended ? 0 : later));
    record->headers = (KafkaBytes){at, (size_t)(end - at)};
    return true;
}
