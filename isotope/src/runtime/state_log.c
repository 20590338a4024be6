/* Decides what a checkpoint writes, and how much in each step. */
#include "runtime/state_log.h"

#include <sys/param.h>

#include "base/clock.h"

#define SHARE_BATCHES 8 /* a thread's share of a step */
#define LARGEST_SCALE (1 << 20)

#define USUAL_STEP_MS 10
#define HASTE_MS 5000

#define TOLERATED_WASTE ((double)(16 << 10))
#define MOST_BLOCKS (SERIAL_PARITY / SERIALS_PER_BLOCK)

static void write_piece(void *context, Text piece)
{
    StateLog *log = context;

    log->written += piece.length;
    if (log->folder)
        iso_checkpoint_file_append(log->folder, piece);
}

static void write_words(StateLog *log, uint64_t tag, Buffer *piece)
{
    *(PieceHead *)piece->bytes = (PieceHead){.tag = tag};
    iso_section_end(piece, sizeof(PieceHead));
    write_piece(log, (Text){piece->bytes, piece->length});
}

/* Block 0 is left out, since no record has the number 0. */
static Serial take_block(void *context)
{
    uint64_t block = ++((StateLog *)context)->blocks;

    if (block >= MOST_BLOCKS)
        iso_raise(ISO_ERROR_SYSTEM, "a checkpoint cannot hold more than two billion rows, keys and values");
    return (Serial)(block * SERIALS_PER_BLOCK);
}

StateLog *iso_log_new(StateFolder *folder, Manifest manifest, int threads, size_t batch_bytes)
{
    StateLog *log = ISO_NEW(StateLog);

    *log = (StateLog){folder, manifest, .snapshots = ISO_NEW_ARRAY(Snapshot *, threads), threads,
                      .batch_bytes = batch_bytes};
    iso_buffer_append(&log->manifest_words, &(PieceHead){0}, sizeof(PieceHead));
    iso_manifest_write(&manifest, &log->manifest_words);
    for (int t = 0; t < threads; t++) {
        log->snapshots[t] = ISO_NEW(Snapshot);
        log->snapshots[t]->target = (SnapshotTarget){write_piece, take_block, log};
    }
    return log;
}

void iso_log_resume(StateLog *log, CheckpointHeader header, Tally tally)
{
    log->can_go_on = true;
    log->tally = tally;
    log->blocks = tally.blocks;
    log->folder->length = log->first_length = header.length;
    log->folder->checksum = header.checksum;
}

static uint64_t count_struck(const StateLog *log)
{
    uint64_t count = 0;

    for (int t = 0; t < log->threads; t++)
        count += log->snapshots[t]->journal.struck.count;
    return count;
}

/* The estimate takes all records to be of one size, and the job's memory bounds it where they are not. A log
 * that is smaller than a batch costs less to write again than a round does. */
static bool is_worth_keeping(const StateLog *log, size_t memory_bytes)
{
    double length = (double)log->folder->length, struck = (double)(log->tally.struck + count_struck(log));
    double live = (double)log->tally.record_bytes * (1 - struck / (double)MAX(log->tally.serials, 1));

    live = MIN(live, (double)MAX(memory_bytes, log->first_length)) + (double)log->manifest_words.length;
    return length >= (double)log->batch_bytes && length <= 2 * live + TOLERATED_WASTE &&
           log->blocks < MOST_BLOCKS / 2;
}

/* Every serial number becomes one of an earlier log. */
static void forget_records(StateLog *log)
{
    log->parity ^= SERIAL_PARITY;
    log->tally = (Tally){0};
    log->blocks = log->first_length = 0;
    for (int t = 0; t < log->threads; t++) {
        Snapshot *snapshot = log->snapshots[t];

        iso_free(snapshot->journal.struck.items);
        snapshot->journal = (Journal){.parity = log->parity};
        snapshot->next = snapshot->end = 0;
    }
}

void iso_log_open(StateLog *log, bool whole, size_t memory_bytes)
{
    log->is_open = true;
    log->written = log->step_serials = 0;
    log->scale = 1;
    log->last_round_ms = 0;
    log->opened_ms = iso_clock_steady_ms();
    if (!whole && log->can_go_on && is_worth_keeping(log, memory_bytes) &&
        iso_checkpoint_file_reopen(log->folder))
        return;
    forget_records(log);
    if (log->folder)
        iso_checkpoint_file_begin(log->folder);
    write_words(log, PIECE_MANIFEST, &log->manifest_words);
}

/* Steps must gain on the job. They get twice its time, and more the longer that has not been enough. */
static double pace_at(const StateLog *log, double now)
{
    return 2 + (now - log->opened_ms) / HASTE_MS;
}

/* A step outlasts a round, unless that was a very slow one. Steps grow while the job strikes out half of what
 * they write. */
void iso_log_begin_step(StateLog *log, bool is_last, double round_ms)
{
    double now = log->step_started_ms = iso_clock_steady_ms();
    bool in_vain = log->step_serials && 2 * count_struck(log) >= log->step_serials;

    log->scale = in_vain ? MIN(2 * log->scale, LARGEST_SCALE) : MAX(log->scale / 2, 1);

    for (int t = 0; t < log->threads; t++) {
        Snapshot *snapshot = log->snapshots[t];

        snapshot->share = is_last ? SIZE_MAX : log->batch_bytes * SHARE_BATCHES * log->scale;
        snapshot->deadline_ms =
            now + pace_at(log, now) * MIN(MIN(round_ms, log->last_round_ms), 2 * USUAL_STEP_MS);
        snapshot->bytes = snapshot->serials = 0;
        snapshot->unfinished = false;
    }
    log->last_round_ms = round_ms;
}

static void write_struck(StateLog *log, Snapshot *snapshot)
{
    const size_t most = 65536;
    Journal *journal = &snapshot->journal;

    if (journal->struck.count % 2)
        ISO_APPEND(journal->struck, 0);
    for (size_t at = 0; at < journal->struck.count; at += most) {
        iso_buffer_append(&snapshot->piece, &(PieceHead){0}, sizeof(PieceHead));
        iso_buffer_append(&snapshot->piece, journal->struck.items + at,
                          MIN(journal->struck.count - at, most) * sizeof(Serial));
        write_words(log, PIECE_STRUCK, &snapshot->piece);
        snapshot->piece.length = 0;
    }
    iso_free(journal->struck.items);
    *journal = (Journal){.parity = journal->parity};
}

void iso_log_write(StateLog *log, int thread, Task *const *tasks)
{
    Snapshot *snapshot = log->snapshots[thread];

    for (size_t i = 0; i < log->manifest.count && !snapshot->unfinished; i++) {
        Task *task = tasks[log->manifest.items[i].op->id];

        if (log->manifest.items[i].is.role != ENTRY_STATE)
            continue;
        snapshot->tag = i;

        Interrupted outer = iso_task_enter(task);
        task->type->save(task, snapshot);
        iso_task_leave(task, outer);
        iso_snapshot_flush(snapshot);
    }
    snapshot->struck = snapshot->journal.struck.count;
    write_struck(log, snapshot);
    iso_free(snapshot->piece.bytes);
    snapshot->piece = (Buffer){0};
}

bool iso_log_end_step(StateLog *log)
{
    bool finished = true;

    log->step_serials = 0;
    for (int t = 0; t < log->threads; t++) {
        log->step_serials += log->snapshots[t]->serials;
        log->tally.record_bytes += log->snapshots[t]->bytes;
        log->tally.struck += log->snapshots[t]->struck;
        finished &= !log->snapshots[t]->unfinished;
    }
    log->tally.serials += log->step_serials;
    log->tally.blocks = log->blocks;
    double now = iso_clock_steady_ms();
    log->next_step_ms = now + MIN(now - log->step_started_ms, USUAL_STEP_MS) / pace_at(log, now);
    return finished;
}

void iso_log_close(StateLog *log, Buffer *positions)
{
    write_words(log, PIECE_POSITIONS, positions);
    log->is_open = false;
    log->can_go_on = log->folder != NULL;
    log->first_length = log->first_length ? log->first_length : log->written;
    if (!log->folder)
        forget_records(log);
}
