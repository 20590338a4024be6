/* The driver's process: runs jobs on the device. It calls nothing of PostgreSQL's that locks or fails. */
#include "device/runner.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clock.h"

#define MAX_KERNEL_FILE (1024 * 1024)

static const EcefDriver *const drivers[] = {&ecef_opencl_driver, &ecef_cuda_driver};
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
static const char *compute(EcefJob *job, const EcefLaunch *launch)
{
    const EcefTask *task = ecef_job_task(job);
    int64 block = task->rows_per_item * ECEF_WORK_GROUP;
    EcefBuffer *buffers[ECEF_MOST_KERNEL_BUFFERS] = {launch->task, launch->table, launch->result};

    for (int i = 0; i < ECEF_TASK_BUFFERS; i++)
        buffers[ecef_kernels[ECEF_KERNEL_CLEAR].buffers + i] =
            launch->inputs[i] ? launch->inputs[i] : launch->task;

    const char *problem = driver->launch(ECEF_KERNEL_CLEAR, 0, buffers, task->slot_count / ECEF_WORK_GROUP);

    for (int64 row = 0; !problem && row < task->rows && !ecef_job_is_abandoned(job);) {
        int64 work_groups = (Min(job->rows_per_launch, task->rows - row) + block - 1) / block;

        problem = driver->launch(ECEF_KERNEL_AGGREGATE, row, buffers, work_groups);
        row += work_groups * block;
        if (!problem && row < task->rows)
            problem = driver->wait();
    }
    if (!problem)
        problem = driver->launch(ECEF_KERNEL_COLLECT, 0, buffers, task->slot_count / ECEF_WORK_GROUP);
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
        return ECEF_FUSES;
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

static const char *count_tiles(const EcefJob *job, const EcefLaunch *launch, EcefReply *reply)
{
    const char *problem =
        timed_write(launch->result, memset(results.memory, 0, job->result_bytes), job->result_bytes, reply);

    if (!problem)
        problem = driver->launch(ECEF_KERNEL_PAIRS, job->first_tile,
                                 (EcefBuffer *[]){launch->inputs[0], launch->result}, job->tiles);
    return problem ? problem : driver->wait();
}

static const char *aggregate(EcefJob *job, const EcefLaunch *launch, EcefReply *reply)
{
    const char *problem = timed_write(launch->task, ecef_job_task(job), job->task_bytes, reply);

    return problem ? problem : compute(job, launch);
}

static const char *run(EcefJob *job, const EcefLaunch *launch, EcefReply *reply)
{
    const char *problem = build_kernels(job->kernel_file);

    if (!problem)
        problem = make_room(job->result_bytes);
    if (!problem)
        problem = job->tiles ? count_tiles(job, launch, reply) : aggregate(job, launch, reply);

    double start = ecef_clock_ms();

    reply->result_bytes = job->result_bytes;
    if (!problem)
        problem = job->tiles ? driver->read(launch->result, 0, results.memory, job->result_bytes)
                             : download(job, launch->result, reply);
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

/* The first with a GPU, or else the first with any device. With none, it tells what each lacks. */
static const char *choose_driver(EcefDeviceInfo *info)
{
    static char problems[ECEF_PROBLEM_SIZE];

    for (size_t i = 0; i < lengthof(drivers) && !info->is_gpu; i++) {
        EcefDeviceInfo found = {0};
        const char *problem = drivers[i]->open(&found);

        if (problem) {
            strlcat(problems, problems[0] ? ", and " : "", sizeof problems);
            strlcat(problems, problem, sizeof problems);
        } else if (!driver || found.is_gpu) {
            driver = drivers[i];
            *info = found;
        }
    }
    return driver ? NULL : problems;
}

void ecef_runner_main(int socket, int results_file)
{
    EcefReply reply = {0};

    results.file = results_file;
    answer(socket, &reply, choose_driver(&reply.info));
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
            answer(socket, &reply, run(request.job, &request.launch, &reply));
    }
}
