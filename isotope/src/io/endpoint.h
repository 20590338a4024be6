/* What a source or a sink connects to, and what a job tells all of them. */
#pragma once

#include "state/snapshot.h"

typedef enum {
    STARTUP_EARLIEST,
    STARTUP_LATEST,
    STARTUP_GROUP,
    STARTUP_MODES
} Startup;

typedef struct {
    const char *name; /* a path or a topic */
    const char *servers, *group;
    Startup startup;
    bool bounded;
    bool keyed, updating; /* for sinks */
} Endpoint;

/* A file that a job reads or writes. */
typedef struct {
    uint64_t device, inode;
} FileIdentity;

typedef struct {
    size_t batch_bytes;
    const char *kafka_config;
    int64_t checkpoint_ms; /* 0 without checkpoints */
    uint64_t job_id;       /* the same after a restore */
    struct KafkaProducer *transactions;
    ISO_LIST(FileIdentity) files;
} IoContext;
