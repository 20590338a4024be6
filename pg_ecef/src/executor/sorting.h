/* The node's groups in the order of their keys, for a LIMIT above it that must spare the later ones. */
#pragma once

#include "executor/tuptable.h"
#include "nodes/pg_list.h"

typedef struct EcefSorting EcefSorting;

/* `order` has a SortGroupClause for each key, whose tleSortGroupRef is the number of its column. */
EcefSorting *ecef_sorting_start(TupleDesc columns, List *order);
void ecef_sorting_add(EcefSorting *sorting, TupleTableSlot *row);
void ecef_sorting_finish(EcefSorting *sorting);

/* Leaves the slot empty after the last row. */
void ecef_sorting_next(EcefSorting *sorting, TupleTableSlot *slot);
void ecef_sorting_rewind(EcefSorting *sorting);
void ecef_sorting_end(EcefSorting *sorting);
