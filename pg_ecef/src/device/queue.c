/* The queue of jobs for the device worker, and its status, in shared memory. */
#include "device/queue.h"

#include "funcapi.h"
#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"
#include "utils/builtins.h"
#include "utils/wait_event.h"

#include "clock.h"

#define TRANCHE "pg_ecef device"
#define NO_WORKER "the device worker is not running"
#define TURN_POLL_MS 100
#define TURN_PATIENCE_MS 1000
#define STARTUP_POLL_MS 10
#define STARTUP_PATIENCE_MS 5000

typedef struct Queue {
    LWLock *lock;
    Latch *worker; /* NULL while there is none */
    dlist_head jobs;
    EcefDeviceStatus status;
} Queue;

static Queue *queue;

void ecef_queue_request(void)
{
    RequestAddinShmemSpace(sizeof(Queue));
    RequestNamedLWLockTranche(TRANCHE, 1);
}

void ecef_queue_attach(void)
{
    bool found;

    queue = ShmemInitStruct("pg_ecef device", sizeof *queue, &found);
    if (found)
        return;
    *queue = (Queue){.lock = &GetNamedLWLockTranche(TRANCHE)->lock, .status.problem = NO_WORKER};
    dlist_init(&queue->jobs);
}

static void wait_for_latch(long milliseconds)
{
    WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | WL_TIMEOUT, milliseconds, PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
}

EcefDeviceStatus ecef_device_status(void)
{
    if (!queue)
        return (EcefDeviceStatus){.problem = "pg_ecef is not in shared_preload_libraries"};
    for (int waited = 0;; waited += STARTUP_POLL_MS) {
        LWLockAcquire(queue->lock, LW_SHARED);
        EcefDeviceStatus status = queue->status;
        bool starting = queue->worker && !status.ready;
        LWLockRelease(queue->lock);

        if (!starting || waited >= STARTUP_PATIENCE_MS)
            return status;
        wait_for_latch(STARTUP_POLL_MS);
    }
}

static void for_each_entry(EcefJob *job, void (*action)(EcefEntry *entry))
{
    for (int i = 0; i < ECEF_TASK_BUFFERS; i++)
        if (job->inputs[i])
            action(job->inputs[i]);
    action(job->self);
}

/* Sets whether another session has had the device for too long. */
static bool is_done(const EcefJob *job, bool *is_held_up)
{
    LWLockAcquire(queue->lock, LW_SHARED);

    bool done = job->done;
    const EcefJob *running = done ? job : dlist_head_element(EcefJob, link, &queue->jobs);

    *is_held_up = running->waiter != job->waiter && running->started_ms > 0 &&
                  ecef_clock_ms() - running->started_ms > TURN_PATIENCE_MS;
    LWLockRelease(queue->lock);
    return done;
}

void ecef_job_submit(EcefJob *job)
{
    LWLockAcquire(queue->lock, LW_EXCLUSIVE);
    job->waiter = MyLatch;
    job->done = !queue->worker;
    if (queue->worker) {
        for_each_entry(job, ecef_entry_pin);
        dlist_push_tail(&queue->jobs, &job->link);
        SetLatch(queue->worker);
    } else {
        strlcpy(job->problem, NO_WORKER, sizeof job->problem);
    }
    LWLockRelease(queue->lock);
}

const char *ecef_job_await(const EcefJob *job)
{
    for (bool is_held_up; !is_done(job, &is_held_up); wait_for_latch(TURN_POLL_MS))
        if (is_held_up)
            return "the device is busy with another session's batch";
    return job->problem[0] ? job->problem : NULL;
}

void ecef_device_wake(void)
{
    if (!queue)
        return;
    LWLockAcquire(queue->lock, LW_SHARED);
    if (queue->worker)
        SetLatch(queue->worker);
    LWLockRelease(queue->lock);
}

EcefJob *ecef_queue_peek(void)
{
    LWLockAcquire(queue->lock, LW_EXCLUSIVE);
    EcefJob *job = dlist_is_empty(&queue->jobs) ? NULL : dlist_head_element(EcefJob, link, &queue->jobs);

    if (job)
        job->started_ms = ecef_clock_ms();
    LWLockRelease(queue->lock);
    return job;
}

bool ecef_job_is_abandoned(const EcefJob *job)
{
    return *(volatile int *)&job->self->pins == 1;
}

void ecef_job_finish(EcefJob *job, const char *problem)
{
    strlcpy(job->problem, problem ? problem : "", sizeof job->problem);
    LWLockAcquire(queue->lock, LW_EXCLUSIVE);
    dlist_delete(&job->link);
    job->done = true;
    SetLatch(job->waiter);
    for_each_entry(job, ecef_entry_unpin);
    LWLockRelease(queue->lock);
}

void ecef_queue_publish(const EcefDeviceStatus *status)
{
    LWLockAcquire(queue->lock, LW_EXCLUSIVE);
    queue->status = *status;
    LWLockRelease(queue->lock);
}

static void stop_serving(int code pg_attribute_unused(), Datum argument pg_attribute_unused())
{
    LWLockReleaseAll();
    LWLockAcquire(queue->lock, LW_EXCLUSIVE);
    queue->worker = NULL;
    queue->status = (EcefDeviceStatus){.problem = NO_WORKER};
    LWLockRelease(queue->lock);
    for (EcefJob *job = ecef_queue_peek(); job; job = ecef_queue_peek())
        ecef_job_finish(job, NO_WORKER);
}

void ecef_queue_serve(void)
{
    before_shmem_exit(stop_serving, 0);
    LWLockAcquire(queue->lock, LW_EXCLUSIVE);
    queue->worker = MyLatch;
    queue->status = (EcefDeviceStatus){.problem = "the device's driver is still starting"};
    LWLockRelease(queue->lock);
}

PG_FUNCTION_INFO_V1(ecef_device_report);
Datum ecef_device_report(PG_FUNCTION_ARGS)
{
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;
    EcefDeviceStatus status = ecef_device_status();
    bool absent = status.problem[0] != '\0';
    Datum values[] = {CStringGetTextDatum(status.info.name), BoolGetDatum(status.info.is_gpu),
                      Int64GetDatum(status.bytes), CStringGetTextDatum(status.problem)};

    InitMaterializedSRF(fcinfo, 0);
    tuplestore_putvalues(result->setResult, result->setDesc, values,
                         (bool[]){absent, absent, false, !absent});
    return 0;
}
