/*
 * A copy on the device lives no longer than its entry in shared memory, so pg_ecef.cache_size bounds both. A
 * smaller device evicts its least recently used copies sooner.
 */
#include "device/memory.h"

#include "utils/hsearch.h"

#include "device/process.h"

typedef struct Copy {
    uint64 serial;
    EcefEntry *entry; /* another one, or none, if its serial has changed */
    EcefBuffer *buffer;
    size_t bytes;
    uint64 last_job;
} Copy;

static HTAB *copies;
static size_t used, budget, largest_buffer;
static uint64 job_number;
static struct {
    EcefBuffer *buffer;
    size_t bytes;
} work[ECEF_WORK_SPACES];

void ecef_memory_start(const EcefDeviceInfo *info)
{
    HASHCTL layout = {.keysize = sizeof(uint64), .entrysize = sizeof(Copy)};

    copies = hash_create("pg_ecef device copies", 256, &layout, HASH_ELEM | HASH_BLOBS);

    /* The rest is for the driver and for other programs. */
    budget = info->memory / 4 * 3;
    largest_buffer = info->largest_buffer;
}

size_t ecef_memory_used(void)
{
    return used;
}

static void drop(Copy *copy)
{
    ecef_entry_note_device(copy->entry, copy->serial, 0);
    ecef_process_release(copy->buffer);
    used -= copy->bytes;
    hash_search(copies, &copy->serial, HASH_REMOVE, NULL);
}

static bool evict_one(void)
{
    HASH_SEQ_STATUS position;
    Copy *oldest = NULL;

    hash_seq_init(&position, copies);
    for (Copy *copy = hash_seq_search(&position); copy; copy = hash_seq_search(&position))
        if (copy->last_job < (oldest ? oldest->last_job : job_number))
            oldest = copy;
    if (oldest)
        drop(oldest);
    return oldest != NULL;
}

static const char *allocate(size_t bytes, const void *data, EcefBuffer **buffer, double *transfer_time)
{
    bool fits = bytes <= largest_buffer;

    while (fits && used + bytes > budget)
        fits = evict_one();

    const char *problem = fits ? ecef_process_allocate(bytes, data, buffer, transfer_time)
                               : "the batch does not fit in the device's memory";
    if (!problem)
        used += bytes;
    return problem;
}

const char *ecef_memory_copy_of(EcefEntry *entry, EcefBuffer **buffer, double *transfer_time)
{
    Copy *copy = hash_search(copies, &entry->serial, HASH_FIND, NULL);

    if (copy) {
        copy->last_job = job_number;
        *buffer = copy->buffer;
        return NULL;
    }

    size_t bytes = ecef_entry_size(entry);
    const char *problem = allocate(bytes, ecef_entry_data(entry), buffer, transfer_time);
    if (problem)
        return problem;
    copy = hash_search(copies, &entry->serial, HASH_ENTER, NULL);
    *copy = (Copy){entry->serial, entry, *buffer, bytes, job_number};
    ecef_entry_note_device(entry, entry->serial, bytes);
    return NULL;
}

static void release_work_space(EcefWorkSpace which)
{
    if (work[which].bytes > 0)
        ecef_process_release(work[which].buffer);
    used -= work[which].bytes;
    work[which].bytes = 0;
}

const char *ecef_memory_work_space(EcefWorkSpace which, size_t bytes, EcefBuffer **buffer)
{
    if (work[which].bytes < bytes) {
        release_work_space(which);

        const char *problem = allocate(bytes, NULL, &work[which].buffer, &(double){0});
        if (problem)
            return problem;
        work[which].bytes = bytes;
    }
    *buffer = work[which].buffer;
    return NULL;
}

void ecef_memory_release_work_space(void)
{
    for (int which = 0; which < ECEF_WORK_SPACES; which++)
        release_work_space(which);
}

void ecef_memory_sweep(bool everything)
{
    HASH_SEQ_STATUS position;

    if (everything)
        ecef_memory_release_work_space();
    job_number++;

    hash_seq_init(&position, copies);
    for (Copy *copy = hash_seq_search(&position); copy; copy = hash_seq_search(&position))
        if (everything || *(volatile uint64 *)&copy->entry->serial != copy->serial)
            drop(copy);
}
