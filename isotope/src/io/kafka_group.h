/* The offsets that a consumer group keeps for one topic. The group is never joined. */
#pragma once

#include "io/kafka_topic.h"

typedef struct {
    int64_t offset; /* negative if there is none */
    int32_t epoch;  /* of the leader that wrote the record before it, or -1 */
    uint64_t note;  /* the offset's metadata, read as a hexadecimal number */
} GroupOffset;

/* For partitions 0 to count - 1. With `stable`, it waits for a transaction that is committing them. */
GroupOffset *iso_kafka_group_read(KafkaTopic *topic, const char *group, bool stable, int count);

typedef struct KafkaGroup KafkaGroup;

KafkaGroup *iso_kafka_group_new(KafkaTopic *topic, const char *name);

/* Takes over the list, and commits it in the background. A later list replaces one that still waits. */
void iso_kafka_group_commit(KafkaGroup *group, rd_kafka_topic_partition_list_t *offsets);

/* Moves a commit on without waiting, and says so if it is refused. */
void iso_kafka_group_tend(KafkaGroup *group);

/* Waits a short time for the last commit. Returns NULL, or a message on why it was not made. */
const char *iso_kafka_group_finish(KafkaGroup *group);
