/* The interface of sinks. */
#pragma once

#include "io/endpoint.h"

typedef struct SinkType SinkType;

typedef struct {
    const SinkType *type;
} Sink;

/* The last checkpoint whose transaction a destination has committed. Zeros where it does not know. */
typedef struct {
    uint64_t number, run_id;
} Committed;

/* Only `open` and `write` are required. A sink that is never finished undoes what it can when the job's heap
 * goes. */
struct SinkType {
    /* `saved` is what `save` wrote for the checkpoint being restored, or NULL for a fresh start. */
    Sink *(*open)(const Endpoint *endpoint, IoContext *io, Reader *saved);
    /* Takes whole lines, from any thread. It blocks while the destination is slow. */
    void (*write)(Sink *sink, Text lines);
    /* Between rounds. */
    void (*tend)(Sink *sink);

    /* At the end, every sink is flushed before any is finished, so a job that fails replaces nothing.
     * `complete` is false after a stop. Returns whether the results are where the user asked for them. */
    void (*flush)(Sink *sink);
    bool (*finish)(Sink *sink, bool complete);

    /* For checkpoints: `save` between rounds, then `sync` in the background. */
    void (*save)(Sink *sink, Buffer *out);
    void (*sync)(Sink *sink);

    /* For sinks that commit with checkpoints, all in one transaction. `recover` comes before `open`, and ends
     * any transaction of another run, unless that run is past the `newest` checkpoint that this one has. */
    Committed (*recover)(const Endpoint *endpoint, IoContext *io, uint64_t newest);
    void (*commit)(IoContext *io, uint64_t checkpoint);
    /* After an error: whether it cost only the open transaction, which has now been aborted. */
    bool (*roll_back)(IoContext *io);
};

extern const SinkType iso_file_sink, iso_console_sink, iso_kafka_sink;
