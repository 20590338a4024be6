/* All the partitions of all the sources of a job: which to read next, and their watermarks. */
#pragma once

#include "io/sink.h"
#include "ops/source.h"

typedef struct FeedSource FeedSource;

typedef struct {
    FeedSource *owner;
    int index;
    _Atomic int64_t watermark; /* claims read it while an earlier chunk sets it */
    uint64_t lines, chunks;
    bool ended;
    bool passed_over;  /* it had nothing in this round */
    double idle_since; /* 0 unless it has had nothing since */
} FeedPartition;

struct FeedSource {
    const SourceOperator *op;
    Source *source;
    FeedPartition *partitions;
    int64_t watermark; /* as of the last round; it never goes back */
    bool ended, idle;
    bool any_rows, *any_value; /* per column */
};

typedef struct {
    ISO_LIST(FeedSource *) sources;
    bool in_step; /* wait for the partition that is furthest behind, which keeps state small */
    bool reports; /* a source tells others its position, which must be durable by then */
    bool stalled;
    bool behind;  /* in this round, a partition had more that had not arrived */
    size_t bytes; /* settled in this round */
    uint64_t claims;
    Sink *rejects; /* takes the bad lines; without it, the first ends the job */
    const char *first_rejection;
} Feed;

void iso_feed_add(Feed *feed, const SourceOperator *op, IoContext *io);

/* The partition that the chunk now has a piece of, or NULL if this round has no more. One thread at a time.
 */
FeedPartition *iso_feed_claim(Feed *feed, Chunk *chunk);

/* Moves a partition's watermark over a decoded chunk, and fills in COLUMN_WATERMARK if that is needed.
 * Deals with its bad lines. One thread at a time, in the order of the claims. */
void iso_feed_settle(Feed *feed, FeedPartition *partition, const Chunk *chunk, Decoded decoded, Arena *arena);

/* Updates each source's watermark after a round's reading. True if all input has ended. */
bool iso_feed_close_round(Feed *feed);

/* Lets claims try the partitions that had nothing again. */
void iso_feed_reopen(Feed *feed);

/* Sleeps until input may have come, or for a few milliseconds. */
void iso_feed_wait(Feed *feed);

/* A line for each column that was read and never had a value, which mostly means a mistyped name. */
void iso_feed_warn(const Feed *feed, Buffer *out);

void iso_feed_tell(Feed *feed, SourceEvent event);
void iso_feed_save(const Feed *feed, Buffer *out);
void iso_feed_load(Feed *feed, Reader *reader);
