/*
 * The device, as its worker sees it. The driver runs in a child process: PostgreSQL restarts every session
 * when a process of its own crashes, but it does not know this one, which cannot write to shared memory.
 *
 * A function that can fail returns NULL, or a message that stays valid until the next call.
 */
#pragma once

#include "device/queue.h"

/* Does nothing if it runs already. */
const char *ecef_process_start(EcefDeviceInfo *info);

/* All buffers go with it. */
void ecef_process_stop(void);

/* `data` is NULL, or lies in the cache. */
const char *ecef_process_allocate(size_t bytes, const void *data, EcefBuffer **buffer, double *transfer_time);
void ecef_process_release(EcefBuffer *buffer);

/* Fills in the job's result. */
const char *ecef_process_run(EcefJob *job, const EcefLaunch *launch);
