/* The device's memory, as the worker manages it: copies of cache entries, and space for the running job. */
#pragma once

#include "device/queue.h"

void ecef_memory_start(const EcefDriver *driver, const EcefDeviceInfo *info);

/* These return NULL or a problem. They may evict copies, but none that the current job has asked for. */
const char *ecef_memory_copy_of(EcefEntry *entry, EcefBuffer **buffer, double *transfer_time);
const char *ecef_memory_work_space(size_t bytes, EcefBuffer **buffer);

/* Frees the work space, and the copies of entries that have gone from the cache; or all copies. */
void ecef_memory_sweep(bool everything);

size_t ecef_memory_used(void);
