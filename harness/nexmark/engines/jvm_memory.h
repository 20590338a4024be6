/* Shares the memory that the process may use between the private JVMs. */
#pragma once

#include "harness/core/memory.h"

#include <stdint.h>

/* In MiB. */
typedef struct {
    int64_t limit;
    bool counts_addresses; /* the limit is also one on addresses that are merely reserved */
} MemoryLimit;

MemoryLimit assay_memory_limit(void);

/* In MiB. `room` is the largest heap that fits beside the rest. */
typedef struct {
    int64_t first_heap, heap, room, managed, network;
} JvmMemory;

/* Each fails if the limit is too low for it. */
bool assay_memory_for_broker(MemoryLimit limit, JvmMemory *memory, Error *error);
bool assay_memory_for_flink(MemoryLimit limit, bool beside_broker, JvmMemory *memory, Error *error);
