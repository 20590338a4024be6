/* What one thread does between the steps of a round: moves watermarks on, and decides what comes next. */
#include <sys/param.h>

#include "base/clock.h"
#include "runtime/checkpoint.h"
#include "runtime/restore.h"

static Watermark least(Watermark a, Watermark b)
{
    return (Watermark){
        {MIN(a.at[EVENT_TIME], b.at[EVENT_TIME]), MIN(a.at[PROCESSING_TIME], b.at[PROCESSING_TIME])}};
}

Watermark iso_input_watermark(const IsoJob *job, const Operator *op)
{
    Watermark watermark = {{INT64_MAX, INT64_MAX}};
    for (size_t port = 0; port < op->inputs.count; port++)
        watermark = least(watermark, job->watermarks[op->inputs.items[port].from->id]);
    return watermark;
}

static bool has_loaded_tables(const IsoJob *job)
{
    bool loaded = !job->catching_up;
    for (size_t s = 0; s < job->feed.sources.count; s++) {
        const SourceOperator *op = job->feed.sources.items[s]->op;
        loaded &= !op->read_first || job->watermarks[op->base.id].at[EVENT_TIME] == INT64_MAX;
    }
    return loaded;
}

/* The sink of bad lines has no watermark, and its entry stays zero. */
static void tend_sinks(IsoJob *job)
{
    for (size_t id = 0; id <= job->plan->operators.count; id++)
        if (job->sinks[id] && job->sinks[id]->type->tend)
            job->sinks[id]->type->tend(job->sinks[id], job->watermarks[id].at[EVENT_TIME]);
}

static void begin_round(IsoJob *job)
{
    if (job->drain_asked && !job->draining) {
        job->draining = true;
        iso_feed_tell(&job->feed, SOURCE_DRAIN);
    }
    iso_feed_tend(&job->feed);
    iso_feed_reopen(&job->feed);
    job->feed.loading = job->feed.loading && !has_loaded_tables(job);
    for (size_t id = 0; id < job->plan->operators.count; id++)
        if (job->inboxes[id])
            iso_inbox_clear(job->inboxes[id]);
    job->may_claim = !job->catching_up;
    iso_round_size(job);
    job->round_started_ms = iso_clock_steady_ms();
    job->clock = MAX(job->clock, iso_clock_epoch_ms());
    job->next = NEXT_READING;
    job->stage = 0;
}

static void start(IsoJob *job)
{

    job->started_ms = iso_clock_steady_ms();
    iso_feed_tell(&job->feed, SOURCE_START);
    iso_watch_update(job);
    begin_round(job);
}

/* An operator that has not caught up holds back everything after it, and the reading of further input. */
static void pass_watermarks(IsoJob *job)
{
    job->catching_up = false;
    for (size_t id = 0; id < job->plan->operators.count; id++) {
        const Operator *op = job->plan->operators.items[id];
        if (op->inputs.count == 0)
            continue;
        Watermark given = iso_input_watermark(job, op), reached = given;
        for (int w = 0; iso_operator_has_state(op) && w < job->stats.threads; w++)
            reached = least(reached, job->workers[w].reached[id]);
        if (memcmp(&reached, &given, sizeof given) != 0) {
            job->catching_up = true;
            reached.at[PROCESSING_TIME] = MIN(reached.at[PROCESSING_TIME], job->clock);
        }
        job->watermarks[id] = reached;
    }
}

static void end_reading(IsoJob *job)
{
    job->had_input = job->chunks > 0;
    job->light = !job->feed.behind && !job->catching_up && job->feed.bytes < job->io.batch_bytes;
    iso_round_measure(job);
    job->input_ended = iso_feed_close_round(&job->feed);
    /* A round that was not full has caught up with its input, and then only latency matters. */
    job->may_claim = job->reads_ahead = job->chunks == job->chunk_limit && !job->light && !job->pausing;
    job->first_chunk += job->chunks;
    job->chunks = 0;
    for (size_t s = 0; s < job->feed.sources.count; s++) {
        const FeedSource *source = job->feed.sources.items[s];
        job->watermarks[source->op->base.id] = source->ended && (!job->measuring || source->op->read_first)
                                                   ? (Watermark){{INT64_MAX, INT64_MAX}}
                                                   : (Watermark){{source->watermark, job->clock}};
    }
}

static bool has_caught_up(const IsoJob *job)
{
    return job->input_ended && !job->catching_up;
}

static void begin_snapshot(IsoJob *job, bool measures)
{
    iso_checkpoint_begin_step(job, measures);
    job->next = NEXT_SNAPSHOT;
}

static void end_loading(IsoJob *job)
{
    iso_restore_finish(job);
    if (iso_checkpoints_begin(job))
        begin_snapshot(job, false);
    else
        start(job);
}

static void end_round(IsoJob *job)
{
    job->may_claim = job->pausing = false;
    tend_sinks(job);
    iso_watch_update(job);
    if (job->chunks > 0) {
        job->pausing = job->stop_asked || iso_checkpoint_is_due(job);
        begin_round(job);
        return;
    }
    bool complete = has_caught_up(job) && !job->measuring;
    /* A job that has just loaded its tables reads a round first, so that even the shortest run moves on. */
    job->stats.stopped = job->stop_asked && !complete && !(job->feed.loading && has_loaded_tables(job));
    job->ending = complete || job->stats.stopped;
    bool measures = job->measuring && has_caught_up(job);
    if (iso_checkpoint_is_due(job) || measures) {
        begin_snapshot(job, measures);
    } else if (job->ending) {
        job->next = NEXT_END;
    } else {
        if (!job->had_input && !job->catching_up && !job->input_ended)
            iso_feed_wait(&job->feed);
        begin_round(job);
    }
}

static void end_snapshot(IsoJob *job)
{
    iso_checkpoint_end_step(job);
    if (job->started_ms == 0)
        start(job);
    else if (job->ending)
        job->next = NEXT_END;
    else
        begin_round(job);
}

void iso_round_step(IsoJob *job)
{
    if (job->next == NEXT_START) {
        end_loading(job);
    } else if (job->next == NEXT_SNAPSHOT) {
        end_snapshot(job);
    } else {
        if (job->next == NEXT_READING)
            end_reading(job);
        pass_watermarks(job);
        job->next = NEXT_STAGE;
        if (++job->stage > job->plan->stages)
            end_round(job);
    }
}

Counters iso_job_counters(const IsoJob *job)
{
    Counters sum = job->restored_counters;
    for (int w = 0; w < job->stats.threads; w++) {
        const Counters *part = &job->workers[w].context.counters;
        sum = (Counters){sum.rows_in + part->rows_in,         sum.rows_out + part->rows_out,
                         sum.retractions + part->retractions, sum.late_rows + part->late_rows,
                         sum.digest + part->digest,           sum.bad_lines + part->bad_lines};
    }
    return sum;
}
