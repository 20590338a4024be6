/* The interface of sources. A source is a set of partitions, each a sequence of JSON lines. */
#pragma once

#include "io/endpoint.h"
#include "json/scan.h"

typedef struct SourceType SourceType;

typedef struct {
    const SourceType *type;
    int partition_count; /* it may grow at SOURCE_ROUND */
    bool live;           /* it has no end of its own */
    int wakeup;          /* readable when input may have come, or -1 */
} Source;

/* A piece of one partition. Each thread has a few chunks, and reuses their memory. */
typedef struct {
    int partition;
    int64_t offset, size;
    struct KafkaChunk *kafka;
    Buffer buffer;
    Text lines; /* whole lines within `buffer`, with JSON_PADDING around them */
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
    SOURCE_REPORT,  /* the effects of all that has been read are safe: tell others */
    SOURCE_FINISH,  /* the same, for the last time */
    SOURCE_ABANDON, /* the job ends, and has lost the effects of some rows */
    SOURCE_EVENTS
} SourceEvent;

struct SourceType {
    Source *(*open)(const Endpoint *endpoint, IoContext *io);
    /* Reserves the partition's next piece. One thread at a time. */
    Claim (*claim)(Source *source, int partition, Chunk *chunk);
    /* Fills in `lines`. All threads at once. */
    void (*fetch)(Source *source, Chunk *chunk);
    /* Names a line of the chunk for a message. `earlier` counts the partition's lines before the chunk. */
    const char *(*locate)(Source *source, const Chunk *chunk, uint64_t earlier, uint64_t line);
    /* Names a partition for a message. */
    const char *(*describe)(Source *source, int partition);
    /* The position of a partition, between rounds. */
    void (*save)(Source *source, int partition, Buffer *out);
    /* `reader` is NULL for a partition that has been added since. `ended` says that the partition had ended,
     * or for a new one that all had. Returns whether there is more to read. */
    bool (*load)(Source *source, int partition, Reader *reader, bool ended);
    /* Optional: whether an idle partition was seen to have nothing more, after that time on the steady clock.
     */
    bool (*is_quiet)(Source *source, int partition, double since);
    void (*on[SOURCE_EVENTS])(Source *source); /* optional */
};

extern const SourceType iso_file_source, iso_kafka_source;

/* Empties the chunk's buffer but for the padding in front. */
static inline void iso_chunk_begin(Chunk *chunk)
{
    chunk->buffer.length = 0;
    memset(iso_buffer_reserve(&chunk->buffer, JSON_PADDING), 0, JSON_PADDING);
    chunk->buffer.length = JSON_PADDING;
}

/* The lines are the buffer from `start` on. Ends the last one if need be. */
static inline void iso_chunk_end(Chunk *chunk, size_t start)
{
    Buffer *buffer = &chunk->buffer;
    if (buffer->length > start && buffer->bytes[buffer->length - 1] != '\n')
        iso_buffer_append(buffer, "\n", 1);
    memset(iso_buffer_reserve(buffer, JSON_PADDING), 0, JSON_PADDING);
    chunk->lines = (Text){buffer->bytes + start, buffer->length - start};
}
