/* A running plan. Its threads go through rounds together:
 *
 *   1. Each claims chunks of input, and takes them through the operators up to an exchange or a sink.
 *   2. For each later stage: each delivers its inbox to its operators with state, and gives them the
 *      watermark. One that finishes early decodes chunks for the next round.
 *   3. The last to finish decides what comes next. Unless there are such chunks, no row is in flight then,
 *      so state can be saved.
 *
 * Within a stage, a thread that has filled its share of an inbox waits until all have delivered that inbox.
 * While input only trickles in, one thread does every worker's part, and the others sleep.
 *
 * job.c sets a job up, worker.c and reading.c are one thread's part, and round.c is what happens between. */
#pragma once

#include "io/sink.h"
#include "lower/plan.h"
#include "runtime/exchange.h"
#include "runtime/feed.h"
#include "runtime/metrics.h"
#include "runtime/state_log.h"
#include "runtime/turn.h"

#define MOST_HELD 4

typedef struct Checkpoints Checkpoints;
typedef struct Piece Piece;

/* Arrays in here and in the job are by operator id. */
typedef struct {
    IsoJob *job;
    int index;
    pthread_t thread;
    Context context;
    Task **tasks;
    Watermark *reached;
    Piece *held[MOST_HELD], *spare; /* decoded chunks, the oldest first; and a list of unused ones */
    int held_count;
    Arena chunk_arena;
    Sender sender;
    ISO_LIST(Task *) combiners;
    int awaited;    /* the operator whose inbox it waits for room in, or 0 */
    char apart[64]; /* no cache line shared with the next worker */
} Worker;

typedef enum {
    NEXT_START,
    NEXT_READING,
    NEXT_STAGE,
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
    IsoNoticeHandler *on_notice;
    void *notice_context;
    const char *dead_letters;
    bool drops_state;
    double longest_pause_ms;
    Watch watch;

    /* All from here on is cleared when the job goes back to its last checkpoint. */
    Heap heap;
    uint64_t seed; /* of every hash: random, so that nobody can choose keys that collide */
    IoContext io;
    Feed feed;
    Sink **sinks; /* after the operators' comes the one for bad lines */
    Inbox **inboxes;
    Watermark *watermarks; /* of each operator's output */
    Worker *workers;
    Checkpoints *checkpoints; /* NULL without a state folder */
    StateLog *log;            /* NULL unless the job has one, or measures its state */
    struct Saved *saved;      /* the checkpoint that it resumes from */
    Counters restored_counters;
    bool writes_in_order; /* a sink keeps the order of a source */
    double started_ms;    /* 0 before the first round */

    /* The round whose chunks are being claimed: the next one, once the current one has been read. */
    int chunk_limit, chunks_wanted, chunks;
    size_t batch_bytes, fanned_bytes; /* of a chunk as a rule; and where the plan fans out */
    uint32_t first_chunk;             /* its number in the job, which is its turn */
    bool may_claim;

    /* The current round. */
    int64_t clock;
    double round_started_ms;
    bool had_input, reads_ahead;
    bool light;   /* its input was less than a chunk, and there is no more */
    bool pausing; /* a checkpoint or a stop waits for a round that does not read ahead */
    bool input_ended, catching_up, draining, ending;
    bool measuring;     /* the final watermark is being held back for IsoOptions.measure_state */
    bool step_measures; /* of the checkpoint that follows the round */
    double step_started_ms;
    NextStep next;
    int stage;
    bool alone; /* one thread is doing the others' parts */
    int delivering,
        emptied;    /* the operator whose inbox a meeting has decided to deliver, or has emptied; or 0 */
    int parts_done; /* of the next step: those of this many workers */

    atomic_uint tickets, arrivals;
    Turn claiming, settling, writing, meeting;
};

/* worker.c: returns when the job ends or fails. */
void *iso_worker_run(void *worker);

/* Writes what the thread's sinks have gathered. */
void iso_worker_flush(Worker *worker);

/* reading.c: takes chunks through the operators until the round has no more. */
void iso_read_round(Worker *worker);

/* Claims a chunk, decodes it and holds it. False if there is none, or no room for it. */
bool iso_read_ahead(Worker *worker);

/* round.c: once every worker has done its part of a step, decides on the next. It runs on one thread, while
 * the others can neither claim nor run an operator. */
void iso_round_step(IsoJob *job);

/* round_size.c: before a round, and after its reading. */
void iso_round_size(IsoJob *job);
void iso_round_measure(IsoJob *job);

/* The least of the watermarks of an operator's inputs. */
Watermark iso_input_watermark(const IsoJob *job, const Operator *op);

Counters iso_job_counters(const IsoJob *job);
