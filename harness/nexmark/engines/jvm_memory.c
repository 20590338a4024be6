/* A JVM sees a container's limit, but neither `ulimit` nor the other JVM, nor what Flink holds outside its
 * heap. */
#include "harness/nexmark/engines/jvm_memory.h"

#include "common/memory_limit.h"

#include <inttypes.h>

#define LEAST_HEAP 128
#define BROKER_NATIVE 200 /* classes, compiled code and stacks */
#define FLINK_NATIVE 350
#define RESERVED 600 /* addresses for those, and for libraries and indexes, that are never touched */

static int64_t within(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

MemoryLimit assay_memory_limit(void)
{
    size_t limit = common_memory_limit();
    return (MemoryLimit){(int64_t)(limit >> 20),
                         common_address_limit() >> 20 < (limit >> 20) + 2 * (size_t)RESERVED};
}

static bool check_room(MemoryLimit limit, const JvmMemory *memory, const char *name, Error *error)
{
    return memory->room >= LEAST_HEAP ||
           assay_fail(error,
                      "%s needs about %" PRId64 " MiB of memory, and this process may use %" PRId64 " MiB",
                      name, limit.limit - memory->room + LEAST_HEAP, limit.limit);
}

bool assay_memory_for_broker(MemoryLimit limit, JvmMemory *memory, Error *error)
{
    *memory = (JvmMemory){.heap = within(limit.limit / 6, LEAST_HEAP, 1024),
                          .room = limit.limit - BROKER_NATIVE - limit.counts_addresses * RESERVED};
    memory->heap = within(memory->heap, 0, memory->room);
    memory->first_heap = memory->heap / 2;
    return check_room(limit, memory, "Kafka", error);
}

bool assay_memory_for_flink(MemoryLimit limit, bool beside_broker, JvmMemory *memory, Error *error)
{
    JvmMemory broker = {0};
    if (beside_broker && !assay_memory_for_broker(limit, &broker, error))
        return false;
    /* Addresses are each process's own, so those that Flink reserves leave the broker its memory. */
    int64_t others = beside_broker ? broker.heap + BROKER_NATIVE : 0;
    others = limit.counts_addresses && others < RESERVED ? RESERVED : others;
    *memory = (JvmMemory){.managed = within(limit.limit / 8, 64, 512),
                          .network = within(limit.limit / 32, 32, 128)};
    memory->room = limit.limit - others - FLINK_NATIVE - memory->managed - memory->network;
    /* A fifth is for the answers that the harness holds, and for the engine whose turn it is. */
    memory->heap = within(memory->room - limit.limit / 5, LEAST_HEAP, limit.limit * 3 / 5);
    memory->first_heap = within(2048, 0, memory->heap);
    return check_room(limit, memory, beside_broker ? "Flink, with Kafka," : "Flink", error);
}
