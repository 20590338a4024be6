/* Holds the rows that pass the filters of a query without aggregation, until the node returns them. */
#pragma once

#include "executor/run.h"

/* Sets run->selection. */
void ecef_selection_start(EcefRun *run);

/* Adds a row, or a pair of them in a join. */
void ecef_selection_add(EcefRun *run, const uint32 *rows);

/* Fills the slot with the next row, whose values last until the next call, or leaves it empty. */
void ecef_selection_next(EcefRun *run, TupleTableSlot *slot);
void ecef_selection_rewind(EcefRun *run);

/* Closes the file that the rows may have spilled to. */
void ecef_selection_end(EcefRun *run);
