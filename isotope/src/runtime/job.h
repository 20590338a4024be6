/* A running plan. Its threads go through rounds together:
 *
 *   1. Each claims chunks of input, and takes them through the operators up to an exchange or a sink.
 *   2. For each later stage: each delivers its inbox to its operators with state, and gives them the
 * watermark.
 *   3. The last to finish decides what comes next. No row is in flight then, so state can be saved.
 *
 * job.c sets a job up, worker.c is one thread's part, and round.c is what happens while all are waiting. */
#pragma once

#include "io/sink.h"
#include "plan/plan.h"
#include "runtime/exchange.h"
#include "runtime/feed.h"
#include "runtime/turn.h"

typedef struct Checkpoints Checkpoints;

/* Arrays in here and in the job are by operator id. */
typedef struct {
    IsoJob *job;
    int index;
    pthread_t thread;
    Context context;
    Task **tasks;
    JsonDecoder **decoders;
    Watermark *reached;
    Chunk chunk;
    Arena chunk_arena;
    Sender sender;
    Buffer snapshot;
    char apart[64]; /* no cache line shared with the next worker */
} Worker;

typedef enum {
    NEXT_ROUND,
    NEXT_SNAPSHOT,
    NEXT_END
} NextStep;

struct IsoJob {
    const IsoPlan *plan;
    IsoOptions options;
    IsoStats stats;
    char *warnings; /* from malloc, since it outlives the heap */
    bool has_run;
    atomic_bool stop_asked, drain_asked, failed;
    IsoError *error; /* the first thread to fail fills it in */

    Heap heap;
    IoContext io;
    const JsonScanner *scanner;
    Feed feed;
    Sink **sinks; /* after the operators' comes the one for bad lines */
    Inbox **inboxes;
    Watermark *watermarks; /* of each operator's output */
    Worker *workers;
    Checkpoints *checkpoints; /* NULL without a state folder */
    Counters restored_counters;
    Reader restored_state;
    bool writes_in_order; /* a sink keeps the order of a source */
    double started_ms;

    /* The current round. */
    int64_t clock;
    int chunk_limit, chunks;
    uint32_t first_chunk; /* its number in the job, which is its turn */
    bool input_ended, catching_up, draining, ending;
    bool measuring; /* the final watermark is being held back for IsoOptions.measure_state */
    bool checkpoint_wanted;
    double snapshot_started_ms;
    NextStep next;

    atomic_uint tickets, arrivals;
    Turn claiming, settling, writing, meeting;
};

/* worker.c: returns when the job ends or fails. */
void *iso_worker_run(void *worker);

/* round.c: each runs on one thread, while the others wait. */
void iso_round_first(IsoJob *job);
void iso_round_after_reading(IsoJob *job);
void iso_round_after_stage(IsoJob *job);
void iso_round_after_all(IsoJob *job);
void iso_round_after_snapshot(IsoJob *job);

/* The least of the watermarks of an operator's inputs. */
Watermark iso_input_watermark(const IsoJob *job, const Operator *op);

/* job.c */
Counters iso_job_counters(const IsoJob *job);
