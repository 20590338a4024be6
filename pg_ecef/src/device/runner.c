/* The driver's process: runs jobs on the device. It calls nothing of PostgreSQL's that locks or fails. */
#include "device/runner.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clock.h"

#define MAX_KERNEL_FILE (1024 * 1024)

static const EcefDriver *const drivers[] = {&ecef_opencl_driver};
static const EcefDriver *driver;

static struct {
    int file;
    char *memory;
    size_t bytes;
} results;

static const char *build_kernels(const char *path)
{
    static char text[MAX_KERNEL_FILE], *built_text;
    static bool built;

    if (path[0]) {
        FILE *file = fopen(path, "r");

        if (!file)
            return "pg_ecef.kernel_file cannot be read";
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    if (built && (path[0] ? built_text && strcmp(text, built_text) == 0 : !built_text))
        return NULL;
    free(built_text);
    built_text = path[0] ? strdup(text) : NULL;

    const char *problem = driver->build(path[0] ? text : ecef_kernel_source);
    built = !problem;
    return problem;
}

static const char *timed_write(EcefBuffer *buffer, const void *data, size_t bytes, EcefReply *reply)
{
    double start = ecef_clock_ms();
    const char *problem = driver->write(buffer, data, bytes);

    reply->transfer_time += ecef_clock_ms() - start;
    return problem;
}

/* Short launches let a cancelled job end soon, and keep clear of a display driver's watchdog. */
static const char *compute(EcefJob *job, EcefLaunch launch)
{
    const EcefTask *task = ecef_job_task(job);
    int64 block = task->rows_per_item * ECEF_WORK_GROUP;
    const char *problem = driver->launch(ECEF_KERNEL_CLEAR, &launch, task->slot_count / ECEF_WORK_GROUP);

    while (!problem && launch.first_row < task->rows && !ecef_job_is_abandoned(job)) {
        int64 work_groups = (Min(job->rows_per_launch, task->rows - launch.first_row) + block - 1) / block;

        problem = driver->launch(ECEF_KERNEL_AGGREGATE, &launch, work_groups);
        launch.first_row += work_groups * block;
        if (!problem && launch.first_row < task->rows)
            problem = driver->wait();
    }
    if (!problem)
        problem = driver->launch(ECEF_KERNEL_COLLECT, &launch, task->slot_count / ECEF_WORK_GROUP);
    return problem ? problem : driver->wait();
}

static const char *make_room(size_t bytes)
{
    if (bytes <= results.bytes)
        return NULL;
    if (results.bytes > 0)
        munmap(results.memory, results.bytes);
    results.memory = ftruncate(results.file, (off_t)bytes) == 0
                         ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, results.file, 0)
                         : MAP_FAILED;
    results.bytes = results.memory == MAP_FAILED ? 0 : bytes;
    return results.bytes > 0 ? NULL : "there is no memory for the device's result";
}

/* Packs the result: its groups come straight after the rows that were deferred. */
static const char *download(EcefJob *job, EcefBuffer *buffer, EcefReply *reply)
{
    const EcefTask *task = ecef_job_task(job);
    EcefTaskResult *result = (EcefTaskResult *)results.memory;
    const char *problem = driver->read(buffer, 0, result, sizeof *result);

    if (problem)
        return problem;
    if (result->deferred < 0 || result->groups < 0 || result->groups > task->slot_count)
        return "the kernels returned impossible counts";
    if (result->fused != 0)
        return "the device's compiler fuses products with sums, and so rounds unlike PostGIS";
    reply->result_bytes = sizeof *result;
    if (result->table_full || result->deferred > task->deferred_capacity)
        return NULL;

    size_t deferred_bytes = result->deferred * sizeof(EcefWord),
           group_bytes = result->groups * (task->key_count + task->word_count) * sizeof(EcefWord);
    reply->result_bytes += deferred_bytes + group_bytes;
    if (deferred_bytes > 0)
        problem = driver->read(buffer, sizeof *result, result + 1, deferred_bytes);
    if (!problem && group_bytes > 0)
        problem = driver->read(buffer, sizeof *result + task->deferred_capacity * sizeof(EcefWord),
                               (char *)(result + 1) + deferred_bytes, group_bytes);
    return problem;
}

static const char *run(EcefJob *job, EcefLaunch launch, EcefReply *reply)
{
    const char *problem = build_kernels(job->kernel_file);

    if (!problem)
        problem = make_room(job->result_bytes);
    if (!problem)
        problem = timed_write(launch.task, ecef_job_task(job), job->task_bytes, reply);
    if (!problem)
        problem = compute(job, launch);

    double start = ecef_clock_ms();
    if (!problem)
        problem = download(job, launch.result, reply);
    reply->transfer_time += ecef_clock_ms() - start;
    return problem;
}

static const char *allocate(const EcefRequest *request, EcefReply *reply)
{
    const char *problem = driver->allocate(request->bytes, &reply->buffer);

    return problem || !request->data ? problem
                                     : timed_write(reply->buffer, request->data, request->bytes, reply);
}

static void answer(int socket, EcefReply *reply, const char *problem)
{
    strlcpy(reply->problem, problem ? problem : "", sizeof reply->problem);
    while (send(socket, reply, sizeof *reply, MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue;
}

void ecef_runner_main(int socket, int results_file)
{
    EcefReply reply = {0};
    const char *problem = NULL;

    results.file = results_file;
    for (size_t i = 0; i < lengthof(drivers) && !driver; i++)
        if (!(problem = drivers[i]->open(&reply.info)))
            driver = drivers[i];
    answer(socket, &reply, problem);

    while (driver) {
        EcefRequest request;
        ssize_t length = recv(socket, &request, sizeof request, 0);

        if (length < 0 && errno == EINTR)
            continue;
        if (length != sizeof request)
            return;
        reply = (EcefReply){0};
        if (request.kind == ECEF_REQUEST_RELEASE)
            driver->release(request.buffer);
        else if (request.kind == ECEF_REQUEST_ALLOCATE)
            answer(socket, &reply, allocate(&request, &reply));
        else
            answer(socket, &reply, run(request.job, request.launch, &reply));
    }
}
