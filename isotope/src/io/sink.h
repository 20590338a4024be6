/* The interface of sinks. */
#pragma once

#include "io/endpoint.h"

typedef struct SinkType SinkType;

typedef struct {
    const SinkType *type;
} Sink;

/* A sink that is never finished undoes what it can when the job's heap goes. */
struct SinkType {
    /* `position` is what `mark` gave for the checkpoint being restored, or NULL for a fresh start. */
    Sink *(*open)(const Endpoint *endpoint, IoContext *io, const uint64_t *position);
    /* Takes whole lines, from any thread. It blocks while the destination is slow. */
    void (*write)(Sink *sink, Text lines);
    void (*finish)(Sink *sink);

    /* Optional, for checkpoints: `mark` between rounds, then `sync` in the background. */
    uint64_t (*mark)(Sink *sink);
    void (*sync)(Sink *sink);

    /* For sinks that commit with checkpoints, all in one transaction. `recover` comes before `open`: it ends
     * any transaction of an earlier run, and returns the last committed checkpoint's number, or 0. */
    uint64_t (*recover)(const Endpoint *endpoint, IoContext *io);
    void (*commit)(IoContext *io, uint64_t checkpoint);
};

extern const SinkType iso_file_sink, iso_console_sink, iso_kafka_sink;

/* Writes everything, or returns false with errno set. */
bool iso_write_all(int fd, Text bytes);

/* Makes a rename or a new file in the folder of `path` durable. */
void iso_sync_folder_of(const char *path);
