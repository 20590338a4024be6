/*
 * Shares the streamed table's segments with PostgreSQL's parallel workers.
 *
 * Starting them takes longer than a whole query from the cache, and the planner cannot know what is cached.
 * So a node begins alone, and starts its Gather only if the segments so far show that the rest will take
 * long.
 */
#include "executor/state.h"

#include "executor/executor.h"
#include "optimizer/cost.h"
#include "storage/spin.h"

#include "cores.h"

/* What the first segment takes once, in memory that is new to the process. */
#define FIRST_TOUCH_MS 1.0

/* A selected row's way from a worker to the leader. */
#define TRANSFER_MS 1e-4

typedef struct EcefShare {
    slock_t lock;
    EcefStatistics statistics; /* of the workers; `gave_up` with the reason if one has a problem */
} EcefShare;

static EcefSegments *segments_of(EcefShare *share)
{
    return (EcefSegments *)((char *)share + MAXALIGN(sizeof *share));
}

static Gather *gather_of(const EcefNode *node)
{
    List *children = ecef_node_plan(node)->custom_plans;

    return list_length(children) > 1 && IsA(lsecond(children), Gather) &&
                   outerPlan(lsecond(children))->parallel_aware &&
                   IsA(outerPlan(lsecond(children)), CustomScan) &&
                   ((CustomScan *)outerPlan(lsecond(children)))->methods == &ecef_helper_methods
               ? lsecond(children)
               : NULL;
}

int ecef_workers_wanted(const EcefNode *node)
{
    const Gather *gather = node->role == ECEF_ROLE_WHOLE ? gather_of(node) : NULL;
    double ratio;

    if (!gather || node->gather || node->context.stays_alone ||
        !node->base.ss.ps.state->es_use_parallel_mode || !ecef_constants_are_known(node->context.constants))
        return 0;

    int most =
        (int)Min((uint32)gather->num_workers, ecef_segments_left(ecef_run_scan(node->run)->segments, &ratio));
    double left = (node->work_time - FIRST_TOUCH_MS - (double)node->selected_rows * TRANSFER_MS) * ratio;

    /* One segment says little. */
    if (node->statistics.batches - node->statistics_before.batches <= 1)
        left /= 2;
    if (parallel_setup_cost == 0)
        return most;
    /* Each worker builds the held sides again. */
    return (int)Min(Min(most, ecef_cores() - 1), Max(0, left / (ecef_worker_setup_ms() + node->start_time)));
}

void ecef_workers_start(EcefNode *node)
{
    EState *estate = node->base.ss.ps.state;
    MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
    Gather *gather = palloc(sizeof *gather);

    *gather = *gather_of(node);
    gather->num_workers = node->wanted_workers;
    node->wanted_workers = 0;
    node->gather = ExecInitNode(&gather->plan, estate, node->flags);
    node->is_gathering = true;
    node->base.custom_ps = lappend(node->base.custom_ps, node->gather);
    ((EcefNode *)outerPlanState(node->gather))->leader = node;
    MemoryContextSwitchTo(caller);
}

TupleTableSlot *ecef_workers_next(EcefNode *node)
{
    MemoryContext caller = MemoryContextSwitchTo(node->base.ss.ps.state->es_query_cxt);
    TupleTableSlot *slot = ExecProcNode(node->gather);

    MemoryContextSwitchTo(caller);
    if (!TupIsNull(slot))
        return slot;
    /* Not a shutdown, which would wait for their processes to end. */
    node->is_gathering = false;
    ecef_share_detach((CustomScanState *)outerPlanState(node->gather));
    return NULL;
}

void ecef_workers_stop(EcefNode *node)
{
    if (!node->gather)
        return;
    ExecShutdownNode(node->gather);
    ExecEndNode(node->gather);
    node->base.custom_ps = list_delete_ptr(node->base.custom_ps, node->gather);
    node->gather = NULL;
    node->is_gathering = false;
}

static void add_statistics(EcefStatistics *total, const EcefStatistics *part)
{
    total->rows += part->rows;
    total->skipped_rows += part->skipped_rows;
    total->pairs += part->pairs;
    total->deferred_rows += part->deferred_rows;
    total->batches += part->batches;
    total->device_batches += part->device_batches;
    total->cache_hits += part->cache_hits;
    total->cache_misses += part->cache_misses;
    total->read_time += part->read_time;
    total->kernel_time += part->kernel_time;
    total->transfer_time += part->transfer_time;
    total->peak_device_bytes = Max(total->peak_device_bytes, part->peak_device_bytes);
    total->device_is_gpu |= part->device_is_gpu;
    if (!total->device[0])
        memcpy(total->device, part->device, sizeof total->device);
    if (!total->fallback_reason[0] || part->gave_up)
        memcpy(total->fallback_reason, part->fallback_reason, sizeof total->fallback_reason);
    total->gave_up |= part->gave_up;
}

void ecef_workers_report(EcefNode *node)
{
    EcefShare *share = node->share;

    if (!share || !IsParallelWorker())
        return;
    if (node->run->problem) {
        ecef_segments_abandon(segments_of(share));
        ecef_run_report_problem(node->run);
    }
    SpinLockAcquire(&share->lock);
    add_statistics(&share->statistics, &node->statistics);
    SpinLockRelease(&share->lock);
    node->statistics = (EcefStatistics){0};
}

static size_t segments_size(const EcefNode *node)
{
    const EcefQuery *query = node->query;

    while (query->feeder)
        query = query->feeder;
    return ecef_segments_size(query, 0);
}

Size ecef_share_estimate(CustomScanState *state, ParallelContext *parallel pg_attribute_unused())
{
    return MAXALIGN(sizeof(EcefShare)) + segments_size((EcefNode *)state);
}

/* The leader's scan goes on from the shared copy. A partial scan that is started again surveys anew. */
void ecef_share_create(CustomScanState *state, ParallelContext *parallel pg_attribute_unused(), void *memory)
{
    EcefNode *node = (EcefNode *)state;
    EcefShare *share = node->share = memory;

    if (!node->leader) {
        ecef_drive_close(node);
        node->context.segments = NULL;
        ecef_drive_open(node);
        node->context.segments = segments_of(share);
    }

    EcefScan *scan = ecef_run_scan(node->leader ? node->leader->run : node->run);
    *share = (EcefShare){0};
    SpinLockInit(&share->lock);
    scan->segments = memcpy(segments_of(share), scan->segments, segments_size(node));
}

void ecef_share_attach(CustomScanState *state, shm_toc *contents pg_attribute_unused(), void *memory)
{
    EcefNode *node = (EcefNode *)state;

    node->share = memory;
    node->context.segments = segments_of(memory);
}

void ecef_share_detach(CustomScanState *state)
{
    EcefNode *node = (EcefNode *)state, *owner = node->leader ? node->leader : node;
    EcefShare *share = node->share;

    if (!share || IsParallelWorker())
        return;
    SpinLockAcquire(&share->lock);
    EcefStatistics workers = share->statistics;
    SpinLockRelease(&share->lock);
    add_statistics(&owner->statistics, &workers);
    if (owner->run) {
        ecef_run_scan(owner->run)->segments =
            memcpy(MemoryContextAlloc(owner->run_memory, segments_size(node)), segments_of(share),
                   segments_size(node));
        if (workers.gave_up)
            owner->run->problem = MemoryContextStrdup(owner->run_memory, workers.fallback_reason);
    }
    ecef_segments_abandon(segments_of(share));
    node->share = NULL;
    node->context.segments = NULL;
}
