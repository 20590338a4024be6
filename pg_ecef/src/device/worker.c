/* The background worker that owns the device and runs the queue's jobs on it, one at a time. */
#include "device/queue.h"

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "utils/wait_event.h"

#include "device/memory.h"
#include "device/process.h"

#define RESTART_SECONDS 2
#define IDLE_MS 500

void ecef_worker_register(void)
{
    BackgroundWorker worker = {
        .bgw_name = "pg_ecef device worker",
        .bgw_type = "pg_ecef device worker",
        .bgw_flags = BGWORKER_SHMEM_ACCESS,
        .bgw_start_time = BgWorkerStart_PostmasterStart,
        .bgw_restart_time = RESTART_SECONDS,
        .bgw_library_name = "pg_ecef",
        .bgw_function_name = "ecef_worker_main",
    };

    RegisterBackgroundWorker(&worker);
}

static const char *run(EcefJob *job)
{
    EcefLaunch launch = {0};
    const char *problem = NULL;

    for (int i = 0; i < ECEF_TASK_BUFFERS && !problem; i++)
        if (job->inputs[i])
            problem = ecef_memory_copy_of(job->inputs[i], &launch.inputs[i], &job->transfer_time);
    if (!problem)
        problem = ecef_memory_work_space(ECEF_WORK_TABLE, job->table_bytes, &launch.table);
    if (!problem)
        problem = ecef_memory_work_space(ECEF_WORK_RESULT, job->result_bytes, &launch.result);
    if (!problem)
        problem = ecef_memory_work_space(ECEF_WORK_TASK, job->task_bytes, &launch.task);
    return problem ? problem : ecef_process_run(job, &launch);
}

static void serve(EcefJob *job)
{
    EcefDeviceInfo info;
    const char *problem = ecef_process_start(&info);

    if (!problem)
        problem = run(job);
    if (problem)
        ereport(LOG, errmsg("pg_ecef: %s", problem));
    ecef_job_finish(job, problem);

    /* After an error nothing on the device is trusted, and the next job gets a new driver. */
    if (problem) {
        ecef_process_stop();
        ecef_memory_sweep(true);
    }
}

/* A postmaster that is process 1 would take an orphan's death for a backend's crash. */
static void stop_driver(int code pg_attribute_unused(), Datum argument pg_attribute_unused())
{
    ecef_process_stop();
}

PGDLLEXPORT void ecef_worker_main(Datum argument);

void ecef_worker_main(Datum argument pg_attribute_unused())
{
    EcefDeviceStatus status = {.ready = true};

    pqsignal(SIGTERM, SignalHandlerForShutdownRequest);
    BackgroundWorkerUnblockSignals();
    ecef_queue_serve();
    before_shmem_exit(stop_driver, 0);

    const char *absence = ecef_process_start(&status.info);
    strlcpy(status.problem, absence ? absence : "", sizeof status.problem);
    ecef_memory_start(&status.info);

    while (!ShutdownRequestPending) {
        ResetLatch(MyLatch);
        ecef_memory_sweep(false);
        status.bytes = ecef_memory_used();
        ecef_queue_publish(&status);

        EcefJob *job = ecef_queue_peek();
        int events = WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | (status.bytes > 0 ? WL_TIMEOUT : 0);
        if (job && (absence || ecef_job_is_abandoned(job)))
            ecef_job_finish(job, status.problem);
        else if (job)
            serve(job);
        else if (!ShutdownRequestPending &&
                 (WaitLatch(MyLatch, events, IDLE_MS, PG_WAIT_EXTENSION) & WL_TIMEOUT))
            ecef_memory_release_work_space();
    }
    ecef_process_stop();
    ecef_memory_sweep(true);

    /* With 0 the postmaster would not start it again. */
    proc_exit(1);
}
