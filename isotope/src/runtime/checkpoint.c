/* The order of steps that makes output exactly-once:
 *
 *   write the state and the positions; sync the file sinks; make the checkpoint durable; if there are
 *   transactions, commit them and only then make it current; publish the files that it covers. */
#include "runtime/checkpoint.h"

#include <sys/param.h>

#include "base/clock.h"

/* Output is held back from the positions until the commit, so a large checkpoint goes to the disk before
 * them. */
#define MOST_UNSYNCED ((uint64_t)32 << 20)
#define MOST_EARLY_SYNCS 2

static void save_entry(IsoJob *job, const ManifestEntry *entry, Buffer *out)
{
    int id = entry->op->id;

    if (entry->is.role == ENTRY_SOURCE)
        iso_feed_save(iso_feed_source_of(&job->feed, entry->op), out);
    else if (entry->is.role == ENTRY_STATE)
        iso_buffer_append(out, &job->watermarks[id], sizeof(Watermark));
    else if (job->sinks[id]->type->save)
        job->sinks[id]->type->save(job->sinks[id], out);
}

static void write_positions(IsoJob *job, uint64_t number)
{
    Summary summary = {job->options.discard, job->io.job_id,        number,
                       job->clock,           iso_job_counters(job), job->io.run_id};
    Buffer out = {0};

    iso_buffer_append(&out, &(PieceHead){0}, sizeof(PieceHead));
    iso_buffer_append(&out, &summary, sizeof summary);
    iso_buffer_append(&out, &job->log->tally, sizeof(Tally));
    for (size_t i = 0; i <= job->log->manifest.count; i++) {
        size_t section = iso_section_begin(&out);

        if (i < job->log->manifest.count)
            save_entry(job, &job->log->manifest.items[i], &out);
        else if (job->feed.rejects)
            job->feed.rejects->type->save(job->feed.rejects, &out);
        iso_section_end(&out, section);
    }
    iso_log_close(job->log, &out);
    iso_free(out.bytes);
}

static void sync_early(void *job)
{
    iso_checkpoint_file_sync(((IsoJob *)job)->checkpoints->folder);
}

static void make_durable(void *context)
{
    IsoJob *job = context;
    Checkpoints *checkpoints = job->checkpoints;

    for (size_t id = 0; id <= job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->sync)
            job->sinks[id]->type->sync(job->sinks[id]);
    iso_checkpoint_file_finish(checkpoints->folder, checkpoints->transactional);
    if (checkpoints->transactional) {
        checkpoints->transactional->commit(&job->io, checkpoints->number);
        iso_checkpoint_file_promote(checkpoints->folder);
    }
    for (size_t id = 0; id < job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->publish)
            job->sinks[id]->type->publish(job->sinks[id]);
}

static void *do_work(void *context)
{
    IsoJob *job = context;
    Checkpoints *checkpoints = job->checkpoints;

    job->io.checkpoint_failed = !iso_try(&job->heap, &checkpoints->error, checkpoints->work, job);
    checkpoints->done_ms = iso_clock_steady_ms();
    checkpoints->done = true;
    return NULL;
}

static void join_background(void *resource)
{
    Checkpoints *checkpoints = resource;

    if (checkpoints->in_background)
        pthread_join(checkpoints->thread, NULL);
    checkpoints->in_background = false;
}

static void account_for(IsoJob *job)
{
    const Checkpoints *checkpoints = job->checkpoints;
    CheckpointFigures figures = {
        checkpoints->done_ms, checkpoints->done_ms - checkpoints->started_ms, checkpoints->longest_pause_ms,
        sizeof(CheckpointHeader) + checkpoints->folder->length, sizeof(CheckpointHeader) + job->log->written};

    iso_watch_note_checkpoint(&job->watch, figures);
    if (!checkpoints->periodic)
        return;
    iso_feed_tell(&job->feed, SOURCE_REPORT);
    job->stats.checkpoints++;
    job->stats.checkpoint_bytes += figures.written_bytes;
    job->stats.checkpoint_ms += figures.duration_ms;
    job->stats.checkpoint_pause_ms += checkpoints->paused_ms;
    job->longest_pause_ms = MAX(job->longest_pause_ms, figures.pause_ms);
}

/* Waits for the work beside the job, if there is any. */
static void complete_work(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;

    join_background(checkpoints);
    if (!atomic_exchange(&checkpoints->done, false))
        return;
    if (checkpoints->error.status != ISO_OK)
        iso_reraise(&checkpoints->error);
    if (checkpoints->work == make_durable)
        account_for(job);
}

static void start_work(IsoJob *job, void (*work)(void *))
{
    Checkpoints *checkpoints = job->checkpoints;

    checkpoints->work = work;
    checkpoints->in_background =
        checkpoints->periodic && pthread_create(&checkpoints->thread, NULL, do_work, job) == 0;
    if (checkpoints->in_background)
        return;
    do_work(job);
    complete_work(job);
}

bool iso_checkpoints_begin(IsoJob *job)
{
    if (!job->checkpoints)
        return false;
    iso_heap_defer(join_background, job->checkpoints);
    job->checkpoints->due_ms = iso_clock_steady_ms() + (double)job->io.checkpoint_ms;
    return !job->log->can_go_on;
}

bool iso_checkpoint_is_due(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;

    if (!checkpoints)
        return false;
    if (checkpoints->done)
        complete_work(job);
    if (job->ending || checkpoints->in_background)
        return job->ending;
    return job->log->is_open ? !job->had_input || iso_clock_steady_ms() >= job->log->next_step_ms
                             : iso_clock_steady_ms() >= checkpoints->due_ms;
}

bool iso_checkpoint_is_being_written(const IsoJob *job)
{
    return job->checkpoints && job->log->is_open && !job->checkpoints->in_background;
}

/* A checkpoint that has begun is finished before one that measures. */
void iso_checkpoint_begin_step(IsoJob *job, bool measures)
{
    Checkpoints *checkpoints = job->checkpoints;
    bool is_last = measures || job->ending || job->next == NEXT_START;

    if (checkpoints) {
        complete_work(job);
        checkpoints->periodic = !is_last;
    }
    job->step_started_ms = iso_clock_steady_ms();
    job->step_measures = measures && !job->log->is_open;
    if (checkpoints && !job->log->is_open) {
        checkpoints->started_ms = job->step_started_ms;
        checkpoints->paused_ms = checkpoints->longest_pause_ms = 0;
        checkpoints->synced = checkpoints->early_syncs = 0;
    }
    if (!job->log->is_open)
        iso_log_open(job->log, measures, iso_heap_bytes(&job->heap));
    iso_log_begin_step(job->log, is_last, job->step_started_ms - job->round_started_ms);
}

static bool should_sync_early(const IsoJob *job)
{
    const Checkpoints *checkpoints = job->checkpoints;

    return checkpoints->periodic && checkpoints->transactional &&
           checkpoints->early_syncs < MOST_EARLY_SYNCS &&
           job->log->written - checkpoints->synced > MOST_UNSYNCED;
}

static void take(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;

    for (size_t id = 0; id < job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->prepare)
            job->sinks[id]->type->prepare(job->sinks[id], job->ending);
    write_positions(job, ++checkpoints->number);
    iso_feed_tell(&job->feed, SOURCE_MARK);
    start_work(job, make_durable);
    checkpoints->due_ms = iso_clock_steady_ms() + (double)job->io.checkpoint_ms;
}

void iso_checkpoint_end_step(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;

    bool finished = iso_log_end_step(job->log);

    if (finished && !checkpoints) {
        write_positions(job, 0);
    } else if (finished && should_sync_early(job)) {
        checkpoints->early_syncs++;
        checkpoints->synced = job->log->written;
        start_work(job, sync_early);
    } else if (finished) {
        take(job);
    }
    if (job->step_measures) {
        /* The manifest describes the job, and would make a longer text look like more state. */
        job->stats.state_bytes =
            sizeof(CheckpointHeader) + job->log->written - job->log->manifest_words.length;
        job->measuring = false;
    }
    if (!checkpoints)
        return;

    double pause_ms = iso_clock_steady_ms() - job->step_started_ms;
    checkpoints->paused_ms += pause_ms;
    checkpoints->longest_pause_ms = MAX(checkpoints->longest_pause_ms, pause_ms);
}

bool iso_checkpoints_roll_back(IsoJob *job)
{
    if (!job->checkpoints)
        return false;
    join_background(job->checkpoints);
    return job->checkpoints->transactional && job->checkpoints->transactional->roll_back(&job->io);
}
