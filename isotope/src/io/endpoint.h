/* What a source or a sink connects to, and what a job tells all of them. */
#pragma once

#include <stdatomic.h>

#include "format/format.h"
#include "state/words.h"

typedef struct {
    const char *name;          /* a path or a topic */
    bool keyed;                /* its records have keys, which a format reads or writes */
    bool reports;              /* a source tells others how far it has read */
    bool updating, overwrites; /* for sinks */
    const void *settings;      /* the connector's own */
    const Format *framing;     /* says where a file may be cut, or is NULL */
} Endpoint;

typedef struct {
    size_t batch_bytes; /* how much a claim should take. It may change between rounds */
    const char *kafka_config;
    int64_t checkpoint_ms; /* 0 without checkpoints */
    uint64_t job_id;       /* the same after a restore */
    uint64_t run_id;       /* new at each start */
    int restored_format;   /* of the checkpoint being loaded */
    bool live;             /* a source has no end of its own */
    const atomic_bool *stop_asked;
    atomic_bool checkpoint_failed; /* the job will end with that error after this round */
    IsoNoticeHandler *on_notice;
    void *notice_context;
    int folders_opened;
    struct KafkaProducer *transactions;
} IoContext;

/* One of a run of messages, without the line feed that follows it. A null one has NULL bytes. */
static inline Text iso_message_text(Records records, size_t index)
{
    size_t start = index ? records.messages[index - 1].end + 1 : 0;

    return (Text){records.messages[index].is_null ? NULL : records.bytes.bytes + start,
                  records.messages[index].end - start};
}

/* How long a job waits in silence, before it says for what. */
#define NOTICE_AFTER_MS 5000

/* Tells the user of something that does not end the job. Any thread may. */
void iso_notify(const IoContext *io, const char *format, ...) ISO_PRINTF(2, 3);
