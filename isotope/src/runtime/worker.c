/* One thread's part of a job. */
#include <sys/param.h>

#include "base/clock.h"
#include "runtime/combiner.h"
#include "runtime/restore.h"

#define LONGEST_ALONE_MS 0.5

static Task *open_entrance(Worker *worker, Task *local)
{
    Task *exchange = iso_exchange_new(worker->job->inboxes[local->op->id], &worker->sender, local);
    Task *combiner = worker->job->stats.threads > 1 ? iso_combiner_new(exchange) : NULL;

    if (combiner)
        ISO_APPEND(worker->combiners, combiner);
    return combiner ? combiner : exchange;
}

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
            entrance->passed = &job->watermarks[id];
            entrance = open_entrance(worker, entrance);
        }
        for (size_t port = 0; port < op->inputs.count; port++)
            ISO_APPEND(worker->tasks[op->inputs.items[port].from->id]->outlets,
                       (Outlet){entrance, (int)port});
    }
}

void iso_worker_flush(Worker *worker)
{
    for (size_t id = 0; id < worker->job->plan->operators.count; id++) {
        if (!worker->job->sinks[id])
            continue;

        Interrupted outer = iso_task_enter(worker->tasks[id]);

        worker->tasks[id]->type->flush(worker->tasks[id]);
        iso_task_leave(worker->tasks[id], outer);
    }
}

static void choose_slot(Worker *worker)
{
    const IsoJob *job = worker->job;

    worker->sender.slot = job->chunk_limit + (job->stage - 1) * job->stats.threads + worker->index;
}

static void run_stage(Worker *worker, int stage)
{
    IsoJob *job = worker->job;

    choose_slot(worker);
    for (size_t id = 0; id < job->plan->operators.count; id++) {
        Task *task = worker->tasks[id];
        if (task->op->stage != stage || !iso_operator_has_state(task->op))
            continue;
        iso_error_place(task->op->place);
        iso_inbox_deliver(job->inboxes[id], worker->index, task);
        Interrupted outer = iso_task_enter(task);

        worker->reached[id] = task->type->advance(task, iso_input_watermark(job, task->op));
        iso_task_leave(task, outer);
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
        iso_read_round(worker);
    } else if (job->next == NEXT_STAGE) {
        run_stage(worker, job->stage);
    } else if (job->next == NEXT_SNAPSHOT) {
        iso_log_write(job->log, worker->index, worker->tasks);
    }
    for (size_t i = 0; i < worker->combiners.count; i++) {
        Interrupted outer = iso_task_enter(worker->combiners.items[i]);
        iso_combiner_flush(worker->combiners.items[i]);
        iso_task_leave(worker->combiners.items[i], outer);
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

/* Of the inboxes that threads wait on, the one furthest on goes first: no operator after it is then in the
 * middle of a batch. False if no thread waits on any, so that the step is done. */
static bool relieve_inboxes(IsoJob *job)
{
    int awaited = 0, early = (int)job->plan->operators.count - 1;

    for (int w = 0; w < job->stats.threads; w++)
        awaited = MAX(awaited, job->workers[w].awaited);
    job->delivering = job->emptied = 0;
    if (awaited == 0)
        return false;
    while (early > 0 && !(job->inboxes[early] && job->inboxes[early]->early))
        early--;
    job->inboxes[MAX(awaited, early)]->early = awaited > early;
    if (awaited > early)
        job->delivering = awaited;
    else
        iso_inbox_clear(job->inboxes[job->emptied = early]);
    return true;
}

/* Waits for all threads. The last to arrive decides what comes next. */
static void meet(Worker *worker, int awaited)
{
    IsoJob *job = worker->job;
    uint32_t over = job->meeting.now + 1;
    bool reads_ahead = job->next == NEXT_STAGE && job->reads_ahead && !awaited;

    worker->awaited = awaited;
    if (++job->arrivals < (unsigned)job->stats.threads) {
        while (reads_ahead && !iso_turn_comes_soon(&job->meeting, over) && iso_read_ahead(worker))
            continue;
        iso_turn_await(&job->meeting, over, &job->failed);
        return;
    }
    job->arrivals = 0;
    if (!relieve_inboxes(job)) {
        iso_turn_await(&job->claiming, job->tickets++, &job->failed);
        iso_round_step(job);
        iso_turn_pass(&job->claiming);
        job->alone = true;
        go_on_alone(job);
        job->alone = false;
    }
    iso_turn_pass(&job->meeting);
}

static void deliver_early(Worker *worker, int id)
{
    const char *place = iso_error_place(worker->tasks[id]->op->place);

    choose_slot(worker);
    iso_inbox_deliver(worker->job->inboxes[id], worker->index, worker->tasks[id]);
    iso_error_place(place);
}

/* Returns once that operator's inbox is empty, or with 0 once the step is over. */
static void await(Worker *worker, int id)
{
    const IsoJob *job = worker->job;

    do {
        meet(worker, id);
        while (job->delivering) {
            deliver_early(worker, job->delivering);
            meet(worker, id);
        }
    } while (job->emptied != id);
}

/* What a round reads is bounded, and must be delivered in its order. */
static void make_room(void *context, const Operator *op)
{
    Worker *worker = context;
    IsoJob *job = worker->job;

    if (job->next != NEXT_STAGE)
        return;
    int waiting = iso_meters_turn_to(worker->context.meters, NO_OPERATOR);

    if (job->alone) {
        for (int w = 0; w < job->stats.threads; w++)
            deliver_early(&job->workers[w], op->id);
        iso_inbox_clear(job->inboxes[op->id]);
    } else {
        await(worker, op->id);
    }
    iso_meters_turn_to(worker->context.meters, waiting);
}

static void work(void *context)
{
    Worker *worker = context;
    IsoJob *job = worker->job;
    worker->sender = (Sender){worker->index, .make_room = make_room, .context = worker};
    worker->context.dead_letters = job->dead_letters ? job->feed.rejects : NULL;
    open_tasks(worker);
    iso_restore_state(worker);
    while (!job->options.restore_only && job->next != NEXT_END) {
        if (worker->index >= job->parts_done)
            do_part(worker);
        await(worker, 0);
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
