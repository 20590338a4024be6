/*
 * A neighbour on the same physical core slows a virtual CPU for seconds on end, and no counter in the guest
 * shows it. The work lasts longer than a time slice, so that it waits for other processes as a query does. It
 * computes and copies memory in about equal parts, and is the C library's, so that it is the same in any
 * build of Assay.
 */
#include "harness/gate/yardstick.h"

#include "harness/core/clock.h"
#include "harness/core/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define MAX_CORES 4
#define STEPS 50000
#define MEMORY_BYTES (32 << 20) /* for each core; more than a cache holds */
#define CHUNK_BYTES (1 << 18)
#define PASSES 2
#define HANDOVERS 2500
#define MOST_HANDOVER_MS 1.0 /* on a busy machine, the partner may not be running */

typedef struct {
    const char *memory;
    bool is_second;        /* of a pair of cores */
    atomic_int *handovers; /* of that pair; NULL for a core without a partner */
    double ended_ms, cpu_ms;
} Share;

static void copy_memory(const Share *share, char *chunk)
{
    static void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    for (size_t at = 0; at < (size_t)PASSES * MEMORY_BYTES; at += CHUNK_BYTES)
        copy(chunk, share->memory + at % MEMORY_BYTES, CHUNK_BYTES);
}

/* A host moves virtual CPUs nearer to each other and farther apart, which threads that share data feel. */
static void hand_over(const Share *share)
{
    double deadline_ms = assay_clock_ms() + MOST_HANDOVER_MS;
    for (int turn = share->is_second, tries = 0; turn < HANDOVERS; turn += 2) {
        while (*share->handovers < turn)
            if (++tries % 4096 == 0 && assay_clock_ms() > deadline_ms)
                *share->handovers = HANDOVERS;
        ++*share->handovers;
    }
}

/* The cores of a pair copy at different times, or sharing a path to memory would slow them more than a query.
 */
static void *work(void *argument)
{
    Share *share = argument;
    char chunk[CHUNK_BYTES];
    volatile int length;
    if (share->handovers)
        hand_over(share);
    if (share->is_second)
        copy_memory(share, chunk);
    for (int step = 0; step < STEPS; step++)
        length = snprintf(chunk, sizeof chunk, "%d %x %8s", step * 7919, step, "yardstick");
    (void)length;
    if (!share->is_second)
        copy_memory(share, chunk);
    share->ended_ms = assay_clock_ms();
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    share->cpu_ms = (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
    return NULL;
}

/* Children do not inherit it, so that starting one takes no longer. */
static const char *memory_of(int core)
{
    static char *memories[MAX_CORES];
    if (!memories[core]) {
        char *pages = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages != MAP_FAILED && madvise(pages, MEMORY_BYTES, MADV_DONTFORK) == 0)
            memories[core] = memset(pages, 1, MEMORY_BYTES);
    }
    return memories[core];
}

Yardstick assay_yardstick_read(int cores)
{
    cpu_set_t allowed = {0}, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    Share shares[MAX_CORES];
    pthread_t threads[MAX_CORES];
    int count = 0, ready = 0;
    while (ready < cores && ready < MAX_CORES && ready < CPU_COUNT(&allowed) &&
           (shares[ready].memory = memory_of(ready)))
        ready++;
    struct {
        _Alignas(128) atomic_int count;
    } handovers[MAX_CORES / 2] = {0};
    for (int i = 0; i < ready; i++)
        shares[i] = (Share){.memory = shares[i].memory,
                            .is_second = i % 2,
                            .handovers = (i | 1) < ready ? &handovers[i / 2].count : NULL};
    double start_ms = assay_clock_ms(), sum_ms = 0, cpu_ms = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && count < ready; cpu++) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        pthread_attr_setaffinity_np(&attributes, sizeof one, &one);
        count += CPU_ISSET(cpu, &allowed) &&
                 pthread_create(&threads[count], &attributes, work, &shares[count]) == 0;
        pthread_attr_destroy(&attributes);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        sum_ms += shares[i].ended_ms - start_ms;
        cpu_ms += shares[i].cpu_ms;
    }
    return (Yardstick){sum_ms / count * 1000, 1 - cpu_ms / sum_ms};
}
