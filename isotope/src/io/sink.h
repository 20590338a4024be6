/* The interface of sinks. */
#pragma once

#include "io/endpoint.h"

typedef struct SinkType SinkType;

typedef struct Sink {
    const SinkType *type;
} Sink;

/* A run of records to write. Where the table has no key, `keys` has no messages; but in a sink with
 * partitions and retractions, each retraction has there the value that it takes back, and the rest are null.
 */
typedef struct {
    Records values, keys;
    const Value *attributes; /* `attribute_count` for each record, by their numbers */
    size_t attribute_count;
} Outgoing;

/* The last checkpoint whose transaction a destination has committed. Zeros where it does not know. */
typedef struct {
    uint64_t number, run_id;
} Committed;

/* Only `open` and `write` are required, and without them the rows go nowhere. A sink that is never finished
 * undoes what it can when the job's heap goes. */
struct SinkType {
    const char *name; /* checkpoints hold it */
    /* `saved` is what `save` wrote for the checkpoint being restored, or NULL for a fresh start. */
    Sink *(*open)(const Endpoint *endpoint, IoContext *io, Reader *saved);
    /* From any thread. It blocks while the destination is slow. */
    void (*write)(Sink *sink, const Outgoing *records);
    /* Between rounds, with the event time that its input has reached. */
    void (*tend)(Sink *sink, int64_t watermark);

    /* At the end, every sink is flushed before any is finished, so a job that fails replaces nothing.
     * `complete` is false after a stop. Returns whether the results are where the user asked for them. */
    void (*flush)(Sink *sink);
    bool (*finish)(Sink *sink, bool complete);

    /* For checkpoints: `prepare` and `save` between rounds; then, in the background, `sync` before the
     * checkpoint is written and `publish` after. The `last` one is followed by no rows. */
    void (*prepare)(Sink *sink, bool last);
    void (*save)(Sink *sink, Buffer *out);
    void (*sync)(Sink *sink);
    void (*publish)(Sink *sink);

    /* For a sink that a changed job no longer has: leaves its destination as of the checkpoint. */
    void (*retire)(const char *name, IoContext *io, Reader *saved);

    /* For sinks that commit with checkpoints, all in one transaction. What they get between `prepare` and
     * `commit` belongs to the next. `recover` comes before `open`, and ends
     * any transaction of another run, unless that run is past the `newest` checkpoint that this one has. */
    Committed (*recover)(const Endpoint *endpoint, IoContext *io, uint64_t newest);
    void (*commit)(IoContext *io, uint64_t checkpoint);
    /* After an error: whether it cost only the open transaction, which has now been aborted. */
    bool (*roll_back)(IoContext *io);

    /* The one file that it writes, if it is such a sink. */
    const char *(*file)(const Endpoint *endpoint);
    bool has_partitions; /* it keeps order only among records of one key */
};

extern const SinkType iso_file_sink, iso_console_sink, iso_folder_sink, iso_kafka_sink;
