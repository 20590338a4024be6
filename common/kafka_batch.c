/* Reads the header of a record batch. */
#include "common/kafka_batch.h"

enum {
    AT_LENGTH = 8,
    AT_EPOCH = 12,
    AT_MAGIC = 16,
    AT_ATTRIBUTES = 21,
    AT_LAST_DELTA = 23,
    AT_FIRST_TIME = 27,
    AT_LATEST_TIME = 35,
    AT_PRODUCER = 43,
    AT_COUNT = 57,
};

enum {
    CODEC_BITS = 0x07,
    LOG_APPEND_TIME = 0x08,
    TRANSACTIONAL = 0x10,
    CONTROL = 0x20,
    DELETE_HORIZON =
        0x40, /* the first time is then the horizon, and the records' times still count from it */
};

#define ABORT_MARKER 0
#define LARGEST_OFFSET (INT64_MAX / 2)

KafkaBatch kafka_batch_at(const uint8_t *header)
{
    KafkaBatch batch = {.first_offset = kafka_integer(header, 8),
                        .size = AT_EPOCH + kafka_integer(header + AT_LENGTH, 4),
                        .records = kafka_integer(header + AT_COUNT, 4),
                        .epoch = (int32_t)kafka_integer(header + AT_EPOCH, 4)};
    int64_t last_delta = kafka_integer(header + AT_LAST_DELTA, 4);
    int64_t attributes = kafka_integer(header + AT_ATTRIBUTES, 2);

    batch.codec = (KafkaCodec)(attributes & CODEC_BITS);
    batch.producer = kafka_integer(header + AT_PRODUCER, 8);
    batch.transactional = attributes & TRANSACTIONAL;
    batch.hidden = attributes & CONTROL;
    batch.appended = attributes & LOG_APPEND_TIME;
    batch.timestamp = kafka_integer(header + (batch.appended ? AT_LATEST_TIME : AT_FIRST_TIME), 8);
    batch.known =
        header[AT_MAGIC] == 2 && batch.codec <= CODEC_ZSTD &&
        !(attributes & ~(CODEC_BITS | LOG_APPEND_TIME | TRANSACTIONAL | CONTROL | DELETE_HORIZON)) &&
        batch.size >= KAFKA_BATCH_HEADER && last_delta >= 0 && batch.first_offset >= 0 &&
        batch.first_offset < LARGEST_OFFSET;
    batch.next_offset = batch.known ? batch.first_offset + last_delta + 1 : 0;
    return batch;
}

void kafka_batch_hide(uint8_t *header)
{
    header[AT_ATTRIBUTES + 1] |= CONTROL;
}

/* A marker's key is a version and a type. */
bool kafka_batch_aborts(const uint8_t *header)
{
    KafkaBatch batch = kafka_batch_at(header);
    KafkaRecord marker;

    return batch.hidden &&
           kafka_record_read(&batch, &(const uint8_t *){header + KAFKA_BATCH_HEADER}, header + batch.size,
                             &marker) &&
           marker.key.length >= 4 && kafka_integer(marker.key.bytes + 2, 2) == ABORT_MARKER;
}
