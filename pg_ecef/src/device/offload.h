/* Sends a run's batches to the device. */
#pragma once

#include "device/queue.h"
#include "executor/run.h"

/* Returns false if the CPU must take the current segment, and notes why in the run's statistics. */
bool ecef_offload_segment(EcefRun *run, uint32 rows);

/* Takes in the segments that are still on the device. The CPU does those that fail there. */
void ecef_offload_finish(EcefRun *run);

/* Describes the run's program and current columns in `buffer`, which starts with an EcefTask. Returns NULL or
 * a problem. */
const char *ecef_task_write(const EcefRun *run, uint32 rows, StringInfo buffer);

/* Lays out the held side's index, and notes its parts in `join`. */
void ecef_task_write_index(const EcefRun *run, EcefTaskJoin *join, StringInfo buffer);
