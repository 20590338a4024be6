/* The device's memory, as the worker manages it: copies of cache entries, and space for the running job. */
#pragma once

#include "device/queue.h"

typedef enum EcefWorkSpace {
    ECEF_WORK_TASK,
    ECEF_WORK_TABLE,
    ECEF_WORK_RESULT,
    ECEF_WORK_SPACES
} EcefWorkSpace;

void ecef_memory_start(const EcefDeviceInfo *info);

/* These return NULL or a problem. They may evict copies, but none that the current job has asked for. */
const char *ecef_memory_copy_of(EcefEntry *entry, EcefBuffer **buffer, double *transfer_time);
const char *ecef_memory_work_space(EcefWorkSpace which, size_t bytes, EcefBuffer **buffer);

/* Work space stays until the worker is idle, since a GPU takes longer to allocate it than to run a batch. */
void ecef_memory_release_work_space(void);

/* Frees the copies of entries that have gone from the cache; or all copies, and the work space. */
void ecef_memory_sweep(bool everything);

size_t ecef_memory_used(void);
