/* The background worker that owns the device and runs the queue's jobs on it, one at a time. */
#include "device/queue.h"

#include <signal.h>

#include "miscadmin.h"
#include "postmaster/bgworker.h"
#include "postmaster/interrupt.h"
#include "storage/ipc.h"
#include "utils/memutils.h"
#include "utils/wait_event.h"

#include "clock.h"
#include "device/memory.h"

#define RESTART_SECONDS 2
#define SWEEP_INTERVAL_MS 500
#define MAX_KERNEL_FILE (1024 * 1024)

static const EcefDriver *const drivers[] = {&ecef_opencl_driver};
static const EcefDriver *driver;
static char *built_source;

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

/*
 * Drivers start threads, which must not take PostgreSQL's signals, and PoCL replaces the signals' handlers.
 * Threads inherit the mask, so they are started with everything blocked.
 */
typedef struct Signals {
    sigset_t mask;
    struct sigaction actions[NSIG];
} Signals;

static void shield_signals(Signals *saved)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &saved->mask);
    for (int signal = 1; signal < SIGSYS + 1; signal++)
        sigaction(signal, NULL, &saved->actions[signal]);
}

static void restore_signals(const Signals *saved)
{
    /* Setting a handler may discard a pending signal, so only those that were replaced are set. */
    for (int signal = 1; signal < SIGSYS + 1; signal++) {
        struct sigaction now;
        if (sigaction(signal, NULL, &now) == 0 && now.sa_handler != saved->actions[signal].sa_handler)
            sigaction(signal, &saved->actions[signal], NULL);
    }
    sigprocmask(SIG_SETMASK, &saved->mask, NULL);
}

/* NULL if the file cannot be read. */
static const char *kernel_source(const char *path)
{
    static char text[MAX_KERNEL_FILE];

    if (!path[0])
        return ecef_kernel_source;

    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void forget_kernels(void)
{
    if (built_source)
        pfree(built_source);
    built_source = NULL;
}

static const char *build_kernels(const char *path)
{
    const char *source = kernel_source(path);

    if (!source)
        return "pg_ecef.kernel_file cannot be read";
    if (built_source && strcmp(source, built_source) == 0)
        return NULL;
    forget_kernels();

    const char *problem = driver->build(source);
    if (!problem)
        built_source = MemoryContextStrdup(TopMemoryContext, source);
    return problem;
}

static const char *upload(EcefJob *job, EcefLaunch *launch)
{
    const char *problem = NULL;

    for (int i = 0; i < ECEF_TASK_BUFFERS && !problem; i++)
        if (job->inputs[i])
            problem = ecef_memory_copy_of(job->inputs[i], &launch->inputs[i], &job->transfer_time);
    if (!problem)
        problem = ecef_memory_work_space(ECEF_WORK_TABLE, job->table_bytes, &launch->table);
    if (!problem)
        problem = ecef_memory_work_space(ECEF_WORK_RESULT, job->result_bytes, &launch->result);
    if (!problem)
        problem = ecef_memory_work_space(ECEF_WORK_TASK, job->task_bytes, &launch->task);

    double start = ecef_clock_ms();
    if (!problem)
        problem = driver->write(launch->task, ecef_job_task(job), job->task_bytes);
    job->transfer_time += ecef_clock_ms() - start;
    return problem;
}

/* Short launches let a cancelled job end soon, and keep clear of a display driver's watchdog. */
static const char *compute(EcefJob *job, EcefLaunch *launch)
{
    const EcefTask *task = ecef_job_task(job);
    int64 block = task->rows_per_item * ECEF_WORK_GROUP;
    const char *problem = driver->launch(ECEF_KERNEL_CLEAR, launch, task->slot_count / ECEF_WORK_GROUP);

    while (!problem && launch->first_row < task->rows && !ecef_job_is_abandoned(job)) {
        int64 work_groups = (Min(job->rows_per_launch, task->rows - launch->first_row) + block - 1) / block;

        problem = ShutdownRequestPending ? "the device worker is stopping"
                                         : driver->launch(ECEF_KERNEL_AGGREGATE, launch, work_groups);
        launch->first_row += work_groups * block;
    }
    return problem ? problem
                   : driver->launch(ECEF_KERNEL_COLLECT, launch, task->slot_count / ECEF_WORK_GROUP);
}

static const char *download(EcefJob *job, EcefBuffer *buffer)
{
    const EcefTask *task = ecef_job_task(job);
    EcefTaskResult *result = ecef_job_result(job);
    size_t groups_at = sizeof *result + task->deferred_capacity * sizeof(EcefWord);
    double start = ecef_clock_ms();
    const char *problem = driver->read(buffer, 0, result, sizeof *result);

    if (!problem && (result->deferred < 0 || result->groups < 0 || result->groups > task->slot_count))
        problem = "the kernels returned impossible counts";
    if (!problem && result->fused != 0)
        problem = "the device's compiler fuses products with sums, and so rounds unlike PostGIS";
    if (!problem)
        problem = driver->read(buffer, sizeof *result, result + 1,
                               Min(result->deferred, task->deferred_capacity) * sizeof(EcefWord));
    if (!problem)
        problem = driver->read(buffer, groups_at, (char *)result + groups_at,
                               result->groups * (task->key_count + task->word_count) * sizeof(EcefWord));
    job->transfer_time += ecef_clock_ms() - start;
    return problem;
}

static void serve(EcefJob *job)
{
    EcefLaunch launch = {0};
    Signals signals;

    shield_signals(&signals);
    const char *problem = build_kernels(job->kernel_file);
    restore_signals(&signals);

    if (!problem)
        problem = upload(job, &launch);
    if (!problem)
        problem = compute(job, &launch);
    if (!problem)
        problem = download(job, launch.result);
    if (problem)
        ereport(LOG, errmsg("pg_ecef: %s", problem));
    ecef_job_finish(job, problem);

    /* After an error nothing on the device is trusted. */
    if (problem) {
        ecef_memory_sweep(true);
        driver->reset();
        forget_kernels();
    }
}

static void find_device(EcefDeviceStatus *status)
{
    const char *problem = NULL;
    Signals signals;

    shield_signals(&signals);
    for (size_t i = 0; i < lengthof(drivers) && !driver; i++)
        if (!(problem = drivers[i]->open(&status->info)))
            driver = drivers[i];
    restore_signals(&signals);

    status->ready = true;
    strlcpy(status->problem, problem ? problem : "", sizeof status->problem);
    ecef_memory_start(driver, &status->info);
}

PGDLLEXPORT void ecef_worker_main(Datum argument);

void ecef_worker_main(Datum argument pg_attribute_unused())
{
    EcefDeviceStatus status = {0};

    pqsignal(SIGTERM, SignalHandlerForShutdownRequest);
    BackgroundWorkerUnblockSignals();
    ecef_queue_serve();
    find_device(&status);

    for (bool woken = false; !ShutdownRequestPending;) {
        ResetLatch(MyLatch);

        /* A query wakes the worker when it ends. Until then its next batch can use the same work space. */
        EcefJob *job = ecef_queue_peek();
        if (woken && !job)
            ecef_memory_release_work_space();
        ecef_memory_sweep(false);
        status.bytes = ecef_memory_used();
        ecef_queue_publish(&status);

        woken = !job;
        if (job && (!driver || ecef_job_is_abandoned(job)))
            ecef_job_finish(job, status.problem);
        else if (job)
            serve(job);
        else if (!ShutdownRequestPending)
            WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | (status.bytes > 0 ? WL_TIMEOUT : 0),
                      SWEEP_INTERVAL_MS, PG_WAIT_EXTENSION);
    }
    ecef_memory_sweep(true);

    /* With 0 the postmaster would not start it again. */
    proc_exit(1);
}
