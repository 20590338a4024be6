/* Chooses the checkpoint that matches the output, and gives each source and sink its position. */
#include "runtime/restore.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/files.h"
#include "ops/sink.h"
#include "plan/sink.h"
#include "runtime/saved.h"

static const SinkType *const retiring[] = {&iso_file_sink, &iso_folder_sink};

static void name_file(const IsoJob *job, bool pending)
{
    const StateFolder *folder = job->checkpoints->folder;

    iso_error_place(iso_format("cannot resume from %s (move it away to start afresh)",
                               pending ? folder->pending : folder->current));
}

static Saved *read_file(IsoJob *job, bool pending)
{
    name_file(job, pending);

    Saved *saved = iso_saved_read(job, pending);
    if (saved->format)
        job->io.job_id = saved->summary.job_id;
    iso_error_place(NULL);
    return saved;
}

/* The sink at whose destination a job's transactions leave their numbers, or NULL. */
static const ManifestEntry *first_of_kind(const Manifest *manifest, const SinkType *type)
{
    for (size_t i = 0; type && i < manifest->count; i++)
        if (manifest->items[i].is.role == ENTRY_SINK && strcmp(manifest->items[i].kind, type->name) == 0)
            return &manifest->items[i];
    return NULL;
}

static bool commits_alike(const IsoJob *job, const Saved *saved)
{
    const ManifestEntry *then = first_of_kind(&saved->manifest, job->checkpoints->transactional);
    const ManifestEntry *now = first_of_kind(&job->log->manifest, job->checkpoints->transactional);

    return then && now && strcmp(then->name, now->name) == 0;
}

static Committed recover_transactions(IsoJob *job, uint64_t newest)
{
    const Manifest *manifest = &job->log->manifest;

    for (size_t i = 0; i < manifest->count; i++) {
        const SinkOperator *sink = (const SinkOperator *)manifest->items[i].op;

        if (manifest->items[i].is.role != ENTRY_SINK || !sink->connector->recover)
            continue;
        iso_error_place(sink->base.place);
        job->checkpoints->transactional = sink->connector;
        return sink->connector->recover(&sink->endpoint, &job->io, newest);
    }
    return (Committed){0};
}

/* A pending checkpoint counts only if the broker committed its transaction. */
static Saved *choose_file(IsoJob *job)
{
    const StateFolder *folder = job->checkpoints->folder;
    Saved *current = read_file(job, false), *pending = read_file(job, true);
    Committed committed = recover_transactions(job, MAX(current->summary.number, pending->summary.number));
    Saved *chosen = pending->format && committed.number == pending->summary.number ? pending : current;
    const Summary *summary = &chosen->summary;

    name_file(job, pending->format);
    if (pending->format && !commits_alike(job, pending))
        iso_raise(ISO_ERROR_STATE,
                  "its job ended within a commit, and only its first Kafka sink can tell how; resume it "
                  "once with that sink");
    if (committed.number > summary->number ||
        (committed.number == summary->number && committed.run_id != summary->run_id && committed.run_id &&
         summary->run_id))
        iso_raise(
            ISO_ERROR_STATE,
            "another job has gone on from a copy of this folder, and has committed checkpoint number %llu",
            (unsigned long long)committed.number);
    if (committed.number != summary->number && (pending->format || committed.number != 0) &&
        commits_alike(job, current))
        iso_raise(
            ISO_ERROR_STATE,
            "the broker's last committed checkpoint is number %llu (0: forgotten), and this folder has %llu",
            (unsigned long long)committed.number, (unsigned long long)current->summary.number);
    if (chosen == pending)
        iso_checkpoint_file_promote(folder);
    else if (unlink(folder->pending) == 0)
        iso_sync_folder_of(folder->pending);
    iso_saved_close(chosen == pending ? current : pending);
    return chosen;
}

/* Per entry of today, and last for the bad lines; NULL for one that starts afresh. */
static Reader **inherit(IsoJob *job, Saved *saved)
{
    const Manifest *today = &job->log->manifest;
    Reader **positions = ISO_NEW_ARRAY(Reader *, today->count + 1),
           *rejects = saved->positions[saved->manifest.count];

    Changes changes = saved->same_job || saved->format == 1
                          ? iso_changes_none(today)
                          : iso_changes_match(&saved->manifest, saved->positions, today, job->plan,
                                              job->drops_state, &job->io);

    saved->bequests = changes.bequests;
    for (size_t i = 0; i < today->count; i++) {
        Reader *position = changes.origins[i] == NO_ENTRY ? NULL : saved->positions[changes.origins[i]];

        positions[i] = position && saved->format > 1 ? iso_copy_items(position, sizeof *position) : position;
    }
    positions[today->count] = iso_reader_done(rejects) ? NULL : rejects;
    return positions;
}

static void restore_job(IsoJob *job, Saved *saved, Reader **positions)
{
    const Manifest *today = &job->log->manifest;
    ISO_LIST(Reader *) sources = {0};

    job->io.restored_format = saved->format;
    for (size_t i = 0; i < today->count; i++) {
        const ManifestEntry *entry = &today->items[i];

        if (entry->is.role == ENTRY_SOURCE)
            ISO_APPEND(sources, positions[i]);
        if (entry->is.role == ENTRY_STATE && positions[i] && saved->format > 1)
            memcpy(&job->watermarks[entry->op->id], iso_get_words(positions[i], TIME_DOMAINS),
                   sizeof(Watermark));
    }
    iso_feed_load(&job->feed, job->plan, sources.items);
    if (saved->same_job)
        iso_log_resume(job->log, saved->file->header, saved->tally);
    job->checkpoints->number = saved->summary.number;
    job->clock = saved->summary.clock;
    job->restored_counters = saved->summary.counters;
    job->stats.restored = true;
    job->saved = saved;
}

/* It would replace whole results with those of the rest of the input. */
static void check_new_sink(const SinkOperator *sink)
{
    struct stat status;

    if (sink->endpoint.overwrites)
        iso_raise(ISO_ERROR_STATE, "INSERT OVERWRITE of %s is new, and would lack the rows so far",
                  sink->endpoint.name);
    if (sink->connector == &iso_file_sink && iso_file_descriptor_named(sink->endpoint.name) < 0 &&
        stat(sink->endpoint.name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        iso_raise(
            ISO_ERROR_STATE,
            "%s is a new sink of this job, and holds results already; move it away, or name another file",
            sink->endpoint.name);
}

static bool writes_to(NodeList sinks, const char *name)
{
    bool found = false;

    for (size_t i = 0; i < sinks.count; i++)
        found |= strcmp(((const SinkNode *)sinks.items[i])->writer->endpoint.name, name) == 0;
    return found;
}

/* A script's jobs know their folders by their order. */
static void check_old_sink(const IsoJob *job, const char *name)
{
    const LogicalPlan *logical = job->plan->logical;
    bool elsewhere = false;

    for (size_t i = 0; i < job->log->manifest.count; i++)
        if (job->log->manifest.items[i].is.role == ENTRY_SINK &&
            strcmp(job->log->manifest.items[i].name, name) == 0)
            return;
    for (size_t j = 0; j < logical->jobs.count; j++)
        elsewhere |= writes_to(logical->jobs.items[j].sinks, name);
    if (elsewhere)
        iso_raise(ISO_ERROR_STATE, "%s is now written by an earlier or a later job of the script", name);
}

static bool has_left(const Saved *saved, size_t entry)
{
    return saved->manifest.items[entry].is.role == ENTRY_SINK && saved->bequests[entry].heir == NO_ENTRY &&
           !iso_reader_done(saved->positions[entry]);
}

static void check_sinks(const IsoJob *job, Reader *const *positions)
{
    const Manifest *today = &job->log->manifest;

    for (size_t i = 0; i < job->saved->manifest.count; i++)
        if (has_left(job->saved, i))
            check_old_sink(job, job->saved->manifest.items[i].name);
    for (size_t i = 0; i < today->count; i++)
        if (today->items[i].is.role == ENTRY_SINK && !positions[i])
            check_new_sink((const SinkOperator *)today->items[i].op);
    if (positions[today->count] && !job->dead_letters && !job->options.bad_lines &&
        !job->options.restore_only)
        iso_raise(
            ISO_ERROR_STATE,
            "its job skipped bad lines; give it the same --bad-lines again, or the same --dead-letters");
}

typedef struct {
    IsoJob *job;
    size_t entry;
} Retirement;

static void retire_sink(void *context)
{
    const Retirement *retirement = context;
    const Saved *saved = retirement->job->saved;
    const ManifestEntry *entry = &saved->manifest.items[retirement->entry];

    for (size_t i = 0; i < ISO_LENGTH(retiring); i++)
        if (strcmp(retiring[i]->name, entry->kind) == 0)
            retiring[i]->retire(entry->name, &retirement->job->io, saved->positions[retirement->entry]);
}

/* Results that have been moved or edited since are their owner's. */
static void retire_sinks(IsoJob *job)
{
    for (size_t i = 0; i < job->saved->manifest.count; i++) {
        Heap heap;
        IsoError error;

        if (!has_left(job->saved, i))
            continue;
        iso_heap_init(&heap);
        iso_try(&heap, &error, retire_sink, &(Retirement){job, i});
        iso_heap_destroy(&heap);
        if (error.status != ISO_OK && error.status != ISO_ERROR_STATE)
            iso_raise(error.status, "%s", error.message);
    }
}

static void open_sinks(IsoJob *job, Reader *const *positions)
{
    const char *rejects = job->dead_letters ? job->dead_letters : job->options.bad_lines;
    size_t entry = 0;

    for (size_t id = 0; id < job->plan->operators.count && !job->options.discard; id++) {
        const SinkOperator *sink = (const SinkOperator *)job->plan->operators.items[id];

        if (!sink->base.type->flush || !sink->connector->open)
            continue;
        while (positions && (job->log->manifest.items[entry].op != &sink->base ||
                             job->log->manifest.items[entry].is.role != ENTRY_SINK))
            entry++;
        if (positions && positions[entry])
            name_file(job, false);
        else
            iso_error_place(sink->base.place);
        job->sinks[id] =
            sink->connector->open(&sink->endpoint, &job->io, positions ? positions[entry] : NULL);
        job->writes_in_order |= sink->base.ordered;
    }
    iso_error_place(NULL);
    if (positions)
        name_file(job, false);
    if (rejects)
        job->sinks[job->plan->operators.count] = job->feed.rejects = iso_file_sink.open(
            &(Endpoint){.name = rejects}, &job->io, positions ? positions[job->log->manifest.count] : NULL);
}

/* A job that only checks its checkpoint touches neither the folder's files nor the sinks. */
void iso_restore_positions(IsoJob *job)
{
    StateFolder *folder = job->options.state_dir ? iso_state_folder_open(job->options.state_dir) : NULL;
    Saved *saved = NULL;
    Reader **positions = NULL;

    if (folder || job->measuring)
        job->log = iso_log_new(folder, iso_manifest_of(job->plan, job->options.discard), job->stats.threads,
                               job->io.batch_bytes);
    if (folder) {
        job->checkpoints = ISO_NEW(Checkpoints);
        job->checkpoints->folder = folder;
        saved = job->options.restore_only ? read_file(job, false) : choose_file(job);
    }
    if (saved && saved->format) {
        name_file(job, false);
        positions = inherit(job, saved);
        restore_job(job, saved, positions);
        check_sinks(job, positions);
    }
    if (positions && !job->options.restore_only)
        retire_sinks(job);
    if (!job->options.restore_only)
        open_sinks(job, positions);
    iso_error_place(NULL);
}

void iso_restore_state(Worker *worker)
{
    const IsoJob *job = worker->job;

    if (job->log)
        iso_journal_use(&job->log->snapshots[worker->index]->journal);
    if (!job->saved)
        return;
    name_file(job, false);
    worker->context.clock = MAX(job->clock, iso_clock_epoch_ms());
    iso_saved_load_state(job->saved, worker);
    iso_error_place(NULL);
}

void iso_restore_finish(IsoJob *job)
{
    if (job->saved)
        iso_saved_close(job->saved);
}
