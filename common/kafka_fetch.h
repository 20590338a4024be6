/* Streams the record batches of one partition from its leader. librdkafka makes an object of every message,
 * which costs several times more than decoding it; this leaves the bytes as they came.
 *
 * It knows only the steady case. On a quota, an old format, a new leader or any error it
 * gives up, and the caller goes on from `next` and `epoch` with librdkafka.
 *
 * A log that lost its end and was written again has another leader epoch from there on. So a response that
 * starts in another epoch than the last one ended in is left to librdkafka, which asks the broker where they
 * part. */
#pragma once

#include "common/kafka_link.h"

/* From malloc. Zero is empty. */
typedef struct {
    uint8_t *bytes;
    size_t length, capacity;
} FetchBuffer;

/* A transaction whose batches in the current response must not be read. */
typedef struct {
    int64_t producer, first_offset;
} Aborted;

#define MOST_ABORTED 1024

typedef struct {
    KafkaLink link;
    int64_t next; /* the offset after the batches that have been handed out */
    int32_t
        epoch; /* of the batch before `next`, or -1; a caller that knows it sets it before the first read */
    int64_t end, high; /* as of the last response, or -1: what could be read, and what had been written */
    bool declined;     /* it gave up on a kind of batch, and not on a fault */

    char topic[KAFKA_NAME_MAX], client[KAFKA_NAME_MAX];
    int32_t partition, wait_ms, response_bytes;
    bool committed_only;

    int64_t asked, unread; /* the response's first offset, and its bytes that are still in the socket */
    bool in_header;
    int64_t heard_at; /* seconds on the steady clock */
    FetchBuffer pending;
    Aborted aborted[MOST_ABORTED];
    int aborted_count;
} KafkaFetcher;

typedef enum {
    FETCH_READY,
    FETCH_WAITING, /* until the link's socket is readable */
    FETCH_GIVEN_UP,
} FetchStatus;

/* Connects with the client's settings, and asks for the records from `offset` on. NULL if it cannot. */
KafkaFetcher *kafka_fetcher_open(rd_kafka_t *client, const rd_kafka_metadata_t *metadata, int32_t partition,
                                 int64_t offset);

/* Never blocks. When ready, `batches` holds whole, known batches: about `enough` bytes once they are
 * decompressed, or what has come. Those of aborted transactions are hidden. The first may start before the
 * offset that was asked for. Its old memory is reused. */
FetchStatus kafka_fetcher_read(KafkaFetcher *fetcher, FetchBuffer *batches, size_t enough);

void kafka_fetcher_close(KafkaFetcher *fetcher);
