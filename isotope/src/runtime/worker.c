/* One thread's part of a job. */
#include "base/clock.h"
#include "runtime/checkpoint.h"

#define LONGEST_ALONE_MS 0.5

static void open_tasks(Worker *worker)
{
    IsoJob *job = worker->job;
    size_t count = job->plan->operators.count;
    worker->tasks = ISO_NEW_ARRAY(Task *, count);
    worker->reached = ISO_NEW_ARRAY(Watermark, count);
    for (size_t id = 0; id < count; id++) {
        const Operator *op = job->plan->operators.items[id];
        Task *entrance = worker->tasks[id] = iso_task_new(op, &worker->context, job->sinks[id]);
        worker->reached[id] = (Watermark){{INT64_MIN, INT64_MIN}};
        if (iso_operator_has_state(op)) {
            entrance->reached = &worker->reached[id];
            entrance = iso_exchange_new(job->inboxes[id], &worker->sender, entrance);
        }
        for (size_t port = 0; port < op->inputs.count; port++)
            ISO_APPEND(worker->tasks[op->inputs.items[port].from->id]->outlets,
                       (Outlet){entrance, (int)port});
    }
}

void iso_worker_flush(Worker *worker)
{
    for (size_t id = 0; id < worker->job->plan->operators.count; id++)
        if (worker->job->sinks[id])
            worker->tasks[id]->type->flush(worker->tasks[id]);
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
    iso_worker_flush(worker);
}

static void do_part(Worker *worker)
{
    IsoJob *job = worker->job;
    if (job->next == NEXT_READING) {
        worker->context.clock = job->clock;
        for (size_t s = 0; s < job->feed.sources.count; s++)
            worker->context.interleaved |= job->feed.sources.items[s]->partitions.count > 1;
        iso_arena_reset(&worker->sender.arena);
        iso_read_round(worker);
    } else if (job->next == NEXT_STAGE) {
        run_stage(worker, job->stage);
    } else if (job->next == NEXT_SNAPSHOT) {
        iso_checkpoint_save_state(worker);
    }
}

/* Waking the other threads for each step of a light round would take longer than the round. If a step proves
 * long after all, as when a large window closes, they get the parts that are left. */
static void go_on_alone(IsoJob *job)
{
    for (job->parts_done = 0; job->light && (job->next == NEXT_READING || job->next == NEXT_STAGE);) {
        for (double start = iso_clock_steady_ms(); job->parts_done < job->stats.threads;) {
            if (job->parts_done < job->stats.threads - 1 && iso_clock_steady_ms() - start > LONGEST_ALONE_MS)
                return;
            do_part(&job->workers[job->parts_done++]);
        }
        job->parts_done = 0;
        iso_round_step(job);
    }
}

/* Waits for all threads. The last to arrive decides on the next step first. */
static void meet(Worker *worker)
{
    IsoJob *job = worker->job;
    uint32_t over = job->meeting.now + 1;
    bool reads_ahead = job->next == NEXT_STAGE && job->reads_ahead;
    if (++job->arrivals < (unsigned)job->stats.threads) {
        while (reads_ahead && !iso_turn_comes_soon(&job->meeting, over) && iso_read_ahead(worker))
            continue;
        iso_turn_await(&job->meeting, over, &job->failed);
        return;
    }
    job->arrivals = 0;
    iso_turn_await(&job->claiming, job->tickets++, &job->failed);
    iso_round_step(job);
    iso_turn_pass(&job->claiming);
    go_on_alone(job);
    iso_turn_pass(&job->meeting);
}

static void work(void *context)
{
    Worker *worker = context;
    IsoJob *job = worker->job;
    open_tasks(worker);
    iso_checkpoint_load_state(worker);
    while (!job->options.restore_only && job->next != NEXT_END) {
        if (worker->index >= job->parts_done)
            do_part(worker);
        meet(worker);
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
