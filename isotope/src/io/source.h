/* The interface of sources. A source is a set of partitions, each a sequence of records. */
#pragma once

#include "io/endpoint.h"

typedef struct SourceType SourceType;

typedef struct {
    const SourceType *type;
    int partition_count; /* it may grow at SOURCE_ROUND */
    bool live;           /* it has no end of its own */
    bool grows;          /* it goes on when all of its partitions have ended, as it may get more */
    bool sequential;     /* its partitions are stretches of one history, and not side by side */
    int wakeup;          /* readable when input may have come, or -1 */
} Source;

/* A piece of one partition. Each thread has a few chunks, and reuses their memory. */
typedef struct {
    int partition;
    int64_t offset, size;
    void *owner;   /* what the source keeps for the partition. Its lists may grow while a chunk is fetched */
    int64_t clock; /* processing time, when it was claimed */
    struct KafkaChunk *kafka;
    Buffer buffer;
    Records values, keys; /* without a format, only `values.message_count` is used */
} Chunk;

typedef enum {
    CLAIM_READY,
    CLAIM_BEHIND,  /* there is more, but it has not arrived */
    CLAIM_BLOCKED, /* there may be more, behind an open transaction or on a broker that does not answer */
    CLAIM_IDLE,    /* nothing has been written, as far as is known */
    CLAIM_END,
} Claim;

/* What a source is told between rounds. */
typedef enum {
    SOURCE_START,   /* its positions are now known */
    SOURCE_ROUND,   /* a round is about to read */
    SOURCE_DRAIN,   /* end at what has been written so far */
    SOURCE_MARK,    /* a checkpoint has its positions */
    SOURCE_REPORT,  /* the effects of all that had been read by then are safe: tell others */
    SOURCE_FINISH,  /* both, for the last time */
    SOURCE_ABANDON, /* the job ends, and has lost the effects of some rows */
    SOURCE_EVENTS
} SourceEvent;

struct SourceType {
    const char *name; /* checkpoints hold it */
    Source *(*open)(const Endpoint *endpoint, IoContext *io);
    /* Reserves the partition's next piece. One thread at a time. */
    Claim (*claim)(Source *source, int partition, Chunk *chunk);
    /* Fills in the records. All threads at once. */
    void (*fetch)(Source *source, Chunk *chunk);
    /* What it knows of a record of a fetched chunk, by the number of an Attribute. All threads at once. */
    Value (*attribute)(Source *source, const Chunk *chunk, int number, uint64_t record, Arena *arena);
    /* Names a record of the chunk for a message. `earlier` counts the partition's before the chunk. */
    const char *(*locate)(Source *source, const Chunk *chunk, uint64_t earlier, uint64_t record);
    /* Names a partition for a message. */
    const char *(*describe)(Source *source, int partition);
    /* The position of a partition, between rounds. */
    void (*save)(Source *source, int partition, Buffer *out);
    /* A source that `grows` adds a partition that it lacks. `reader` is NULL for a partition that has been
     * added since. `ended` says that the partition had ended, or for a new one that all had. Returns whether
     * there is more to read. */
    bool (*load)(Source *source, int partition, Reader *reader, bool ended);
    /* Optional: whether an idle partition was seen to have nothing more, after that time on the steady clock.
     */
    bool (*is_quiet)(Source *source, int partition, double since);
    /* Optional, between rounds: how much of a partition is still to be read. Bytes if it `reads_files`, or
     * else offsets. */
    int64_t (*lag)(Source *source, int partition);

    void (*on[SOURCE_EVENTS])(Source *source); /* optional */
    bool reads_files;                          /* at its endpoint's name */
};

extern const SourceType iso_file_source, iso_kafka_source;

/* Empties the chunk's buffer but for the padding in front. */
static inline void iso_chunk_begin(Chunk *chunk)
{
    chunk->buffer.length = 0;
    memset(iso_buffer_reserve(&chunk->buffer, RECORD_PADDING), 0, RECORD_PADDING);
    chunk->buffer.length = RECORD_PADDING;
}

/* The values are the lines of the buffer from `start` on. Ends the last one if need be. */
static inline void iso_chunk_end(Chunk *chunk, size_t start)
{
    Buffer *buffer = &chunk->buffer;
    if (buffer->length > start && buffer->bytes[buffer->length - 1] != '\n')
        iso_buffer_append(buffer, "\n", 1);
    memset(iso_buffer_reserve(buffer, RECORD_PADDING), 0, RECORD_PADDING);
    chunk->values = (Records){.bytes = {buffer->bytes + start, buffer->length - start}};
}
