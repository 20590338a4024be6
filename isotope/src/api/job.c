/* Sets a job up, runs its threads, and ends it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/cores.h"
#include "common/memory_limit.h"
#include "io/formats.h"
#include "runtime/checkpoint.h"
#include "runtime/restore.h"

/* A chunk and its columns stay in a core's second-level cache. */
#define DEFAULT_BATCH_BYTES ((size_t)256 << 10)
#define LARGEST_BATCH_BYTES ((size_t)64 << 20)

/* More chunks per round mean fewer meetings, but more rows waiting in inboxes. */
#define CHUNKS_PER_THREAD 8
#define DEFAULT_CHECKPOINT_MS 10000

/* A job gives up when it has gone back to a checkpoint this often, each time within a minute of the last. */
#define MOST_RESTARTS 5
#define RECOVERED_MS 60000

#define MOST_KEPT_NOTICE_BYTES 65536

static void check_options(void *context)
{
    IsoJob *job = context;
    const IsoOptions *options = &job->options;
    if (options->threads < 0 || options->threads > ISO_MAX_THREADS)
        iso_raise(ISO_ERROR_PLAN, "a job has from 1 to %d threads, not %d", ISO_MAX_THREADS,
                  options->threads);
    if (options->batch_bytes > LARGEST_BATCH_BYTES)
        iso_raise(ISO_ERROR_PLAN, "a batch has at most %zu bytes", LARGEST_BATCH_BYTES);
    if (options->checkpoint_ms < 0 || (options->checkpoint_ms && !options->state_dir) ||
        (options->state_dir && !*options->state_dir))
        iso_raise(ISO_ERROR_PLAN, "checkpoints need a positive interval and a folder (--state-dir)");
    if (options->restore_only && !options->state_dir)
        iso_raise(ISO_ERROR_PLAN, "there is no state folder to restore from");
    job->stats.simd = iso_format_simd(options->simd);
    job->stats.threads = options->threads                  ? options->threads
                         : job->plan->logical->parallelism ? job->plan->logical->parallelism
                                                           : MIN(iso_cores_count(), ISO_MAX_THREADS);
}

static void add_warnings(IsoJob *job, const char *lines, const char *ending)
{
    char *all;
    if (asprintf(&all, "%s%s%s", iso_job_warnings(job), lines, ending) < 0)
        return;
    free(job->warnings);
    job->warnings = all;
}

static void keep_notice(void *job, const char *message)
{
    if (strlen(iso_job_warnings(job)) < MOST_KEPT_NOTICE_BYTES)
        add_warnings(job, message, "\n");
}

void iso_job_on_notice(IsoJob *job, IsoNoticeHandler *handler, void *context)
{
    job->on_notice = handler;
    job->notice_context = context;
}

void iso_job_keep_dead_letters(IsoJob *job, const char *path)
{
    job->dead_letters = path;
}

void iso_job_drop_state(IsoJob *job)
{
    job->drops_state = true;
}

double iso_job_longest_pause_ms(const IsoJob *job)
{
    return job->longest_pause_ms;
}

void iso_job_watch(IsoJob *job)
{
    job->watch.on = true;
}

char *iso_job_metrics(IsoJob *job)
{
    return iso_watch_read(&job->watch);
}

IsoJob *iso_job_create(const IsoPlan *plan, const IsoOptions *options, IsoError *error)
{
    IsoJob *job = calloc(1, sizeof *job);
    if (!job) {
        *error = (IsoError){ISO_ERROR_SYSTEM, "out of memory"};
        return NULL;
    }
    job->plan = plan;
    job->watch = (Watch){.lock = PTHREAD_MUTEX_INITIALIZER};
    job->options = options ? *options : (IsoOptions){0};
    if (iso_try(NULL, error, check_options, job))
        return job;
    free(job);
    return NULL;
}

static IoContext describe_io(IsoJob *job)
{
    const IsoOptions *options = &job->options;
    int64_t interval = options->checkpoint_ms ? options->checkpoint_ms : job->plan->logical->checkpoint_ms;
    return (IoContext){.batch_bytes = options->batch_bytes ? options->batch_bytes : DEFAULT_BATCH_BYTES,
                       .kafka_config = options->kafka_config,
                       .checkpoint_ms = !options->state_dir ? 0
                                        : interval          ? interval
                                                            : DEFAULT_CHECKPOINT_MS,
                       .stop_asked = &job->stop_asked,
                       .on_notice = job->on_notice ? job->on_notice : keep_notice,
                       .notice_context = job->on_notice ? job->notice_context : job};
}

static void prepare(void *context)
{
    IsoJob *job = context;
    const IsoPlan *plan = job->plan;
    int threads = job->stats.threads;
    uint64_t random[3];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        iso_raise_errno("cannot get random bytes");
    job->io = describe_io(job);
    job->batch_bytes = job->io.batch_bytes;
    job->feed.io = &job->io;
    job->io.job_id = random[0];
    job->io.run_id = random[2];
    job->seed = random[1];
    job->chunk_limit = threads * CHUNKS_PER_THREAD;
    job->measuring = job->options.measure_state;
    job->feed.in_step = plan->stages > 0;
    job->sinks = ISO_NEW_ARRAY(Sink *, plan->operators.count + 1);
    job->inboxes = ISO_NEW_ARRAY(Inbox *, plan->operators.count);
    job->watermarks = ISO_NEW_ARRAY(Watermark, plan->operators.count + 1);
    job->workers = ISO_NEW_ARRAY(Worker, threads);
    const struct Table **tables = ISO_NEW_ARRAY(const struct Table *, plan->operators.count);
    for (int w = 0; w < threads; w++)
        job->workers[w] =
            (Worker){job, w, .context = {.seed = job->seed, .tables = tables, .digest = job->options.digest}};
    for (size_t id = 0; id < plan->operators.count; id++) {
        const Operator *op = plan->operators.items[id];
        iso_error_place(op->place);
        job->watermarks[id] = (Watermark){{INT64_MIN, INT64_MIN}};
        if (op->type == &iso_source_operator)
            iso_feed_add(&job->feed, (const SourceOperator *)op);
        if (iso_operator_has_state(op))
            job->inboxes[id] = iso_inbox_new(op, job->chunk_limit + plan->stages * threads, threads);
    }
    iso_error_place(NULL);
    iso_watch_prepare(job);
    job->feed.reports &= !job->options.discard;

    iso_restore_positions(job);
}

static bool run_workers(IsoJob *job)
{
    int started = 1;
    while (started < job->stats.threads && iso_cores_start_thread(&job->workers[started].thread, started,
                                                                  iso_worker_run, &job->workers[started]))
        started++;
    if (started == job->stats.threads)
        iso_worker_run(&job->workers[0]);
    else if (!atomic_exchange(&job->failed, true))
        *job->error = (IsoError){ISO_ERROR_SYSTEM, "cannot start that many threads"};
    while (--started > 0)
        pthread_join(job->workers[started].thread, NULL);
    return !job->failed;
}

/* Returns whether the effect of every row that was read will outlast the job: in its results, or in a
 * checkpoint. */
static bool finish_sinks(IsoJob *job)
{
    size_t count = job->plan->operators.count + 1;
    bool complete = !job->stats.stopped, placed = true;
    for (size_t id = 0; id < count; id++)
        if (job->sinks[id] && job->sinks[id]->type->flush)
            job->sinks[id]->type->flush(job->sinks[id]);
    for (size_t id = 0; id < count && job->feed.reports; id++)
        if (job->sinks[id] && job->sinks[id]->type->sync)
            job->sinks[id]->type->sync(job->sinks[id]);
    for (size_t id = 0; id < count; id++)
        if (job->sinks[id] && job->sinks[id]->type->finish)
            placed &= job->sinks[id]->type->finish(job->sinks[id], complete);
    return job->checkpoints || complete || (placed && job->plan->stages == 0);
}

static void finish(void *context)
{
    IsoJob *job = context;
    bool safe = finish_sinks(job);
    job->stats.elapsed_ms += iso_clock_steady_ms() - job->started_ms;
    if (job->feed.reports)
        iso_feed_tell(&job->feed, safe ? SOURCE_FINISH : SOURCE_ABANDON);
    Counters counters = iso_job_counters(job);
    IsoStats *stats = &job->stats;
    stats->rows_in += counters.rows_in;
    stats->rows_out += counters.rows_out;
    stats->retractions += counters.retractions;
    stats->late_rows += counters.late_rows;
    stats->bad_lines += counters.bad_lines;
    stats->digest += counters.digest;
    stats->peak_memory_bytes = MAX(stats->peak_memory_bytes, job->heap.peak_bytes);

    Buffer warnings = {0};
    if (counters.late_rows)
        iso_buffer_printf(
            &warnings,
            "%llu late row%s left out of windows or deduplication, or may have missed partners in an "
            "interval join; a longer delay in the watermark would take more in\n",
            (unsigned long long)counters.late_rows, counters.late_rows == 1 ? " was" : "s were");
    if (counters.bad_lines && job->dead_letters)
        iso_buffer_printf(&warnings, "%llu dead letter%s in %s\n", (unsigned long long)counters.bad_lines,
                          counters.bad_lines == 1 ? " is" : "s are", job->dead_letters);
    else if (counters.bad_lines)
        iso_buffer_printf(&warnings, "%llu bad line%s skipped, and kept in %s%s%s\n",
                          (unsigned long long)counters.bad_lines, counters.bad_lines == 1 ? " was" : "s were",
                          job->options.bad_lines, job->feed.first_rejection ? "; this run's first is " : "",
                          job->feed.first_rejection ? job->feed.first_rejection : "");
    iso_feed_warn(&job->feed, &warnings);
    if (warnings.bytes)
        add_warnings(job, warnings.bytes, "");
}

typedef struct {
    IsoJob *job;
    bool done;
} RollBack;

static void roll_back(void *context)
{
    RollBack *attempt = context;
    attempt->done = iso_checkpoints_roll_back(attempt->job);
}

/* Sets `again` if the job failed, and can go on from its last checkpoint. */
static bool run_once(IsoJob *job, IsoError *error, bool *again)
{
    memset(&job->heap, 0, sizeof *job - offsetof(IsoJob, heap));
    job->failed = false;
    iso_heap_init(&job->heap);
    job->heap.limit = job->options.memory_limit ? job->options.memory_limit : common_memory_limit() / 5 * 4;
    bool succeeded = iso_try(&job->heap, error, prepare, job) && run_workers(job) &&
                     (job->options.restore_only || iso_try(&job->heap, error, finish, job));
    RollBack attempt = {job, false};
    IsoError later;
    if (!succeeded && !iso_try(&job->heap, &later, roll_back, &attempt))
        *error = later;
    *again = attempt.done;
    iso_heap_destroy(&job->heap);
    return succeeded;
}

static bool run_with_restarts(IsoJob *job, IsoError *error)
{
    const IsoFile letters = {"--dead-letters", job->dead_letters, true};

    if (job->dead_letters && job->options.bad_lines) {
        *error = (IsoError){ISO_ERROR_PLAN, "--dead-letters takes the bad lines too; leave out --bad-lines"};
        return false;
    }
    if (!job->options.restore_only && !iso_plan_check_files(job->plan, &job->options, &letters, 1, error))
        return false;
    for (int restarts = 0;; restarts++) {
        double start = iso_clock_steady_ms();
        bool again, succeeded = run_once(job, error, &again);
        restarts = iso_clock_steady_ms() - start > RECOVERED_MS ? 0 : restarts;
        if (!again || restarts == MOST_RESTARTS)
            return succeeded;
        iso_notify(&job->io, "%s; the transaction was aborted, and the job goes on from its last checkpoint",
                   error->message);
    }
}

/* A script's statements may be several jobs, one after another. Each later one has its state in a folder
 * within the first one's. */
bool iso_job_run(IsoJob *job, IsoError *error)
{
    if (job->has_run) {
        *error = (IsoError){ISO_ERROR_PLAN, "a job runs once; create another"};
        return false;
    }
    job->has_run = true;
    job->error = error;

    const char *first_folder = job->options.state_dir;
    char folder[PATH_MAX];
    bool succeeded = run_with_restarts(job, error);
    for (int number = 2; succeeded && job->plan->next && !job->stats.stopped; number++) {
        job->plan = job->plan->next;
        snprintf(folder, sizeof folder, "%s/job-%d", first_folder ? first_folder : "", number);
        job->options.state_dir = first_folder ? folder : NULL;
        succeeded = run_with_restarts(job, error);
    }
    job->options.state_dir = first_folder;
    return succeeded;
}

void iso_job_stop(IsoJob *job)
{
    job->stop_asked = true;
}

void iso_job_drain(IsoJob *job)
{
    job->drain_asked = true;
}

const IsoStats *iso_job_stats(const IsoJob *job)
{
    return &job->stats;
}

const char *iso_job_warnings(const IsoJob *job)
{
    return job->warnings ? job->warnings : "";
}

void iso_job_free(IsoJob *job)
{
    if (!job)
        return;
    free(job->warnings);
    free(job->watch.text);
    free(job);
}

const char *iso_version(void)
{
    return ASSAY_VERSION;
}
