/* Works out each source's watermark after a round, and which partitions are idle. */
#include <sys/param.h>

#include "base/clock.h"
#include "runtime/feed.h"

/* A longer round was held up, by a sink or a checkpoint, and the rest of it does not count towards idleness.
 */
#define LONGEST_ROUND_MS 20

#define HELD_BY_MS 1000 /* of event time; partitions that all fall silent together differ by less */
#define REMINDER_MS 600000

/* As milliseconds, these are in the first months of 1970. As seconds, they are from 1973 to 2286. */
#define LEAST_EPOCH_SECONDS 100000000
#define MOST_EPOCH_SECONDS 9999999999

/* Rows may have come since the last claim, so an idle partition counts as such only in a round that looked at
 * it. */
static bool is_idle(FeedPartition *partition, double now, double round_ms)
{
    bool looked = partition->looked;
    partition->looked = false;
    if (partition->found != CLAIM_IDLE)
        return false;
    partition->quiet_ms += partition->silent_ms == 0 ? 0 : round_ms;
    partition->silent_ms = partition->silent_ms == 0 ? now : partition->silent_ms;
    int64_t timeout = partition->owner->op->idle_timeout;
    if (!timeout || partition->quiet_ms < (double)timeout)
        return false;
    Source *source = partition->owner->source;
    partition->due_ms = partition->due_ms == 0 ? now : partition->due_ms;
    partition->idle = partition->idle || !source->type->is_quiet ||
                      source->type->is_quiet(source, partition->index, partition->due_ms);
    return partition->idle && looked;
}

/* The least of the active partitions' watermarks; with none active, the greatest of all, which it returns. */
static int64_t update_watermark(FeedSource *source, double now, double round_ms)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    source->ended = !source->source->grows;
    for (size_t p = 0; p < source->partitions.count; p++) {
        FeedPartition *partition = source->partitions.items[p];
        if (!partition->ended && !is_idle(partition, now, round_ms))
            least = MIN(least, partition->watermark);
        greatest = MAX(greatest, partition->watermark);
        source->ended &= partition->ended;
    }
    source->idle = least == INT64_MAX;
    source->watermark = MAX(source->watermark, source->idle ? greatest : least);
    return greatest;
}

static void check_unit(const Feed *feed, FeedSource *source, int64_t watermark)
{
    const SourceOperator *op = source->op;
    const Column *time = &op->base.columns.items[op->time_column];
    int64_t latest = iso_saturating_add(watermark, op->delay);
    if (source->epoch_told || time->type.kind != TYPE_BIGINT || latest < LEAST_EPOCH_SECONDS ||
        latest > MOST_EPOCH_SECONDS)
        return;
    iso_notify(
        feed->io,
        "the event times in \"%s\" of %s are all in early 1970; they are read as milliseconds, and look like "
        "epoch seconds",
        time->name, iso_source_name(op));
    source->epoch_told = true;
}

/* `furthest` is the greatest watermark of any partition of the job. */
static void tell_if_held(const Feed *feed, FeedSource *source, int64_t furthest, double now)
{
    if (source->op->idle_timeout || (source->told_ms != 0 && now - source->told_ms < REMINDER_MS) ||
        furthest < iso_saturating_add(source->watermark, HELD_BY_MS))
        return;
    const FeedPartition *first = NULL;
    size_t count = 0;
    for (size_t p = 0; p < source->partitions.count; p++) {
        const FeedPartition *partition = source->partitions.items[p];
        if (partition->found != CLAIM_IDLE || partition->watermark > source->watermark ||
            partition->quiet_ms < NOTICE_AFTER_MS)
            continue;
        first = first ? first : partition;
        count++;
    }
    if (!first)
        return;
    iso_notify(
        feed->io,
        "the watermark, and the results that wait for it, are held up by %s%s, silent for %.0f s; with "
        "watermark.idleTimeout the job goes on without an idle partition, whose later rows may be late",
        source->source->type->describe(source->source, first->index),
        count > 1 ? iso_format(" and %zu more", count - 1) : "", (now - first->silent_ms) / 1000);
    source->told_ms = now;
}

bool iso_feed_close_round(Feed *feed)
{
    double now = iso_clock_steady_ms(), round_ms = MIN(now - feed->closed_ms, LONGEST_ROUND_MS);
    feed->closed_ms = now;
    int64_t active = INT64_MAX, furthest = INT64_MIN;
    bool ended = true;
    for (size_t s = 0; s < feed->sources.count; s++) {
        FeedSource *source = feed->sources.items[s];
        int64_t greatest = update_watermark(source, now, round_ms);
        ended &= source->ended;
        if (source->op->time_column < 0)
            continue;
        check_unit(feed, source, greatest);
        furthest = MAX(furthest, greatest);
        active = source->idle ? active : MIN(active, source->watermark);
    }
    for (size_t s = 0; s < feed->sources.count && active != INT64_MAX; s++) {
        FeedSource *source = feed->sources.items[s];
        if (source->ended || source->op->time_column < 0)
            continue;
        /* A wholly idle source follows the others, or it would hold up their joins. */
        if (source->idle)
            source->watermark = MAX(source->watermark, active);
        else if (feed->in_step)
            tell_if_held(feed, source, furthest, now);
    }
    iso_feed_reopen(feed);
    return ended;
}
