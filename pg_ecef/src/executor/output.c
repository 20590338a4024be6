/*
 * Gives a node's rows. A selection returns them a block at a time, and an aggregation its groups at the end.
 * Until the first has left, a problem may still end the run.
 */
#include "executor/state.h"

#include "executor/executor.h"
#include "miscadmin.h"

#include "executor/selection.h"

static void fill_block(EcefNode *node)
{
    uint32 rows;

    ecef_selection_clear(node->run);
    ecef_drive_forget_texts(node);
    ecef_drive_work(node);
    if (node->run->problem)
        return;
    if (!node->run->ended)
        ecef_run_check_deferrals(node->run, 0);
    node->context.committed |= !node->run->problem;
    ecef_selection_seal(node->run, &rows);
    node->blocks++;
    node->selected_rows += rows;
}

/* Without the workers' rows. It also gives NULL when it wants them started. */
static TupleTableSlot *next_own_row(EcefNode *node)
{
    TupleTableSlot *slot = ExecClearTuple(node->base.ss.ss_ScanTupleSlot);

    while (!node->run->problem && !node->wanted_workers) {
        MemoryContext caller = MemoryContextSwitchTo(node->base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
        bool found = ecef_selection_next(node->run, slot);

        MemoryContextSwitchTo(caller);
        if (found)
            return slot;
        if (node->run->ended && node->blocks > 0)
            break;
        fill_block(node);
    }
    return NULL;
}

static TupleTableSlot *as_scan_row(EcefNode *node, TupleTableSlot *row)
{
    TupleTableSlot *slot = node->base.ss.ss_ScanTupleSlot;

    if (row == slot)
        return slot;
    slot_getallattrs(row);
    memmove(slot->tts_values, row->tts_values, row->tts_nvalid * sizeof(Datum));
    memmove(slot->tts_isnull, row->tts_isnull, row->tts_nvalid * sizeof(bool));
    return ExecStoreVirtualTuple(ExecClearTuple(slot));
}

static TupleTableSlot *next_row(EcefNode *node)
{
    for (;;) {
        TupleTableSlot *row = node->is_gathering ? ecef_workers_next(node) : NULL;

        if (row)
            return as_scan_row(node, row);
        if ((row = next_own_row(node)) || node->run->problem || !node->wanted_workers)
            return row;
        ecef_workers_start(node);
    }
}

static TupleTableSlot *next_unsorted_group(EcefNode *node)
{
    TupleTableSlot *slot = ExecClearTuple(node->base.ss.ss_ScanTupleSlot);

    if (node->next_group == node->run->groups->count)
        return NULL;

    MemoryContext caller = MemoryContextSwitchTo(node->base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
    ecef_results_row(node->run, node->next_group++, slot->tts_values, slot->tts_isnull);
    MemoryContextSwitchTo(caller);
    return ExecStoreVirtualTuple(slot);
}

static void sort_groups(EcefNode *node, List *order)
{
    node->sorting = ecef_sorting_start(node->base.ss.ss_ScanTupleSlot->tts_tupleDescriptor, order);
    for (TupleTableSlot *group; (group = next_unsorted_group(node));) {
        CHECK_FOR_INTERRUPTS();
        ecef_sorting_add(node->sorting, group);
        ResetExprContext(node->base.ss.ps.ps_ExprContext);
    }
    ecef_sorting_finish(node->sorting);
}

static void find_groups(EcefNode *node)
{
    List *order = ecef_node_private(node, ECEF_PRIVATE_ORDER);
    TupleTableSlot *message;
    bool is_null;

    ecef_drive_work(node);
    if (node->wanted_workers) {
        ecef_workers_start(node);
        while (!node->run->problem && (message = ecef_workers_next(node)))
            ecef_exchange_merge(node->run, DatumGetByteaPP(slot_getattr(message, 1, &is_null)));
        ecef_drive_work(node);
    }
    node->has_groups = true;
    node->next_group = 1;
    if (node->run->problem || node->role == ECEF_ROLE_HELPER)
        return;

    MemoryContext caller = MemoryContextSwitchTo(node->run_memory);
    ecef_results_prepare(node->run);
    if (order && !node->run->problem)
        sort_groups(node, order);
    MemoryContextSwitchTo(caller);
}

static TupleTableSlot *next_message(EcefNode *node)
{
    TupleTableSlot *slot = ExecClearTuple(node->base.ss.ss_ScanTupleSlot);
    MemoryContext caller = MemoryContextSwitchTo(node->base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
    bytea *message = ecef_exchange_pack(node->run, &node->next_group);

    MemoryContextSwitchTo(caller);
    slot->tts_values[0] = PointerGetDatum(message);
    slot->tts_isnull[0] = false;
    return message ? ExecStoreVirtualTuple(slot) : NULL;
}

static TupleTableSlot *next_group(EcefNode *node)
{
    if (!node->has_groups)
        find_groups(node);
    if (node->run->problem)
        return NULL;
    if (node->role == ECEF_ROLE_HELPER)
        return next_message(node);
    if (!node->sorting)
        return next_unsorted_group(node);

    TupleTableSlot *slot = ExecClearTuple(node->base.ss.ss_ScanTupleSlot);
    ecef_sorting_next(node->sorting, slot);
    return TupIsNull(slot) ? NULL : slot;
}

/* The helper in the leader's process does the leader's own share, whose groups need not travel. */
static TupleTableSlot *next_of_leader(EcefNode *leader)
{
    if (leader->query->selects)
        return next_own_row(leader);
    ecef_drive_work(leader);
    if (leader->run->problem)
        ecef_segments_abandon(ecef_run_scan(leader->run)->segments);
    return NULL;
}

TupleTableSlot *ecef_output_next(EcefNode *node)
{
    if (node->leader)
        return next_of_leader(node->leader);
    ecef_drive_open(node);
    return node->query->selects ? next_row(node) : next_group(node);
}

bool ecef_output_rewind(EcefNode *node)
{
    uint32 rows;

    if (!node->run || node->role != ECEF_ROLE_WHOLE)
        return false;
    if (node->has_groups) {
        node->next_group = 1;
        if (node->sorting)
            ecef_sorting_rewind(node->sorting);
        return true;
    }
    if (!node->run->ended || node->blocks > 1 || node->gather)
        return false;
    ecef_selection_seal(node->run, &rows);
    return true;
}
