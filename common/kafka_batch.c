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
    AT_COUNT = 57,
};

#define LOG_APPEND_TIME 0x08 /* the one attribute that leaves a batch plain */
#define LARGEST_OFFSET (INT64_MAX / 2)

KafkaBatch kafka_batch_at(const uint8_t *header)
{
    KafkaBatch batch = {.first_offset = kafka_integer(header, 8),
                        .size = AT_EPOCH + kafka_integer(header + AT_LENGTH, 4),
                        .records = kafka_integer(header + AT_COUNT, 4),
                        .epoch = (int32_t)kafka_integer(header + AT_EPOCH, 4)};
    int64_t last_delta = kafka_integer(header + AT_LAST_DELTA, 4);
    batch.plain = header[AT_MAGIC] == 2 && !(kafka_integer(header + AT_ATTRIBUTES, 2) & ~LOG_APPEND_TIME) &&
                  batch.size >= KAFKA_BATCH_HEADER && last_delta >= 0 && batch.first_offset >= 0 &&
                  batch.first_offset < LARGEST_OFFSET;
    batch.appended = kafka_integer(header + AT_ATTRIBUTES, 2) & LOG_APPEND_TIME;
    batch.timestamp = kafka_integer(header + (batch.appended ? AT_LATEST_TIME : AT_FIRST_TIME), 8);
    batch.next_offset = batch.plain ? batch.first_offset + last_delta + 1 : 0;
    return batch;
}
