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
    bool passed_over; /* it had nothing in this round */

    Claim found;      /* by the last claim */
    bool looked;      /* there was a claim since the last round closed */
    double quiet_ms;  /* for how long it has had nothing, while the job was free to read it */
    double silent_ms; /* 0, or the time since which it has had nothing */
    double due_ms;    /* 0, or when `quiet_ms` reached the idle timeout */
    bool idle;        /* its source has confirmed that */
} FeedPartition;

struct FeedSource {
    const SourceOperator *op;
    Source *source;
    ISO_LIST(FeedPartition *) partitions;
    int64_t watermark; /* as of the last round; it never goes back */
    bool ended, idle;
    bool grew;      /* at the start. A checkpoint says by its watermark that such a source has been drained */
    double told_ms; /* when the job last said that it is held up by this source */
    bool epoch_told;
    uint64_t dropped;          /* records that gave no row, and were no error */
    bool any_rows, *any_value; /* per column */
};

typedef struct {
    IoContext *io;
    ISO_LIST(FeedSource *) sources;
    bool in_step; /* wait for the partition that is furthest behind, which keeps state small */
    bool reports; /* a source tells others its position, which must be durable by then */
    bool loading; /* only the tables of lookup joins are read, until they are complete */
    bool stalled;
    bool behind;  /* in this round, a partition had more that had not arrived */
    size_t bytes; /* settled in this round */
    uint64_t claims;
    double closed_ms; /* when the last round was */
    Sink *rejects;    /* takes the bad lines or dead letters; without it, the first ends the job */

    const char *first_rejection;
} Feed;

void iso_feed_add(Feed *feed, const SourceOperator *op);

/* Takes in those that the source has gained. */
void iso_feed_add_partitions(FeedSource *source);

/* Before a round: lets the sources look after themselves, and takes in their new partitions. */
void iso_feed_tend(Feed *feed);

/* The partition that the chunk now has a piece of, or NULL if this round has no more. One thread at a time.
 */
FeedPartition *iso_feed_claim(Feed *feed, Chunk *chunk);

/* Moves a partition's watermark over a decoded chunk, and fills in COLUMN_WATERMARK if that is needed.
 * One thread at a time, in the order of the claims. */
void iso_feed_settle(Feed *feed, FeedPartition *partition, const Chunk *chunk, Decoded decoded, Arena *arena);

/* watermarks.c: updates each source's watermark after a round's reading. True if all input has ended. */
bool iso_feed_close_round(Feed *feed);

/* Lets claims try the partitions that had nothing again. */
void iso_feed_reopen(Feed *feed);

/* Sleeps until input may have come, or for a few milliseconds. */
void iso_feed_wait(Feed *feed);

/* A line for each column that was read and never had a value, which mostly means a mistyped name. */
void iso_feed_warn(const Feed *feed, Buffer *out);

void iso_feed_tell(Feed *feed, SourceEvent event);

const FeedSource *iso_feed_source_of(const Feed *feed, const Operator *op);

/* positions.c. There is a reader for each source, or NULL for one that starts afresh. */
void iso_feed_save(const FeedSource *source, Buffer *out);
void iso_feed_load(Feed *feed, const IsoPlan *plan, Reader *const *readers);
