/* Writes the body of a checkpoint: a log of pieces. The first is the manifest. Each checkpoint then adds the
 * records that are new, the serial numbers of those that are struck out, and last its positions.
 *
 * It does so in short steps between rounds, and the job goes on between them. A step also writes what has
 * changed since the one before, so the checkpoint is that of the moment at which a step leaves nothing. */
#pragma once

#include "runtime/checkpoint_file.h"
#include "runtime/manifest.h"

/* A PieceHead's tag is one of these, or for records the number of an entry of the manifest. */
#define PIECE_MANIFEST UINT64_MAX
#define PIECE_STRUCK (UINT64_MAX - 1) /* two serial numbers in each word */
#define PIECE_POSITIONS (UINT64_MAX - 2)

/* Of all that a log has. Checkpoints hold this layout. */
typedef struct {
    uint64_t blocks, serials, struck, record_bytes;
} Tally;

typedef struct {
    StateFolder *folder; /* NULL to measure, and write nothing */
    Manifest manifest;
    Buffer manifest_words;
    Snapshot **snapshots;
    int threads;
    size_t batch_bytes;

    bool can_go_on; /* the folder's file holds what the state's serial numbers say */
    bool is_open;
    Serial parity;
    Tally tally;
    _Atomic uint64_t blocks, written; /* the latter in this checkpoint */
    uint64_t first_length;

    /* How long a step lasts. */
    int scale;
    uint64_t step_serials;
    double opened_ms, step_started_ms, last_round_ms;
    double next_step_ms; /* until then the job goes on, if it has input */
} StateLog;

StateLog *iso_log_new(StateFolder *folder, Manifest manifest, int threads, size_t batch_bytes);

/* Has the log go on from a checkpoint that the same job has loaded. */
void iso_log_resume(StateLog *log, CheckpointHeader header, Tally tally);

/* Starts a checkpoint. It starts a new log if it is `whole`, or if the old one is mostly waste. */
void iso_log_open(StateLog *log, bool whole, size_t memory_bytes);

/* Around each step, in which every thread calls iso_log_write. The end is true if nothing was left. */
void iso_log_begin_step(StateLog *log, bool is_last, double round_ms);
void iso_log_write(StateLog *log, int thread, Task *const *tasks);
bool iso_log_end_step(StateLog *log);

/* Ends a checkpoint. `positions` starts with room for a PieceHead. */
void iso_log_close(StateLog *log, Buffer *positions);
