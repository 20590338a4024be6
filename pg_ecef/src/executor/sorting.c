/* A tuplesort, which spills to disk past work_mem. */
#include "postgres.h"

#include "executor/sorting.h"

#include "miscadmin.h"
#include "nodes/parsenodes.h"
#include "utils/tuplesort.h"

struct EcefSorting {
    Tuplesortstate *sort;
    TupleTableSlot *slot;
};

EcefSorting *ecef_sorting_start(TupleDesc columns, List *order)
{
    EcefSorting *sorting = palloc(sizeof *sorting);
    int count = list_length(order);
    AttrNumber *numbers = palloc(count * sizeof *numbers);
    Oid *operators = palloc(count * sizeof *operators), *collations = palloc(count * sizeof *collations);
    bool *nulls_first = palloc(count * sizeof *nulls_first);

    for (int i = 0; i < count; i++) {
        const SortGroupClause *key = list_nth(order, i);

        numbers[i] = (AttrNumber)key->tleSortGroupRef;
        operators[i] = key->sortop;
        collations[i] = TupleDescAttr(columns, numbers[i] - 1)->attcollation;
        nulls_first[i] = key->nulls_first;
    }
    sorting->sort = tuplesort_begin_heap(columns, count, numbers, operators, collations, nulls_first,
                                         work_mem, NULL, TUPLESORT_RANDOMACCESS);
    sorting->slot = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
    return sorting;
}

void ecef_sorting_add(EcefSorting *sorting, TupleTableSlot *row)
{
    tuplesort_puttupleslot(sorting->sort, row);
}

void ecef_sorting_finish(EcefSorting *sorting)
{
    tuplesort_performsort(sorting->sort);
}

void ecef_sorting_next(EcefSorting *sorting, TupleTableSlot *slot)
{
    if (tuplesort_gettupleslot(sorting->sort, true, false, sorting->slot, NULL))
        ExecCopySlot(slot, sorting->slot);
}

void ecef_sorting_rewind(EcefSorting *sorting)
{
    tuplesort_rescan(sorting->sort);
}

void ecef_sorting_end(EcefSorting *sorting)
{
    tuplesort_end(sorting->sort);
}
