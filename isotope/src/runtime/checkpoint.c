/* What a checkpoint holds, and the order of steps that makes output exactly-once:
 *
 *   sync the file sinks; write the checkpoint; if there are transactions, commit them and only then make it
 * current; publish the files that it covers.
 *
 * Its body is the pieces of the threads' snapshots; then the positions, which are a Summary, the sinks' and
 * the sources'; and last the number of words in the pieces.
 *
 * Format 1 has the positions first, and no such number. It knows an operator by its place in the plan, lacks
 * Summary.run_id, has a word for each sink where there is now a section, and says less about each partition.
 */
#include "runtime/checkpoint.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "ops/sink.h"
#include "runtime/checkpoint_file.h"
#include "runtime/route.h"

typedef struct {
    uint64_t fingerprint, job_id, number;
    int64_t clock;
    Counters counters;
    uint64_t run_id;
} Summary;

struct Checkpoints {
    StateFolder *folder;
    const SinkType *transactional; /* the kind of sink that commits with checkpoints, if any */
    CheckpointFile *file;          /* the one being restored */
    uint64_t number;               /* of the latest */
    double due_ms;

    /* The one being written. */
    size_t length; /* of its body */
    double started_ms, finished_ms;
    bool periodic, in_background;
    pthread_t writer;
    atomic_bool written;
    IsoError error;
};

static const SinkOperator *sink_at(const IsoJob *job, size_t id)
{
    const Operator *op = job->plan->operators.items[id];
    const SinkOperator *sink = op->type->flush && !job->options.discard ? (const SinkOperator *)op : NULL;
    return sink && sink->connector->open ? sink : NULL;
}

/* A run that discarded its results cannot be continued by one that writes them. */
static uint64_t fingerprint(const IsoJob *job)
{
    return job->plan->fingerprint + job->options.discard;
}

static const char *resuming_from(const char *path)
{
    return iso_format("cannot resume from %s (move it away to start afresh)", path);
}

/* The state, which in format 1 starts wherever the positions end. */
static Reader state_of(const CheckpointFile *file)
{
    Reader body = file->body;

    if (file->format == 1)
        return (Reader){body.at, body.at};
    if (iso_reader_done(&body) || body.end[-1] >= (size_t)(body.end - body.at))
        iso_raise_damaged();
    return (Reader){body.at, body.at + body.end[-1]};
}

/* `reader` is left at what follows. */
static Summary read_summary(const IsoJob *job, const CheckpointFile *file, Reader *reader)
{
    Summary summary = {0};
    size_t size = file->format == 1 ? offsetof(Summary, run_id) : sizeof summary;

    *reader = (Reader){state_of(file).end, file->body.end};
    memcpy(&summary, iso_get_words(reader, size / sizeof(uint64_t)), size);
    if (summary.fingerprint != fingerprint(job))
        iso_raise(ISO_ERROR_STATE, "it belongs to another plan, or to this one with other parameters");
    return summary;
}

/* Its number is 0 if there is no such file. */
static Summary read_file(IsoJob *job, const char *path, CheckpointFile **file)
{
    iso_error_place(resuming_from(path));
    *file = iso_checkpoint_file_read(path);

    Summary summary =
        (*file)->format ? read_summary(job, *file, &(Reader){0}) : (Summary){.job_id = job->io.job_id};
    iso_error_place(NULL);
    job->io.job_id = summary.job_id;
    return summary;
}

/* A pending checkpoint counts only if the broker committed its transaction. */
static void choose_file(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;
    const StateFolder *folder = checkpoints->folder;
    CheckpointFile *pending_file;
    Summary current = read_file(job, folder->current, &checkpoints->file);
    Summary pending = read_file(job, folder->pending, &pending_file);
    Committed committed = {0};
    for (size_t id = 0; id < job->plan->operators.count && !checkpoints->transactional; id++) {
        const SinkOperator *sink = sink_at(job, id);
        if (!sink || !sink->connector->recover)
            continue;
        iso_error_place(sink->base.place);
        checkpoints->transactional = sink->connector;
        committed = sink->connector->recover(&sink->endpoint, &job->io, MAX(current.number, pending.number));
    }
    iso_error_place(resuming_from(pending_file->format ? folder->pending : folder->current));
    const Summary *chosen = pending_file->format && committed.number == pending.number ? &pending : &current;
    if (committed.number > chosen->number ||
        (committed.number == chosen->number && committed.run_id != chosen->run_id && committed.run_id &&
         chosen->run_id))
        iso_raise(
            ISO_ERROR_STATE,
            "another job has gone on from a copy of this folder, and has committed checkpoint number %llu",
            (unsigned long long)committed.number);
    if (committed.number != chosen->number && (pending_file->format || committed.number != 0))
        iso_raise(
            ISO_ERROR_STATE,
            "the broker's last committed checkpoint is number %llu (0: forgotten), and this folder has %llu",
            (unsigned long long)committed.number, (unsigned long long)current.number);
    if (chosen == &pending)
        iso_checkpoint_file_move(folder->pending, folder->current);
    else
        unlink(folder->pending);
    iso_checkpoint_file_close(chosen == &pending ? checkpoints->file : pending_file);
    checkpoints->file = chosen == &pending ? pending_file : checkpoints->file;
}

/* In format 1, the word for the bad lines is one more than their length, or 0 if they were not kept. */
static Reader read_sink_position(const IsoJob *job, Reader *reader, size_t id)
{
    if (job->io.restored_format > 1)
        return iso_get_section(reader);
    uint64_t *word = ISO_NEW(uint64_t), saved = iso_get(reader);
    bool rejects = id == job->plan->operators.count;
    *word = saved - rejects;
    return (Reader){word, word + (saved || !rejects)};
}

/* Returns the sinks' positions, by operator id. */
static Reader *restore(IsoJob *job)
{
    const CheckpointFile *file = job->checkpoints->file;
    Reader reader;
    iso_error_place(resuming_from(job->checkpoints->folder->current));
    job->io.restored_format = file->format;
    Summary summary = read_summary(job, file, &reader);
    Reader *positions = ISO_NEW_ARRAY(Reader, job->plan->operators.count + 1);
    for (size_t id = 0; id <= job->plan->operators.count; id++)
        positions[id] = read_sink_position(job, &reader, id);
    iso_feed_load(&job->feed, job->plan, &reader);
    job->checkpoints->number = summary.number;
    job->clock = summary.clock;
    job->restored_counters = summary.counters;
    job->restored_state = file->format == 1 ? reader : state_of(file);
    job->stats.restored = true;
    return positions;
}

static void join_writer(void *resource)
{
    Checkpoints *checkpoints = resource;
    if (checkpoints->in_background)
        pthread_join(checkpoints->writer, NULL);
    checkpoints->in_background = false;
}

static void open_rejects(IsoJob *job, Reader *positions)
{
    size_t id = job->plan->operators.count;
    Reader *saved = positions && !iso_reader_done(&positions[id]) ? &positions[id] : NULL;
    const char *path = job->dead_letters ? job->dead_letters : job->options.bad_lines;

    if (saved && !path)
        iso_raise(
            ISO_ERROR_STATE,
            "its job skipped bad lines; give it the same --bad-lines again, or the same --dead-letters");
    if (path)
        job->sinks[id] = job->feed.rejects = iso_file_sink.open(&(Endpoint){.name = path}, &job->io, saved);
    job->feed.writes_letters = job->dead_letters != NULL;
}

/* Touches neither the folder's files nor the sinks. */
static void open_to_check(IsoJob *job)
{
    read_file(job, job->checkpoints->folder->current, &job->checkpoints->file);
    if (job->checkpoints->file->format)
        restore(job);
    iso_error_place(NULL);
}

void iso_checkpoints_open(IsoJob *job)
{
    Reader *positions = NULL;
    if (job->options.state_dir) {
        job->checkpoints = ISO_NEW(Checkpoints);
        job->checkpoints->folder = iso_state_folder_open(job->options.state_dir);
        if (job->options.restore_only) {
            open_to_check(job);
            return;
        }
        choose_file(job);
        positions = job->checkpoints->file->format ? restore(job) : NULL;
    }
    for (size_t id = 0; id < job->plan->operators.count; id++) {
        const SinkOperator *sink = sink_at(job, id);
        if (!sink)
            continue;
        iso_error_place(positions ? resuming_from(job->checkpoints->folder->current) : sink->base.place);
        job->sinks[id] = sink->connector->open(&sink->endpoint, &job->io, positions ? &positions[id] : NULL);
        job->writes_in_order |= sink->base.ordered;
    }
    iso_error_place(positions ? resuming_from(job->checkpoints->folder->current) : NULL);
    open_rejects(job, positions);
    iso_error_place(NULL);
    if (job->checkpoints)
        iso_heap_defer(join_writer, job->checkpoints);
}

static Task *find_task(const Worker *worker, uint64_t name)
{
    const IsoJob *job = worker->job;

    for (size_t id = 0; id < job->plan->operators.count; id++) {
        const Operator *op = job->plan->operators.items[id];

        if (iso_operator_has_state(op) && name == (job->io.restored_format == 1 ? id : op->identity))
            return worker->tasks[id];
    }
    iso_raise_damaged();
}

void iso_checkpoint_load_state(Worker *worker)
{
    const IsoJob *job = worker->job;
    if (!job->stats.restored)
        return;
    iso_error_place(resuming_from(job->checkpoints->folder->current));
    for (Reader reader = job->restored_state; !iso_reader_done(&reader);) {
        Task *task = find_task(worker, iso_get(&reader));
        Interrupted outer = iso_task_enter(task);
        for (Reader records = iso_get_section(&reader); !iso_reader_done(&records);) {
            const Row *key = iso_get_row(&records, &task->op->inputs.items[0].key);
            Reader record = iso_get_section(&records);
            if (iso_route_key(task, key, job->stats.threads) == worker->index)
                task->type->load(task, iso_row_hash(key, worker->context.seed), key, &record);
            iso_arena_reset(&worker->context.scratch);
        }
        iso_task_leave(task, outer);
    }
    iso_error_place(NULL);
}

static void write_piece(void *context, Text piece)
{
    IsoJob *job = context;
    size_t offset = atomic_fetch_add(&job->snapshot_bytes, piece.length);

    if (job->checkpoint_wanted)
        iso_checkpoint_file_put(job->checkpoints->folder, offset, piece);
}

void iso_checkpoint_save_state(Worker *worker)
{
    Snapshot snapshot = {.write = write_piece, .context = worker->job};

    for (size_t id = 0; id < worker->job->plan->operators.count; id++) {
        Task *task = worker->tasks[id];

        if (!iso_operator_has_state(task->op))
            continue;
        snapshot.identity = task->op->identity;
        task->type->save(task, &snapshot);
        iso_snapshot_flush(&snapshot);
    }
    iso_free(snapshot.piece.bytes);
}

static Buffer save_positions(IsoJob *job, uint64_t number)
{
    Buffer out = {0};
    Summary summary = {fingerprint(job), job->io.job_id,        number,
                       job->clock,       iso_job_counters(job), job->io.run_id};
    iso_buffer_append(&out, &summary, sizeof summary);
    for (size_t id = 0; id <= job->plan->operators.count; id++) {
        size_t section = iso_section_begin(&out);
        if (job->sinks[id] && job->sinks[id]->type->save)
            job->sinks[id]->type->save(job->sinks[id], &out);
        iso_section_end(&out, section);
    }
    iso_feed_save(&job->feed, &out);
    iso_put(&out, job->snapshot_bytes / sizeof(uint64_t));
    return out;
}

size_t iso_checkpoint_size(IsoJob *job)
{
    Buffer positions = save_positions(job, 0);

    iso_free(positions.bytes);
    return CHECKPOINT_HEADER_BYTES + job->snapshot_bytes + positions.length;
}

static void make_durable(void *context)
{
    IsoJob *job = context;
    Checkpoints *checkpoints = job->checkpoints;
    StateFolder *folder = checkpoints->folder;

    for (size_t id = 0; id <= job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->sync)
            job->sinks[id]->type->sync(job->sinks[id]);
    iso_checkpoint_file_finish(folder, checkpoints->length,
                               checkpoints->transactional ? folder->pending : folder->current);
    if (checkpoints->transactional) {
        checkpoints->transactional->commit(&job->io, checkpoints->number);
        iso_checkpoint_file_move(folder->pending, folder->current);
    }
    for (size_t id = 0; id < job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->publish)
            job->sinks[id]->type->publish(job->sinks[id]);
}

static void *run_writer(void *context)
{
    IsoJob *job = context;
    iso_try(&job->heap, &job->checkpoints->error, make_durable, job);
    job->checkpoints->finished_ms = iso_clock_steady_ms();
    job->checkpoints->written = true;
    return NULL;
}

/* Waits for the checkpoint being written, if there is one, and accounts for it. */
static void complete(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;
    join_writer(checkpoints);
    if (!atomic_exchange(&checkpoints->written, false))
        return;
    if (checkpoints->error.status != ISO_OK)
        iso_reraise(&checkpoints->error);
    iso_watch_note_checkpoint(&job->watch,
                              (CheckpointFigures){checkpoints->finished_ms,
                                                  checkpoints->finished_ms - checkpoints->started_ms,
                                                  CHECKPOINT_HEADER_BYTES + checkpoints->length});
    if (checkpoints->periodic) {
        job->stats.checkpoints++;
        job->stats.checkpoint_bytes += CHECKPOINT_HEADER_BYTES + checkpoints->length;
        job->stats.checkpoint_ms += checkpoints->finished_ms - checkpoints->started_ms;
    }
}

void iso_checkpoint_start(IsoJob *job)
{
    job->snapshot_started_ms = iso_clock_steady_ms();
    job->snapshot_bytes = 0;
    if (!job->checkpoint_wanted)
        return;
    complete(job);
    iso_checkpoint_file_begin(job->checkpoints->folder);
}

/* No output may enter the next transaction before this one commits, so with transactions the job waits. */
static void take(IsoJob *job, bool periodic)
{
    Checkpoints *checkpoints = job->checkpoints;
    checkpoints->periodic = periodic;
    checkpoints->started_ms = job->snapshot_started_ms;
    for (size_t id = 0; id < job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->prepare)
            job->sinks[id]->type->prepare(job->sinks[id], job->ending);

    Buffer positions = save_positions(job, ++checkpoints->number);

    write_piece(job, (Text){positions.bytes, positions.length});
    iso_free(positions.bytes);
    checkpoints->length = job->snapshot_bytes;
    checkpoints->in_background = periodic && !checkpoints->transactional && !job->feed.reports &&
                                 pthread_create(&checkpoints->writer, NULL, run_writer, job) == 0;
    if (!checkpoints->in_background) {
        run_writer(job);
        complete(job);
    }
    if (periodic)
        iso_feed_tell(&job->feed, SOURCE_REPORT);
    double now = iso_clock_steady_ms();
    job->stats.checkpoint_pause_ms += periodic ? now - checkpoints->started_ms : 0;
    checkpoints->due_ms = now + (double)job->io.checkpoint_ms;
}

void iso_checkpoint_write(IsoJob *job)
{
    take(job, !job->ending);
}

void iso_checkpoints_begin(IsoJob *job)
{
    if (!job->checkpoints)
        return;
    iso_checkpoint_file_close(job->checkpoints->file);
    job->checkpoints->due_ms = iso_clock_steady_ms() + (double)job->io.checkpoint_ms;
    if (job->stats.restored)
        return;
    job->checkpoint_wanted = true;
    iso_checkpoint_start(job);
    take(job, false);
}

bool iso_checkpoint_is_due(IsoJob *job)
{
    Checkpoints *checkpoints = job->checkpoints;
    if (!checkpoints)
        return false;
    if (checkpoints->written)
        complete(job);
    return job->ending || (!checkpoints->in_background && iso_clock_steady_ms() >= checkpoints->due_ms);
}

bool iso_checkpoints_roll_back(IsoJob *job)
{
    const SinkType *transactional = job->checkpoints ? job->checkpoints->transactional : NULL;
    return transactional && transactional->roll_back(&job->io);
}
