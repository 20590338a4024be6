/* Chooses what to read next, and takes in what was read. */
#include "runtime/feed.h"

#include <poll.h>
#include <sys/param.h>

#include "base/clones.h"

#define WAIT_MS 2 /* the most that a processing-time window or a stop is delayed by */
#define MOST_WAKEUPS 64

void iso_feed_add_partitions(FeedSource *source)
{
    while (source->partitions.count < (size_t)source->source->partition_count) {
        FeedPartition *partition = ISO_NEW(FeedPartition);
        *partition = (FeedPartition){source, (int)source->partitions.count, .watermark = INT64_MIN};
        ISO_APPEND(source->partitions, partition);
    }
}

void iso_feed_add(Feed *feed, const SourceOperator *op)
{
    const Endpoint *endpoint = &op->reader->endpoint;
    FeedSource *added = ISO_NEW(FeedSource);
    *added = (FeedSource){op, op->reader->connector->open(endpoint, feed->io), .watermark = INT64_MIN};
    added->grew = added->source->grows;
    added->any_value = ISO_NEW_ARRAY(bool, op->base.columns.count);
    iso_feed_add_partitions(added);
    feed->reports |= endpoint->reports;
    feed->loading |= op->read_first;
    feed->io->live |= added->source->live;
    ISO_APPEND(feed->sources, added);
}

void iso_feed_tend(Feed *feed)
{
    iso_feed_tell(feed, SOURCE_ROUND);
    for (size_t s = 0; s < feed->sources.count; s++)
        iso_feed_add_partitions(feed->sources.items[s]);
}

static bool goes_before(const FeedPartition *a, const FeedPartition *b)
{
    return !b || a->watermark < b->watermark || (a->watermark == b->watermark && a->chunks < b->chunks);
}

/* Files are read side by side only where that lets a watermark move. A changelog's order counts for more. */
static bool is_read_in_order(const FeedSource *source)
{
    const SourceOperator *op = source->op;
    return source->source->sequential && (op->time_column < 0 || op->reader->timeless || op->base.updating);
}

/* The partition that is furthest behind. Those without event time cannot be compared, and get every other
 * turn. */
static FeedPartition *choose(const Feed *feed)
{
    FeedPartition *best[2] = {NULL, NULL};
    for (size_t s = 0; s < feed->sources.count; s++) {
        const FeedSource *source = feed->sources.items[s];
        if (feed->loading && !source->op->read_first)
            continue;
        FeedPartition **rival = &best[source->op->time_column >= 0];
        for (size_t p = 0; p < source->partitions.count; p++) {
            FeedPartition *partition = source->partitions.items[p];
            if (!partition->ended && !partition->passed_over && goes_before(partition, *rival))
                *rival = partition;
            if (!partition->ended && is_read_in_order(source))
                break;
        }
    }
    return best[feed->claims % 2] ? best[feed->claims % 2] : best[1 - feed->claims % 2];
}

/* Time in which a partition could not be read is not idleness, and its producers may need as long again. */
static void note_claim(FeedPartition *partition, Claim claim)
{
    partition->found = claim;
    partition->looked = true;
    if (claim == CLAIM_IDLE)
        return;
    partition->idle = false;
    partition->due_ms = 0;
    if (claim != CLAIM_BEHIND)
        partition->quiet_ms = partition->silent_ms = 0;
}

FeedPartition *iso_feed_claim(Feed *feed, Chunk *chunk)
{
    for (FeedPartition *partition; !feed->stalled && (partition = choose(feed));) {
        Source *source = partition->owner->source;
        const char *outer = iso_error_place(partition->owner->op->base.place);
        chunk->partition = partition->index;
        Claim claim = source->type->claim(source, partition->index, chunk);
        iso_error_place(outer);
        note_claim(partition, claim);
        if (claim == CLAIM_READY) {
            partition->chunks++;
            feed->claims++;
            return partition;
        }
        partition->ended = claim == CLAIM_END;
        partition->passed_over = true;
        feed->behind |= claim == CLAIM_BEHIND;
        feed->stalled = claim == CLAIM_BEHIND && feed->in_step && partition->owner->op->time_column >= 0;
    }
    return NULL;
}

/* Flink sends a watermark after a row that takes it more than an interval past the last one, which starts as
 * 0; ours is a millisecond ahead. It also sends one by the clock, which no input that is all there waits for.
 */
static int64_t settle_in_steps(const SourceOperator *op, DecodedBatch batch, int64_t watermark, int64_t step,
                               Arena *arena)
{
    Vector times = batch.columns[op->time_column];
    Vector marks = batch.columns[COLUMN_WATERMARK] = iso_vector_in(arena, TYPE_OF(BIGINT), batch.count);
    memset(marks.nulls, false, batch.count);
    for (int row = 0; row < batch.count;) {
        int64_t last = iso_saturating_add(iso_saturating_add(MAX(watermark, 1), op->delay), step);
        int first = row;
        while (row < batch.count && (times.integers[row] <= last || times.nulls[row]))
            row++;
        for (int end = MIN(row + 1, batch.count); first < end; first++)
            marks.integers[first] = watermark;
        if (row < batch.count)
            watermark = times.integers[row++] - op->delay;
    }
    return watermark;
}

ISO_CLONED static int64_t settle_batch(const FeedSource *source, DecodedBatch batch, int64_t watermark,
                                       Arena *arena)
{
    const SourceOperator *op = source->op;
    int64_t step = op->reader->timeless ? INT64_MAX : source->source->live ? 0 : op->reader->watermark_step;
    if (step || op->base.updating)
        return settle_in_steps(op, batch, watermark, step, arena);
    const int64_t *times = batch.columns[op->time_column].integers, delay = op->delay;
    if (!op->base.needed[COLUMN_WATERMARK]) {
        for (int row = 0; row < batch.count; row++)
            watermark = MAX(watermark, times[row] - delay);
        return watermark;
    }
    Vector marks = batch.columns[COLUMN_WATERMARK] = iso_vector_in(arena, TYPE_OF(BIGINT), batch.count);
    memset(marks.nulls, false, batch.count);
    for (int row = 0; row < batch.count; row++) {
        marks.integers[row] = watermark;
        watermark = MAX(watermark, times[row] - delay);
    }
    return watermark;
}

static bool is_read_field(const FeedSource *source, size_t column)
{
    return source->op->supplied[column].role == ROLE_FIELD && source->op->supplied[column].needed;
}

static void note_values(FeedSource *source, DecodedBatch batch)
{
    source->any_rows |= batch.count > 0;
    for (size_t c = FIRST_COLUMN; c < source->op->base.columns.count; c++)
        if (!source->any_value[c] && is_read_field(source, c))
            source->any_value[c] = memchr(batch.columns[c].nulls, false, batch.count);
}

void iso_feed_warn(const Feed *feed, Buffer *out)
{
    for (size_t s = 0; s < feed->sources.count; s++) {
        const FeedSource *source = feed->sources.items[s];
        for (size_t c = FIRST_COLUMN; source->any_rows && c < source->op->base.columns.count; c++)
            if (is_read_field(source, c) && !source->any_value[c])
                iso_buffer_printf(
                    out, "\"%s\" is missing or null in every row of %s; check its name in the schema\n",
                    source->op->supplied[c].name, iso_source_name(source->op));
        if (source->dropped)
            iso_buffer_printf(out,
                              "%llu record%s of %s lacked a key or could not be parsed, and gave no row\n",
                              (unsigned long long)source->dropped, source->dropped == 1 ? "" : "s",
                              iso_source_name(source->op));
    }
}

void iso_feed_settle(Feed *feed, FeedPartition *partition, const Chunk *chunk, Decoded decoded, Arena *arena)
{
    FeedSource *owner = partition->owner;
    partition->lines += decoded.records;
    owner->dropped += decoded.ignored;
    feed->bytes += chunk->values.bytes.length + chunk->keys.bytes.length;
    /* The source is ahead only of a partition that was idle. */
    int64_t watermark = MAX(partition->watermark, owner->watermark);
    for (size_t b = 0; b < decoded.batch_count; b++) {
        note_values(owner, decoded.batches[b]);
        if (owner->op->time_column >= 0)
            watermark = settle_batch(owner, decoded.batches[b], watermark, arena);
    }
    partition->watermark = watermark;
}

void iso_feed_reopen(Feed *feed)
{
    for (size_t s = 0; s < feed->sources.count; s++)
        for (size_t p = 0; p < feed->sources.items[s]->partitions.count; p++)
            feed->sources.items[s]->partitions.items[p]->passed_over = false;
    feed->stalled = feed->behind = false;
    feed->bytes = 0;
}

void iso_feed_wait(Feed *feed)
{
    struct pollfd wakeups[MOST_WAKEUPS];
    int count = 0;
    for (size_t s = 0; s < feed->sources.count && count < MOST_WAKEUPS; s++)
        if (!feed->sources.items[s]->ended)
            wakeups[count++] = (struct pollfd){feed->sources.items[s]->source->wakeup, POLLIN, 0};
    poll(wakeups, count, WAIT_MS);
}

void iso_feed_tell(Feed *feed, SourceEvent event)
{
    for (size_t s = 0; s < feed->sources.count; s++) {
        Source *source = feed->sources.items[s]->source;
        if (source->type->on[event])
            source->type->on[event](source);
    }
}

const FeedSource *iso_feed_source_of(const Feed *feed, const Operator *op)
{
    size_t s = 0;

    while (&feed->sources.items[s]->op->base != op)
        s++;
    return feed->sources.items[s];
}
