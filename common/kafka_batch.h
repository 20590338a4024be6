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
    int64_t first_offset, next_offset, size, records;
    int32_t epoch; /* of the leader that wrote it */
    bool plain;    /* neither compressed, nor part of a transaction, nor in another format */
} KafkaBatch;

KafkaBatch kafka_batch_at(const uint8_t *header);

/* Walks the records of whole, plain batches. Start with `at` and `end` around them, and the rest zero. */
typedef struct {
    const uint8_t *at, *end, *batch_end;
    int64_t first_offset;
    bool damaged;
} KafkaRecords;

typedef struct {
    int64_t offset;
    const uint8_t *value;
    size_t length; /* 0 for a null value too */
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

/* False at the end, or with `damaged` set. */
static inline bool kafka_records_next(KafkaRecords *records, KafkaRecord *record)
{
    while (!records->batch_end || records->at == records->batch_end) {
        if (records->at == records->end)
            return false;
        KafkaBatch batch = kafka_batch_at(records->at);
        records->first_offset = batch.first_offset;
        records->batch_end = records->at + batch.size;
        records->at += KAFKA_BATCH_HEADER;
    }
    const uint8_t *at = records->at;
    int64_t size = kafka_varint(&at, records->batch_end);
    records->damaged = true;
    if (size < 1 || size > records->batch_end - at)
        return false;
    const uint8_t *end = records->at = at + size;
    at++;                   /* attributes */
    kafka_varint(&at, end); /* timestamp */
    int64_t delta = kafka_varint(&at, end), key = kafka_varint(&at, end);
    if (delta < 0 || delta > INT32_MAX || key < -1 || key > end - at)
        return false;
    at += key > 0 ? key : 0;
    int64_t length = kafka_varint(&at, end);
    if (length < -1 || length > end - at)
        return false;
    *record = (KafkaRecord){records->first_offset + delta, at, length > 0 ? (size_t)length : 0};
    records->damaged = false;
    return true;
}
