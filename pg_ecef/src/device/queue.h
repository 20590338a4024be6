/*
 * How backends reach the device. One background worker owns it, so its kernels and its copies of columns
 * serve every connection, and no driver's threads, signal handlers or LLVM ever enter a backend.
 */
#pragma once

#include "postgres.h"

#include "storage/latch.h"

#include "device/driver.h"
#include "storage/cache.h"

#define ECEF_PROBLEM_SIZE 256
#define ECEF_FUSES "the device's compiler fuses products with sums, and so rounds unlike PostGIS"

/* A job fills a scratch entry of the cache: this, the task's buffer, and room for the packed result. */
typedef struct EcefJob {
    EcefEntry *self;
    EcefEntry *inputs[ECEF_TASK_BUFFERS];
    size_t task_bytes, table_bytes, result_bytes;
    int64 rows_per_launch;
    /* If there are any, it has no task: it counts these streamed tiles of the EcefTiling in its first input.
     */
    int64 first_tile, tiles;
    char kernel_file[MAXPGPATH];

    char problem[ECEF_PROBLEM_SIZE]; /* empty if it ran */
    double transfer_time;

    /* The queue's. */
    dlist_node link;
    Latch *waiter;
    double started_ms; /* 0 until the worker takes it up */
    bool done;
} EcefJob;

/* A job's buffers on the device. */
typedef struct EcefLaunch {
    EcefBuffer *task, *table, *result;
    EcefBuffer *inputs[ECEF_TASK_BUFFERS]; /* NULL where unused */
} EcefLaunch;

static inline EcefTask *ecef_job_task(EcefJob *job)
{
    return (EcefTask *)((char *)job + MAXALIGN(sizeof *job));
}

static inline EcefTaskResult *ecef_job_result(EcefJob *job)
{
    return (EcefTaskResult *)((char *)ecef_job_task(job) + job->task_bytes);
}

typedef struct EcefDeviceStatus {
    bool ready;                      /* the worker has looked for a device */
    char problem[ECEF_PROBLEM_SIZE]; /* why there is none */
    EcefDeviceInfo info;
    size_t bytes; /* held on the device now */
} EcefDeviceStatus;

void ecef_queue_request(void);
void ecef_queue_attach(void);

/* For backends. This one waits a little for a worker that has only just started. */
EcefDeviceStatus ecef_device_status(void);

/* The worker has pins of its own on a job's entries, so a cancelled query simply leaves. */
void ecef_job_submit(EcefJob *job);
/* Returns NULL once it has run, or its problem. It does not wait long behind one job of another session's. */
const char *ecef_job_await(const EcefJob *job);

/* Lets the worker free at once the device's copies of entries that have gone. */
void ecef_device_wake(void);

/* For the worker. */
void ecef_worker_register(void);
void ecef_queue_serve(void);
void ecef_queue_publish(const EcefDeviceStatus *status);
EcefJob *ecef_queue_peek(void);
bool ecef_job_is_abandoned(const EcefJob *job);

/* Takes the job off the queue. `problem` may be NULL. */
void ecef_job_finish(EcefJob *job, const char *problem);
