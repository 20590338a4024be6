/* What a front end says of a topic: the `settings` of an Endpoint that names one. */
#pragma once

#include "io/endpoint.h"

/* In the order of KAFKA_STARTUP_MODES. */
typedef enum {
    AT_EARLIEST,
    AT_LATEST,
    AT_GROUP,
    AT_TIMESTAMP,
    AT_OFFSETS,
    AT_NOWHERE,
} KafkaBoundKind;

#define KAFKA_STARTUP_MODES "earliest-offset", "latest-offset", "group-offsets", "timestamp"

typedef struct {
    int64_t partition, offset;
} PartitionOffset;

/* Where the reading of a topic starts, or ends. */
typedef struct {
    KafkaBoundKind kind;
    KafkaBoundKind otherwise; /* where a group has no offset: earliest, latest, or none for an error */
    int64_t millis;
    ISO_LIST(PartitionOffset) offsets; /* other partitions have the group's */
} KafkaBound;

typedef struct {
    const char *servers, *group;       /* either may be empty */
    ISO_LIST(const char *) properties; /* librdkafka's names and values in turn */

    KafkaBound start, end;
    const char *reset; /* auto.offset.reset, for offsets that are gone; or NULL */
    bool described;    /* some column needs more of a message than its key and its value */

    bool creates;       /* a sink's topic may be made by the broker, if that allows it */
    bool one_partition; /* all rows go to the first */
} KafkaSettings;

/* The attributes of a message. The first three can be written. */
enum {
    KAFKA_HEADERS,
    KAFKA_TIMESTAMP,
    KAFKA_TOPIC,
    KAFKA_PARTITION,
    KAFKA_OFFSET,
    KAFKA_EPOCH,
    KAFKA_TIMESTAMP_TYPE,
    KAFKA_KEY_TEXT,
};

static inline const KafkaSettings *iso_kafka_settings(const Endpoint *endpoint)
{
    return endpoint->settings;
}

static inline Type iso_kafka_headers_type(void)
{
    return iso_type_map(TYPE_OF(STRING), TYPE_OF(BYTES));
}
