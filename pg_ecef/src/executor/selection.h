/* Gathers the rows that pass the filters of a query without aggregation into a block of columns. */
#pragma once

#include "executor/run.h"

/* Sets run->selection. */
void ecef_selection_start(EcefRun *run);

/* Takes the rows, or the pairs of a join, that the main program has passed; or one that was deferred. */
void ecef_selection_take_lanes(EcefRun *run);
void ecef_selection_take_row(EcefRun *run, const uint32 *rows);

/* Adds rows as they are. Without `held` ones, that side's columns are NULL. */
void ecef_selection_add(EcefRun *run, const uint32 *streamed, const uint32 *held, int count);

uint32 ecef_selection_rows(const EcefRun *run);
bool ecef_selection_is_full(const EcefRun *run);

/* Ends the block, and starts at its first row. Its columns are by input, and valid until it is cleared. */
const EcefColumn *ecef_selection_seal(EcefRun *run, uint32 *rows);
void ecef_selection_clear(EcefRun *run);

/* Fills an empty slot with the projections of the sealed block's next row, allocated in the current context.
 */
bool ecef_selection_next(EcefRun *run, TupleTableSlot *slot);

/* Forgets what it knows of earlier rows, whose texts are about to lose their codes. */
void ecef_selection_forget(EcefRun *run);
