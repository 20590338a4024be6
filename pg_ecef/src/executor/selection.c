/* The selected rows, in a tuplestore, which spills to disk past work_mem. */
#include "executor/selection.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplestore.h"

typedef struct EcefSelection {
    Tuplestorestate *store;
    TupleTableSlot *slot;
    MemoryContext row_memory;
} EcefSelection;

void ecef_selection_start(EcefRun *run)
{
    EcefSelection *selection = run->selection = palloc(sizeof *selection);
    List *columns = NIL;
    ListCell *cell;

    foreach (cell, run->query->outputs)
        columns = lappend(columns, list_nth(run->query->inputs, lfirst_int(cell)));
    selection->store = tuplestore_begin_heap(false, false, work_mem);
    selection->slot = MakeSingleTupleTableSlot(ExecTypeFromExprList(columns), &TTSOpsMinimalTuple);
    selection->row_memory = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef row", ALLOCSET_SMALL_SIZES);
}

void ecef_selection_add(EcefRun *run, const uint32 *rows)
{
    EcefSelection *selection = run->selection;
    MemoryContext caller = MemoryContextSwitchTo(selection->row_memory);
    Datum values[ECEF_MAX_INPUTS];
    bool nulls[ECEF_MAX_INPUTS];
    ListCell *cell;

    foreach (cell, run->query->outputs) {
        int input = lfirst_int(cell), position = foreach_current_index(cell);

        values[position] = ecef_column_datum(&run->columns[input], rows[ecef_input_side(run->query, input)],
                                             run->dictionary, &nulls[position]);
    }
    tuplestore_putvalues(selection->store, selection->slot->tts_tupleDescriptor, values, nulls);
    MemoryContextSwitchTo(caller);
    MemoryContextReset(selection->row_memory);
}

void ecef_selection_next(EcefRun *run, TupleTableSlot *slot)
{
    TupleTableSlot *stored = run->selection->slot;
    MemoryContext caller = MemoryContextSwitchTo(stored->tts_mcxt);

    if (tuplestore_gettupleslot(run->selection->store, true, false, stored)) {
        slot_getallattrs(stored);
        memcpy(slot->tts_values, stored->tts_values, stored->tts_nvalid * sizeof(Datum));
        memcpy(slot->tts_isnull, stored->tts_isnull, stored->tts_nvalid * sizeof(bool));
        ExecStoreVirtualTuple(slot);
    }
    MemoryContextSwitchTo(caller);
}

void ecef_selection_rewind(EcefRun *run)
{
    tuplestore_rescan(run->selection->store);
}

void ecef_selection_end(EcefRun *run)
{
    tuplestore_end(run->selection->store);
}
