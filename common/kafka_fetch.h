/* Streams the record batches of one partition from its leader. librdkafka makes an object of every message,
 * which costs several times more than decoding it; this leaves the bytes as they came.
 *
 * It knows only the plain case. On TLS, SASL, compression, transactions, quotas, a new leader or any error it
 * gives up, and the caller goes on from `next` with librdkafka. */
#pragma once

#include <librdkafka/rdkafka.h>

#include "common/kafka_batch.h"

/* From malloc. Zero is empty. */
typedef struct {
    uint8_t *bytes;
    size_t length, capacity;
} FetchBuffer;

#define FETCH_NAME_MAX 256

typedef struct {
    int socket;
    int64_t next; /* the offset after the batches that have been handed out */
    int64_t end;  /* what could be read, as of the last response */

    char topic[FETCH_NAME_MAX], client[FETCH_NAME_MAX];
    int32_t partition, wait_ms, response_bytes;
    bool committed_only;

    int64_t asked, unread; /* the response's first offset, and its bytes that are still in the socket */
    bool in_header;
    int64_t heard_at; /* seconds on the steady clock */
    FetchBuffer pending;
} KafkaFetcher;

typedef enum {
    FETCH_READY,
    FETCH_WAITING, /* until `socket` is readable */
    FETCH_GIVEN_UP,
} FetchStatus;

/* Connects with the client's settings, and asks for the records from `offset` on. NULL if it cannot. */
KafkaFetcher *kafka_fetcher_open(rd_kafka_t *client, const rd_kafka_metadata_t *metadata, int32_t partition,
                                 int64_t offset);

/* Never blocks. When ready, `batches` holds whole, plain batches: about `enough` bytes, or what has come. The
 * first may start before the offset that was asked for. Its old memory is reused. */
FetchStatus kafka_fetcher_read(KafkaFetcher *fetcher, FetchBuffer *batches, size_t enough);

void kafka_fetcher_close(KafkaFetcher *fetcher);
