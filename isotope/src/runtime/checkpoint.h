/* Takes a job's checkpoints. Its threads write them between rounds, and another makes them durable. */
#pragma once

#include "runtime/job.h"

/* A checkpoint's positions are this, its log's Tally, and then a section for each entry of the manifest and
 * one for the file of bad lines. */
typedef struct {
    uint64_t discards; /* in format 1, plus the plan's fingerprint */
    uint64_t job_id, number;
    int64_t clock;
    Counters counters;
    uint64_t run_id; /* not in format 1 */
} Summary;

struct Checkpoints {
    StateFolder *folder;
    const SinkType *transactional; /* the kind of sink that commits with checkpoints, if any */
    uint64_t number;               /* of the latest */
    double due_ms;

    /* The one being taken. */
    bool periodic;
    int early_syncs;
    uint64_t synced; /* of the bytes that it has written */
    double started_ms, paused_ms, longest_pause_ms;

    /* What runs beside the job, or has ended and is not yet accounted for. */
    void (*work)(void *job);
    bool in_background;
    pthread_t thread;
    atomic_bool done;
    double done_ms;
    IsoError error;
};

/* Before the first round. True if a checkpoint must come first: a new or changed job takes one to fix its
 * start offsets and its identity. */
bool iso_checkpoints_begin(IsoJob *job);

/* Whether a step of a checkpoint should follow this round. */
bool iso_checkpoint_is_due(IsoJob *job);

/* Whether steps and rounds take turns just now. */
bool iso_checkpoint_is_being_written(const IsoJob *job);

/* Around such a step. One that `measures` goes on until it has written all state, and sets
 * IsoStats.state_bytes; it needs no state folder. */
void iso_checkpoint_begin_step(IsoJob *job, bool measures);
void iso_checkpoint_end_step(IsoJob *job);

/* After an error: true if it cost only the open transaction, so that the job can go on from its last
 * checkpoint. */
bool iso_checkpoints_roll_back(IsoJob *job);
