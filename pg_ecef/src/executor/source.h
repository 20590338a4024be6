/* Gives a side its rows, a segment at a time: from a table, from one of PostgreSQL's plans, or from a feeder.
 */
#pragma once

#include "executor/run.h"

typedef struct EcefSource EcefSource;

EcefSource *ecef_source_open(EcefRun *run, int side);

/* Sets the side's columns in the run, until the next call. There may be no rows. False is for the end. */
bool ecef_source_next(EcefRun *run, EcefSource *source, uint32 *rows);

/* From here on, a table gives each relation's rows at once, as far as a quarter of pg_ecef.work_mem holds
 * them. */
void ecef_source_gather(EcefRun *run, EcefSource *source);
/* Starts a table, or the held rows, again. */
void ecef_source_rewind(EcefSource *source);
/* NULL unless it reads a table. */
EcefScan *ecef_source_scan(EcefSource *source);
