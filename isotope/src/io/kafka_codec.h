/* Decompresses the records of a Kafka batch. */
#pragma once

#include "base/buffer.h"
#include "common/kafka_batch.h"

#define LARGEST_BATCH_BYTES ((size_t)1 << 30)

typedef struct Inflater Inflater;

/* It lives as long as the heap. */
Inflater *iso_inflater_new(void);

/* The result lasts until the next call. It has no bytes if the records are damaged, or larger than
 * LARGEST_BATCH_BYTES. */
KafkaBytes iso_inflate(Inflater *inflater, KafkaCodec codec, KafkaBytes records);
