/* One thread's part of a job. */
#include "runtime/checkpoint.h"

static void open_tasks(Worker *worker)
{
    IsoJob *job = worker->job;
    size_t count = job->plan->operators.count;
    worker->tasks = ISO_NEW_ARRAY(Task *, count);
    worker->decoders = ISO_NEW_ARRAY(JsonDecoder *, count);
    worker->reached = ISO_NEW_ARRAY(Watermark, count);
    for (size_t id = 0; id < count; id++) {
        const Operator *op = job->plan->operators.items[id];
        Task *entrance = worker->tasks[id] = iso_task_new(op, &worker->context, job->sinks[id]);
        worker->reached[id] = (Watermark){{INT64_MIN, INT64_MIN}};
        if (iso_operator_has_state(op))
            entrance = iso_exchange_new(job->inboxes[id], &worker->sender, entrance);
        for (size_t port = 0; port < op->inputs.count; port++)
            ISO_APPEND(worker->tasks[op->inputs.items[port].from->id]->outlets,
                       (Outlet){entrance, (int)port});
        if (op->type == &iso_source_operator)
            worker->decoders[id] =
                iso_decoder_new(((const SourceOperator *)op)->fields, (int)op->columns.count, job->scanner);
    }
}

/* Waits for all threads. The last to arrive takes the step first. */
static void meet(IsoJob *job, void (*step)(IsoJob *))
{
    uint32_t meeting = job->meeting.now;
    if (++job->arrivals < (unsigned)job->stats.threads) {
        iso_turn_await(&job->meeting, meeting + 1, &job->failed);
        return;
    }
    job->arrivals = 0;
    step(job);
    iso_turn_pass(&job->meeting);
}

static void flush_sinks(Worker *worker)
{
    for (size_t id = 0; id < worker->job->plan->operators.count; id++)
        if (worker->job->sinks[id])
            worker->tasks[id]->type->flush(worker->tasks[id]);
}

/* Also sets the sender's slot to the chunk's place in the round. */
static FeedPartition *claim(Worker *worker)
{
    IsoJob *job = worker->job;
    iso_turn_await(&job->claiming, job->tickets++, &job->failed);
    bool room = job->chunks < job->chunk_limit && !job->catching_up;
    FeedPartition *partition = room ? iso_feed_claim(&job->feed, &worker->chunk) : NULL;
    if (partition)
        worker->sender.slot = job->chunks++;
    iso_turn_pass(&job->claiming);
    return partition;
}

/* Two steps are taken in the order of the claims: finding each row's watermark, and writing results. */
static void read_chunk(Worker *worker, FeedPartition *partition)
{
    IsoJob *job = worker->job;
    Source *source = partition->owner->source;
    int id = partition->owner->op->base.id;
    uint32_t turn = job->first_chunk + worker->sender.slot;
    source->type->fetch(source, &worker->chunk);
    Decoded decoded = iso_decoder_run(worker->decoders[id], worker->chunk.lines);

    iso_arena_reset(&worker->chunk_arena);
    iso_turn_await(&job->settling, turn, &job->failed);
    iso_feed_settle(&job->feed, partition, &worker->chunk, decoded, &worker->chunk_arena);
    iso_turn_pass(&job->settling);

    worker->context.counters.bad_lines += decoded.bad_count;
    for (size_t b = 0; b < decoded.batch_count; b++) {
        worker->context.counters.rows_in += decoded.batches[b].count;
        iso_arena_reset(&worker->context.scratch);
        iso_task_emit(worker->tasks[id], decoded.batches[b].columns, decoded.batches[b].count);
    }
    if (!job->writes_in_order) {
        flush_sinks(worker);
        return;
    }
    iso_turn_await(&job->writing, turn, &job->failed);
    flush_sinks(worker);
    iso_turn_pass(&job->writing);
}

static void run_stage(Worker *worker, int stage)
{
    IsoJob *job = worker->job;
    worker->sender.slot = job->chunk_limit + (stage - 1) * job->stats.threads + worker->index;
    for (size_t id = 0; id < job->plan->operators.count; id++) {
        Task *task = worker->tasks[id];
        if (task->op->stage != stage || !iso_operator_has_state(task->op))
            continue;
        iso_error_place(task->op->place);
        iso_inbox_deliver(job->inboxes[id], worker->index, task);
        iso_arena_reset(&worker->context.scratch);
        worker->reached[id] = task->type->advance(task, iso_input_watermark(job, task->op));
        iso_error_place(NULL);
    }
    flush_sinks(worker);
}

static void run_round(Worker *worker)
{
    IsoJob *job = worker->job;
    worker->context.clock = job->clock;
    iso_arena_reset(&worker->sender.arena);
    for (FeedPartition *partition; (partition = claim(worker));)
        read_chunk(worker, partition);
    meet(job, iso_round_after_reading);
    for (int stage = 1; stage <= job->plan->stages; stage++) {
        run_stage(worker, stage);
        meet(job, stage < job->plan->stages ? iso_round_after_stage : iso_round_after_all);
    }
}

static void work(void *context)
{
    Worker *worker = context;
    IsoJob *job = worker->job;
    open_tasks(worker);
    iso_checkpoint_load_state(worker);
    if (job->options.restore_only)
        return;
    meet(job, iso_round_first);
    while (job->next != NEXT_END) {
        if (job->next == NEXT_ROUND) {
            run_round(worker);
        } else {
            iso_checkpoint_save_state(worker);
            meet(job, iso_round_after_snapshot);
        }
    }
}

void *iso_worker_run(void *worker)
{
    IsoJob *job = ((Worker *)worker)->job;
    IsoError error;
    if (!iso_try(&job->heap, &error, work, worker) && !atomic_exchange(&job->failed, true))
        *job->error = error;
    return NULL;
}
