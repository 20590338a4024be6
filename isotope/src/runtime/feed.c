/* Chooses what to read next, and keeps the watermarks. */
#include "runtime/feed.h"

#include <poll.h>
#include <sys/param.h>

#include "base/clock.h"

#define WAIT_MS 2 /* the most that a processing-time window or a stop is delayed by */
#define MOST_WAKEUPS 64

void iso_feed_add(Feed *feed, const SourceOperator *op, IoContext *io)
{
    FeedSource *added = ISO_NEW(FeedSource);
    *added = (FeedSource){op, op->connector->open(&op->endpoint, io), .watermark = INT64_MIN};
    added->any_value = ISO_NEW_ARRAY(bool, op->base.columns.count);
    added->partitions = ISO_NEW_ARRAY(FeedPartition, added->source->partition_count);
    for (int p = 0; p < added->source->partition_count; p++)
        added->partitions[p] = (FeedPartition){added, p, .watermark = INT64_MIN};
    feed->reports |= op->endpoint.group && *op->endpoint.group;
    ISO_APPEND(feed->sources, added);
}

static bool goes_before(const FeedPartition *a, const FeedPartition *b)
{
    return !b || a->watermark < b->watermark || (a->watermark == b->watermark && a->chunks < b->chunks);
}

/* The partition that is furthest behind. Those without event time cannot be compared, and get every other
 * turn. */
static FeedPartition *choose(const Feed *feed)
{
    FeedPartition *best[2] = {NULL, NULL};
    for (size_t s = 0; s < feed->sources.count; s++) {
        const FeedSource *source = feed->sources.items[s];
        FeedPartition **rival = &best[source->op->time_column >= 0];
        for (int p = 0; p < source->source->partition_count; p++) {
            FeedPartition *partition = &source->partitions[p];
            if (!partition->ended && !partition->passed_over && goes_before(partition, *rival))
                *rival = partition;
        }
    }
    return best[feed->claims % 2] ? best[feed->claims % 2] : best[1 - feed->claims % 2];
}

FeedPartition *iso_feed_claim(Feed *feed, Chunk *chunk)
{
    for (FeedPartition *partition; !feed->stalled && (partition = choose(feed));) {
        Source *source = partition->owner->source;
        const char *outer = iso_error_place(partition->owner->op->base.place);
        chunk->partition = partition->index;
        Claim claim = source->type->claim(source, partition->index, chunk);
        iso_error_place(outer);
        if (claim != CLAIM_IDLE || partition->idle_since == 0)
            partition->idle_since = claim == CLAIM_IDLE ? iso_clock_steady_ms() : 0;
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

static int64_t settle_batch(const SourceOperator *op, DecodedBatch batch, int64_t watermark, Arena *arena)
{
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

static void note_values(FeedSource *source, DecodedBatch batch)
{
    source->any_rows |= batch.count > 0;
    for (size_t c = FIRST_COLUMN; c < source->op->base.columns.count; c++)
        if (!source->any_value[c] && source->op->fields[c].name)
            source->any_value[c] = memchr(batch.columns[c].nulls, false, batch.count);
}

void iso_feed_warn(const Feed *feed, Buffer *out)
{
    for (size_t s = 0; s < feed->sources.count; s++) {
        const FeedSource *source = feed->sources.items[s];
        for (size_t c = FIRST_COLUMN; source->any_rows && c < source->op->base.columns.count; c++)
            if (source->op->fields[c].name && !source->any_value[c])
                iso_buffer_printf(
                    out, "\"%s\" is missing or null in every row of %s; check its name in the schema\n",
                    source->op->fields[c].name, source->op->endpoint.name);
    }
}

static void reject(Feed *feed, const FeedPartition *partition, const Chunk *chunk, Decoded decoded)
{
    Source *source = partition->owner->source;
    if (!feed->first_rejection)
        feed->first_rejection = iso_format(
            "%s: %s", source->type->locate(source, chunk, partition->lines, decoded.bad_lines->index),
            decoded.bad_lines->problem);
    if (!feed->rejects)
        iso_raise(ISO_ERROR_DATA, "%s", feed->first_rejection);
    Buffer lines = {0};
    for (size_t i = 0; i < decoded.bad_count; i++)
        iso_buffer_append(&lines, decoded.bad_lines[i].text.bytes, decoded.bad_lines[i].text.length);
    feed->rejects->type->write(feed->rejects, (Text){lines.bytes, lines.length});
    iso_free(lines.bytes);
}

void iso_feed_settle(Feed *feed, FeedPartition *partition, const Chunk *chunk, Decoded decoded, Arena *arena)
{
    FeedSource *owner = partition->owner;
    if (decoded.bad_count)
        reject(feed, partition, chunk, decoded);
    partition->lines += decoded.lines;
    feed->bytes += chunk->lines.length;
    /* The source is ahead only of a partition that was idle. */
    int64_t watermark = MAX(partition->watermark, owner->watermark);
    for (size_t b = 0; b < decoded.batch_count; b++) {
        note_values(owner, decoded.batches[b]);
        if (owner->op->time_column >= 0)
            watermark = settle_batch(owner->op, decoded.batches[b], watermark, arena);
    }
    partition->watermark = watermark;
}

/* The least of the active partitions' watermarks; with none active, the greatest of all. */
static void update_watermark(FeedSource *source, double now)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    source->ended = true;
    for (int p = 0; p < source->source->partition_count; p++) {
        FeedPartition *partition = &source->partitions[p];
        int64_t timeout = source->op->idle_timeout;
        bool idle = timeout && partition->idle_since != 0 && now - partition->idle_since >= (double)timeout;
        if (!partition->ended && !idle)
            least = MIN(least, partition->watermark);
        greatest = MAX(greatest, partition->watermark);
        source->ended &= partition->ended;
    }
    source->idle = least == INT64_MAX;
    source->watermark = MAX(source->watermark, source->idle ? greatest : least);
}

bool iso_feed_close_round(Feed *feed)
{
    double now = iso_clock_steady_ms();
    int64_t active = INT64_MAX;
    bool ended = true;
    for (size_t s = 0; s < feed->sources.count; s++) {
        FeedSource *source = feed->sources.items[s];
        update_watermark(source, now);
        if (!source->idle && source->op->time_column >= 0)
            active = MIN(active, source->watermark);
        ended &= source->ended;
    }
    /* A wholly idle source follows the others, or it would hold up their joins. */
    for (size_t s = 0; s < feed->sources.count && active != INT64_MAX; s++) {
        FeedSource *source = feed->sources.items[s];
        if (source->idle && !source->ended && source->op->time_column >= 0)
            source->watermark = MAX(source->watermark, active);
    }
    iso_feed_reopen(feed);
    return ended;
}

void iso_feed_reopen(Feed *feed)
{
    for (size_t s = 0; s < feed->sources.count; s++)
        for (int p = 0; p < feed->sources.items[s]->source->partition_count; p++)
            feed->sources.items[s]->partitions[p].passed_over = false;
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

void iso_feed_save(const Feed *feed, Buffer *out)
{
    for (size_t s = 0; s < feed->sources.count; s++) {
        const FeedSource *source = feed->sources.items[s];
        iso_put(out, source->watermark);
        iso_put(out, source->source->partition_count);
        for (int p = 0; p < source->source->partition_count; p++) {
            const FeedPartition *partition = &source->partitions[p];
            const uint64_t words[] = {partition->watermark, partition->lines, partition->ended};
            iso_buffer_append(out, words, sizeof words);
            source->source->type->save(source->source, p, out);
        }
    }
}

/* Partitions that have been added since are read from their start-up position. */
void iso_feed_load(Feed *feed, Reader *reader)
{
    for (size_t s = 0; s < feed->sources.count; s++) {
        FeedSource *source = feed->sources.items[s];
        source->watermark = (int64_t)iso_get(reader);
        uint64_t count = iso_get(reader);
        bool ended = true;
        for (uint64_t p = 0; p < count && p < (uint64_t)source->source->partition_count; p++) {
            FeedPartition *partition = &source->partitions[p];
            partition->watermark = (int64_t)iso_get(reader);
            partition->lines = iso_get(reader);
            partition->ended = iso_get(reader);
            ended &= partition->ended;
            source->source->type->load(source->source, (int)p, reader, partition->ended);
        }
        if (count > (uint64_t)source->source->partition_count ||
            (ended && count < (uint64_t)source->source->partition_count))
            iso_raise(ISO_ERROR_STATE, "%s had %llu files or partitions, and now has %d",
                      source->op->endpoint.name, (unsigned long long)count, source->source->partition_count);
    }
}
