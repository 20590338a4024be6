/* Brings a job back to its checkpoint, if it has one. */
#pragma once

#include "runtime/job.h"

/* Opens the job's state folder, if it has one, and restores the sources from any checkpoint there. Then opens
 * the sinks, at that checkpoint's positions. */
void iso_restore_positions(IsoJob *job);

/* On each worker. */
void iso_restore_state(Worker *worker);

/* Once all have done that. */
void iso_restore_finish(IsoJob *job);
