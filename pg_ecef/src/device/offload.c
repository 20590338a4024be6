/*
 * The backend's side of the device: decides whether a segment goes there, submits it, and merges its groups.
 * A few segments are in flight at once, so that reading and merging overlap with the device's work.
 */
#include "device/offload.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "executor/join.h"
#include "executor/rowwise.h"
#include "frames/eop.h"
#include "settings.h"

#define FIRST_SLOT_COUNT 16384
#define FIRST_STRIPES 64
#define TABLE_GROWTH 4
#define MAX_IN_FLIGHT 4

/* The rows that a device selects are not ranked, which does no harm while they are one in this many. */
#define RANKED_SHARE 8

/* A GPU needs thousands of items at once to hide its latency. A CPU driver pays for each item's start. */
typedef struct Sizing {
    int64 rows_per_item, pairs_per_launch, least_rows_per_launch;
} Sizing;

static const Sizing for_gpu = {4, 16 * 1024 * 1024, 8192}, for_cpu = {16, 512 * 1024, 1};

/* One work-item takes all the partners of its row. */
#define MAX_PARTNERS 131072
#define MAX_INDEX_ROWS (16 * 1024 * 1024)

#define RANKS_ON_HOST "ranks and percentiles are found on the CPU"

/* A segment on its way. Its pins keep its columns after the scan has moved on. */
typedef struct Flight {
    EcefPins *pins;
    EcefJob *job;
} Flight;

typedef struct EcefOffload {
    bool closed; /* the rest of the run stays on the CPU */
    EcefDeviceStatus status;
    int64 slot_count, stripes;
    EcefTaskJoin join;
    EcefEntry *index;
    uint32 most_partners;
    size_t cached_bytes; /* of this run's columns that stay on the device */
    StringInfoData task;
    Flight flights[MAX_IN_FLIGHT]; /* a ring */
    uint64 submitted, landed;
    MemoryContext scratch;
} EcefOffload;

static const char *share_index(EcefRun *run, EcefOffload *offload)
{
    const EcefJoin *join = run->join;
    StringInfoData index;

    offload->most_partners = ecef_join_most_partners(run);
    if (offload->most_partners > MAX_PARTNERS || join->rows > MAX_INDEX_ROWS)
        return "the smaller side of the join is too large for the device";

    initStringInfo(&index);
    ecef_task_write_index(run, &offload->join, &index);
    offload->index = ecef_cache_reserve(run->pins, NULL, index.len);
    if (offload->index)
        memcpy(ecef_entry_data(offload->index), index.data, index.len);
    pfree(index.data);
    return offload->index ? NULL : ECEF_NO_ROOM;
}

static const char *find_host_part(const EcefRun *run)
{
    if (run->join &&
        (run->query->pairing != ECEF_PAIR_INNER || run->code.join_key_count > 1 || run->join->lows))
        return "the device takes only inner joins on one key or none";
    if (run->join && run->join->parts)
        return "the held side of the join is taken in parts";
    return run->code.keeps_values || (run->code.ranks && !run->query->filters) ? RANKS_ON_HOST : NULL;
}

const char *ecef_device_refusal(const EcefDeviceStatus *status)
{
    if (status->problem[0])
        return status->problem;
    return status->info.is_gpu || ecef_settings.device != ECEF_DEVICE_GPU
               ? NULL
               : "there is no GPU, and pg_ecef.device does not allow another OpenCL device";
}

static const char *start(EcefRun *run)
{
    EcefOffload *offload = run->offload = palloc(sizeof *offload);

    *offload = (EcefOffload){.status = ecef_device_status(),
                             .slot_count = FIRST_SLOT_COUNT,
                             .stripes = FIRST_STRIPES,
                             .most_partners = 1};
    initStringInfo(&offload->task);
    offload->scratch = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef flight", ALLOCSET_SMALL_SIZES);
    for (int i = 0; i < MAX_IN_FLIGHT; i++)
        offload->flights[i].pins = ecef_pins_create();

    const char *problem = ecef_device_refusal(&offload->status);

    if (!problem)
        problem = find_host_part(run);
    return problem || !run->join ? problem : share_index(run, offload);
}

/* Columns that the cache does not hold go through scratch entries, which last as long as the columns. */
static const char *share_columns(EcefRun *run)
{
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        EcefColumn *column = &run->columns[input];

        if (column->entry)
            continue;
        column->entry = ecef_cache_reserve(run->pins, NULL, ecef_column_layout(&column->shape).size);
        if (!column->entry)
            return ECEF_NO_ROOM;
        ecef_column_flatten(column, ecef_entry_data(column->entry));
    }
    return NULL;
}

EcefJob *ecef_job_create(EcefPins *pins, EcefJob plan)
{
    plan.self = ecef_cache_reserve(pins, NULL, MAXALIGN(sizeof plan) + plan.task_bytes + plan.result_bytes);
    strlcpy(plan.kernel_file, ecef_settings.kernel_file, sizeof plan.kernel_file);
    return plan.self ? memcpy(ecef_entry_data(plan.self), &plan, sizeof plan) : NULL;
}

static EcefJob *create_job(EcefRun *run, EcefPins *pins)
{
    const EcefOffload *offload = run->offload;
    const Sizing *sizing = offload->status.info.is_gpu ? &for_gpu : &for_cpu;
    EcefTask *task = (EcefTask *)offload->task.data;
    size_t group_bytes = (task->key_count + task->word_count) * sizeof(EcefWord);

    task->join = offload->join;
    task->join.reach = run->join ? ecef_join_reach(run) : INFINITY;
    task->slot_count = offload->slot_count;
    task->stripes = offload->stripes;
    task->rows_per_item = Max(1, sizing->rows_per_item / offload->most_partners);
    task->deferred_capacity = (task->selects ? task->rows : task->rows / 4) + 4096;

    EcefJob plan = {
        .inputs[ECEF_MAX_INPUTS] = offload->index,
        .task_bytes = MAXALIGN(offload->task.len),
        .table_bytes = task->slot_count * (group_bytes + sizeof(EcefWord)),
        .result_bytes = sizeof(EcefTaskResult) + task->deferred_capacity * sizeof(EcefWord) +
                        task->slot_count * group_bytes,
        .rows_per_launch =
            Max(sizing->least_rows_per_launch, sizing->pairs_per_launch / offload->most_partners),
    };
    for (int input = 0; input < list_length(run->query->inputs); input++)
        plan.inputs[input] = run->columns[input].entry;

    EcefJob *job = ecef_job_create(pins, plan);

    if (job)
        memcpy(ecef_job_task(job), task, offload->task.len);
    return job;
}

void ecef_offload_note(EcefStatistics *statistics, const EcefDeviceInfo *info, size_t bytes)
{
    statistics->peak_device_bytes = Max(statistics->peak_device_bytes, (int64)Min(bytes, info->memory));
    statistics->device_batches++;
    statistics->device_is_gpu = info->is_gpu;
    strlcpy(statistics->device, info->name, sizeof statistics->device);
}

static void account(EcefRun *run, const EcefJob *job)
{
    size_t passing = job->task_bytes + job->table_bytes + job->result_bytes;

    for (int i = 0; i < ECEF_TASK_BUFFERS; i++)
        if (job->inputs[i])
            *(job->inputs[i]->key.scratch ? &passing : &run->offload->cached_bytes) +=
                ecef_entry_size(job->inputs[i]);
    ecef_offload_note(run->statistics, &run->offload->status.info, run->offload->cached_bytes + passing);
}

static void merge_result(EcefRun *run, EcefJob *job)
{
    const EcefTask *task = ecef_job_task(job);
    const EcefTaskResult *result = ecef_job_result(job);
    const EcefWord *deferred = (const EcefWord *)(result + 1), *group = deferred + result->deferred;
    EcefKeyWords key = {0};

    for (int64 g = 0; g < result->groups; g++, group += task->key_count + task->word_count) {
        CHECK_FOR_INTERRUPTS();
        memcpy(key, group, task->key_count * sizeof *key);
        ecef_groups_merge(run->groups, ecef_groups_find(run->groups, key, true), group + task->key_count);
    }
    run->statistics->pairs += result->pairs;
    if (result->unknown_way)
        ecef_eop_warn(result->unknown_day, result->unknown_way & ECEF_SPIN_DUT1);
    for (int64 d = 0; d < result->deferred && !run->problem; d++) {
        uint32 rows[ECEF_SIDES] = {(uint64)deferred[d].i >> 32, (uint32)deferred[d].i};

        if (rows[1] == ECEF_NO_PARTNER)
            ecef_pairs_of_row(run, rows[0]);
        else
            ecef_rowwise_take(run, rows);
    }
    ecef_run_check_memory(run, 0);
}

static const char *submit(EcefRun *run, Flight *flight, uint32 rows)
{
    resetStringInfo(&run->offload->task);

    const char *problem = ecef_task_write(run, rows, &run->offload->task);
    if (!problem)
        problem = share_columns(run);
    if (!problem && !(flight->job = create_job(run, flight->pins)))
        problem = ECEF_NO_ROOM;
    if (!problem)
        ecef_job_submit(flight->job);
    return problem;
}

/* The table of groups starts small and striped. When it fills up, the job runs again with more room. */
static const char *complete(EcefRun *run, Flight *flight, uint32 rows)
{
    EcefOffload *offload = run->offload;

    for (;;) {
        EcefJob *job = flight->job;
        const EcefTask *task = ecef_job_task(job);

        const char *problem = ecef_job_await(job);

        if (problem)
            return problem;
        run->statistics->transfer_time += job->transfer_time;
        if (ecef_job_result(job)->deferred > task->deferred_capacity)
            return run->selection ? "too many pairs pass the filters"
                                  : "too many rows are NULL or not ordinary points";
        if (run->code.ranks && ecef_job_result(job)->deferred > rows / RANKED_SHARE)
            return RANKS_ON_HOST;
        if (!ecef_job_result(job)->table_full) {
            account(run, job);
            merge_result(run, job);
            return NULL;
        }
        offload->slot_count = Max(offload->slot_count, task->slot_count * TABLE_GROWTH);
        offload->stripes = 1;
        ecef_pins_release(flight->pins, job->self);

        if ((problem = submit(run, flight, rows)))
            return problem;
    }
}

static void leave_device(EcefRun *run, const char *problem)
{
    if (!run->offload->closed)
        strlcpy(run->statistics->fallback_reason, problem, sizeof run->statistics->fallback_reason);
    run->offload->closed = true;
}

/* Takes in the oldest segment in flight, with its columns in the place of the scan's meanwhile. */
static void land(EcefRun *run)
{
    EcefOffload *offload = run->offload;
    Flight *flight = &offload->flights[offload->landed++ % MAX_IN_FLIGHT];
    uint32 rows = ecef_job_task(flight->job)->rows;
    EcefColumn current[ECEF_MAX_INPUTS];

    memcpy(current, run->columns, sizeof current);
    MemoryContext caller = MemoryContextSwitchTo(offload->scratch);
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        if (ecef_input_side(run->query, input) == 0) {
            ecef_column_open(&run->columns[input], ecef_entry_data(flight->job->inputs[input]));
            ecef_column_adopt_texts(&run->columns[input], run->dictionary);
            run->columns[input].entry = flight->job->inputs[input];
        }
    }
    MemoryContextSwitchTo(caller);

    /* Once the run has left the device, a job that is dropped costs the worker nothing more. */
    const char *problem = run->problem || offload->closed ? "" : complete(run, flight, rows);
    if (problem && !run->problem) {
        leave_device(run, problem);
        if (!run->selection)
            ecef_run_on_cpu(run, rows);
    }
    memcpy(run->columns, current, sizeof current);
    ecef_pins_release_all(flight->pins);
    MemoryContextReset(offload->scratch);
}

static void land_all_but(EcefRun *run, uint64 left)
{
    while (run->offload->submitted - run->offload->landed > left)
        land(run);
}

static const char *take_off(EcefRun *run, uint32 rows)
{
    EcefOffload *offload = run->offload;
    Flight *flight = &offload->flights[offload->submitted % MAX_IN_FLIGHT];
    const char *problem = submit(run, flight, rows);

    /* The segments in flight may be what takes the room. */
    if (problem && offload->landed < offload->submitted) {
        land_all_but(run, 0);
        return offload->closed ? problem : take_off(run, rows);
    }
    if (problem)
        return problem;
    for (int input = 0; input < list_length(run->query->inputs); input++)
        ecef_pins_add(flight->pins, run->columns[input].entry);
    offload->submitted++;

    /* The first segment shows how large a table the others need, and whether the device works at all. A
     * selection returns each segment's rows before the next, and does one that fails here a block at a time.
     */
    land_all_but(run, offload->landed == 0 || run->selection ? 0 : MAX_IN_FLIGHT - 1);
    return run->selection && offload->closed ? "" : NULL;
}

bool ecef_offload_segment(EcefRun *run, uint32 rows)
{
    if ((int64)rows < ecef_settings_min_batch_rows())
        return false;

    const char *problem = run->offload ? NULL : start(run);
    if (!problem && !run->offload->closed && !(problem = take_off(run, rows)))
        return true;
    leave_device(run, problem);
    land_all_but(run, 0);
    return false;
}

void ecef_offload_finish(EcefRun *run)
{
    if (run->offload)
        land_all_but(run, 0);
}
