/* Takes and restores checkpoints. Threads pause to stream their state into the file; another makes it
 * durable. */
#pragma once

#include "runtime/job.h"

/* Opens the job's state folder, if it has one, and restores the sources from any checkpoint there.
 * Then opens the sinks, at that checkpoint's positions. */
void iso_checkpoints_open(IsoJob *job);

/* Each worker takes the records of restored state whose keys it owns. */
void iso_checkpoint_load_state(Worker *worker);

/* Before the first round. A fresh job takes a first checkpoint, which fixes its start offsets and its
 * identity. */
void iso_checkpoints_begin(IsoJob *job);

bool iso_checkpoint_is_due(IsoJob *job);
/* Before the workers save their state. Unless a checkpoint is wanted, that only measures it. */
void iso_checkpoint_start(IsoJob *job);
void iso_checkpoint_save_state(Worker *worker);

/* Once every worker has saved its state. */
size_t iso_checkpoint_size(IsoJob *job);
void iso_checkpoint_write(IsoJob *job);

/* After an error: true if it cost only the open transaction, so that the job can go on from its last
 * checkpoint. */
bool iso_checkpoints_roll_back(IsoJob *job);
