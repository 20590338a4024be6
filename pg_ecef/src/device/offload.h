/* Sends a run's batches to the device. */
#pragma once

#include "device/queue.h"
#include "executor/run.h"
#include "kernels/tiles.h"

#define ECEF_NO_ROOM "pg_ecef.cache_size leaves no room to hand the batch over"

/* Returns false if the CPU must take the current segment, and notes why in the run's statistics. */
bool ecef_offload_segment(EcefRun *run, uint32 rows);

/* Takes in the segments that are still on the device. The CPU does those that fail there. */
void ecef_offload_finish(EcefRun *run);

/*
 * Adds the pairs of all the block's tiles to the counts. Returns false if the CPU must, and notes why. No set
 * has more than `most_held` points on that side.
 */
bool ecef_offload_tiles(EcefRun *run, const EcefTiling *tiling, size_t bytes, uint32 most_held,
                        int64 *counts);

/* Why this session cannot use the device, or NULL. */
const char *ecef_device_refusal(const EcefDeviceStatus *status);
/* Reserves the job and fills it from the plan, but for its task. NULL if there is no room. */
EcefJob *ecef_job_create(EcefPins *pins, EcefJob plan);
/* Notes a batch that has run on the device, with so many bytes there. */
void ecef_offload_note(EcefStatistics *statistics, const EcefDeviceInfo *info, size_t bytes);

/* Describes the run's program and current columns in `buffer`, which starts with an EcefTask. Returns NULL or
 * a problem. */
const char *ecef_task_write(const EcefRun *run, uint32 rows, StringInfo buffer);

/* Lays out the held side's index, and notes its parts in `join`. */
void ecef_task_write_index(const EcefRun *run, EcefTaskJoin *join, StringInfo buffer);
