/* Speaks version 10 of Kafka's Fetch request, the first with zstd, which every broker from 2.1 to 4 knows.
 * One request is always open, so the kernel's socket buffer does the reading ahead. */
#include "common/kafka_fetch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>

#include "common/kafka_login.h"

#define API_FETCH 1
#define API_VERSION 10
#define SILENCE_SECONDS 10 /* beyond the time that the broker may hold a request */
#define SMALLEST_READ 32768
#define USUAL_RECORD_BYTES 200

/* A response starts with its size, correlation id, throttle time, error code, session, topic count, topic and
 * partition count. These follow, then the aborted transactions, and the size of the batches. */
enum {
    AT_THROTTLE = 8,
    BEFORE_PARTITION = 28, /* without the topic's name */
    AT_ERROR = 4,
    AT_HIGH_WATERMARK = 6,
    AT_STABLE_OFFSET = 14,
    AT_ABORTED = 30,
    PARTITION_HEADER = 34,
    ABORTED_BYTES = 16,
};

static int64_t steady_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec;
}

static size_t header_size(const KafkaFetcher *fetcher)
{
    return BEFORE_PARTITION + strlen(fetcher->topic) + PARTITION_HEADER +
           (size_t)fetcher->aborted_count * ABORTED_BYTES + 4;
}

static bool ask(KafkaFetcher *fetcher)
{
    uint8_t request[2 * KAFKA_NAME_MAX + 128],
        *at = kafka_put_header(request, API_FETCH, API_VERSION, fetcher->client);

    at = kafka_put(kafka_put(at, 4, -1), 4, fetcher->wait_ms);       /* not a replica */
    at = kafka_put(kafka_put(at, 4, 1), 4, fetcher->response_bytes); /* the least and the most */
    at = kafka_put(at, 1, fetcher->committed_only);
    at = kafka_put(kafka_put(at, 4, 0), 4, -1); /* no session */
    at = kafka_put_text(kafka_put(at, 4, 1), fetcher->topic);
    at = kafka_put(kafka_put(kafka_put(at, 4, 1), 4, fetcher->partition), 4, -1); /* of any leader epoch */
    at = kafka_put(kafka_put(kafka_put(at, 8, fetcher->next), 8, -1), 4, fetcher->response_bytes);
    at = kafka_put(at, 4, 0); /* no topics to forget */
    fetcher->asked = fetcher->next;
    fetcher->in_header = true;
    fetcher->aborted_count = 0;
    fetcher->unread = (int64_t)header_size(fetcher);
    fetcher->heard_at = steady_seconds();
    return kafka_link_ask(&fetcher->link, request, at);
}

/* A response that a quota holds back has no partition, and is shorter than any header. */
static bool is_throttled(const KafkaFetcher *fetcher)
{
    return fetcher->pending.length >= AT_THROTTLE + 4 &&
           kafka_integer(fetcher->pending.bytes + AT_THROTTLE, 4);
}

/* If it turns out to list transactions, it stays `in_header` for those. */
static bool take_header(KafkaFetcher *fetcher)
{
    const uint8_t *header = fetcher->pending.bytes, *own = header + BEFORE_PARTITION + strlen(fetcher->topic);
    int64_t aborted = MAX(kafka_integer(own + AT_ABORTED, 4), 0);

    fetcher->high = kafka_integer(own + AT_HIGH_WATERMARK, 8);
    if (kafka_integer(own + AT_ERROR, 2) || fetcher->high < fetcher->next)
        return false;
    fetcher->declined = aborted > MOST_ABORTED;
    if (aborted != fetcher->aborted_count) {
        fetcher->aborted_count = (int)aborted;
        fetcher->unread = aborted * ABORTED_BYTES;
        return !fetcher->declined;
    }

    const uint8_t *at = own + PARTITION_HEADER;

    for (int i = 0; i < aborted; i++, at += ABORTED_BYTES)
        fetcher->aborted[i] = (Aborted){kafka_integer(at, 8), kafka_integer(at + 8, 8)};
    fetcher->end = kafka_integer(own + (fetcher->committed_only ? AT_STABLE_OFFSET : AT_HIGH_WATERMARK), 8);
    fetcher->unread = MAX(kafka_integer(at, 4), 0);
    fetcher->in_header = false;
    fetcher->pending.length = 0;
    return kafka_integer(header, 4) + 4 == (int64_t)header_size(fetcher) + fetcher->unread;
}

static bool reserve(FetchBuffer *buffer, size_t more)
{
    if (buffer->bytes && buffer->length + more <= buffer->capacity)
        return true;
    size_t capacity = MAX(buffer->length + more, 2 * buffer->capacity) + 1;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (bytes)
        *buffer = (FetchBuffer){bytes, buffer->length, capacity};
    return bytes;
}

/* Reads up to `most` bytes of the response, and drops them unless they are `wanted`. */
static FetchStatus receive(KafkaFetcher *fetcher, size_t most, bool wanted)
{
    FetchBuffer *pending = &fetcher->pending;

    most = MIN(most, (size_t)fetcher->unread);
    if (!reserve(pending, most))
        return FETCH_GIVEN_UP;

    ssize_t got = kafka_link_receive(&fetcher->link, pending->bytes + pending->length, most, wanted);

    if (got < 0 ||
        (got == 0 && steady_seconds() - fetcher->heard_at > SILENCE_SECONDS + fetcher->wait_ms / 1000))
        return FETCH_GIVEN_UP;
    if (got == 0)
        return FETCH_WAITING;
    pending->length += wanted ? got : 0;
    fetcher->unread -= got;
    fetcher->heard_at = steady_seconds();
    return FETCH_READY;
}

/* A transaction lasts from its first offset to its producer's next marker. */
static void hide_if_aborted(KafkaFetcher *fetcher, uint8_t *header, KafkaBatch batch)
{
    for (int i = 0; batch.transactional && i < fetcher->aborted_count; i++) {
        Aborted *aborted = &fetcher->aborted[i];

        if (aborted->producer != batch.producer || aborted->first_offset >= batch.next_offset)
            continue;
        if (!batch.hidden)
            kafka_batch_hide(header);
        else if (kafka_batch_aborts(header))
            aborted->first_offset = INT64_MAX;
    }
}

/* What has been gathered for one read: `pending` starts with `whole` bytes of whole batches. */
typedef struct {
    size_t whole;
    size_t plain; /* a guess at their size once decompressed */
    int64_t next;
    int32_t epoch;
} Gathered;

/* Steps over the whole batches that have come. Returns the bytes that the next one lacks, or -1. */
static int64_t gather(KafkaFetcher *fetcher, Gathered *gathered)
{
    for (;;) {
        int64_t there = (int64_t)(fetcher->pending.length - gathered->whole);
        if (there < KAFKA_BATCH_HEADER)
            return KAFKA_BATCH_HEADER - there;
        KafkaBatch batch = kafka_batch_at(fetcher->pending.bytes + gathered->whole);
        bool first = gathered->next == fetcher->asked;
        fetcher->declined = !batch.known;
        if (fetcher->declined || (first && gathered->epoch >= 0 && batch.epoch != gathered->epoch))
            return -1;
        if (there < batch.size)
            return batch.size - there;
        hide_if_aborted(fetcher, fetcher->pending.bytes + gathered->whole, batch);
        gathered->whole += batch.size;
        gathered->plain += MAX(batch.size, batch.codec ? batch.records * USUAL_RECORD_BYTES : 0);
        gathered->next = MAX(gathered->next, batch.next_offset);
        gathered->epoch = batch.epoch;
    }
}

static FetchStatus hand_out(KafkaFetcher *fetcher, Gathered gathered, FetchBuffer *batches)
{
    FetchBuffer full = fetcher->pending;
    batches->length = 0;
    if (!reserve(batches, full.length - gathered.whole))
        return FETCH_GIVEN_UP;
    batches->length = full.length - gathered.whole;
    memcpy(batches->bytes, full.bytes + gathered.whole, batches->length);
    fetcher->pending = *batches;
    *batches = (FetchBuffer){full.bytes, gathered.whole, full.capacity};
    fetcher->next = gathered.next;
    fetcher->epoch = gathered.epoch;
    return FETCH_READY;
}

/* A response may end in the middle of a batch, which the next one repeats. */
static bool finish_response(KafkaFetcher *fetcher)
{
    bool stuck = fetcher->next == fetcher->asked && fetcher->next < fetcher->end;
    fetcher->pending.length = 0;
    return !stuck && ask(fetcher);
}

static FetchStatus read_batches(KafkaFetcher *fetcher, FetchBuffer *batches, size_t enough)
{
    Gathered gathered = {.next = fetcher->next, .epoch = fetcher->epoch};
    FetchStatus status = FETCH_READY;
    while (status == FETCH_READY) {
        int64_t lacking = gather(fetcher, &gathered);
        bool cut_off = lacking > fetcher->unread;
        if (lacking < 0)
            status = FETCH_GIVEN_UP;
        else if (fetcher->unread == 0 || (!cut_off && gathered.whole && gathered.plain + lacking > enough))
            break;
        else if (cut_off)
            status = receive(fetcher, fetcher->unread, false);
        else
            status = receive(fetcher, MAX(lacking + KAFKA_BATCH_HEADER, MIN(SMALLEST_READ, (int64_t)enough)),
                             true);
    }
    if (gathered.whole)
        status = hand_out(fetcher, gathered, batches);
    else if (status == FETCH_READY)
        status = FETCH_WAITING;
    if (status == FETCH_GIVEN_UP || fetcher->unread > 0 || finish_response(fetcher))
        return status;
    /* These batches are still good. The next read fails. */
    shutdown(fetcher->link.socket, SHUT_RDWR);
    return status == FETCH_READY ? status : FETCH_GIVEN_UP;
}

FetchStatus kafka_fetcher_read(KafkaFetcher *fetcher, FetchBuffer *batches, size_t enough)
{
    while (fetcher->in_header) {
        FetchStatus status = receive(fetcher, fetcher->unread, true);

        if (status != FETCH_READY)
            return status;
        fetcher->declined = is_throttled(fetcher);
        if (fetcher->declined || (fetcher->unread == 0 && !take_header(fetcher)))
            return FETCH_GIVEN_UP;
    }
    return read_batches(fetcher, batches, enough);
}

static const rd_kafka_metadata_broker_t *find_leader(const rd_kafka_metadata_t *metadata, int32_t partition)
{
    const rd_kafka_metadata_topic_t *topic = metadata->topics;
    for (int p = 0; metadata->topic_cnt && p < topic->partition_cnt; p++)
        for (int b = 0; topic->partitions[p].id == partition && b < metadata->broker_cnt; b++)
            if (metadata->brokers[b].id == topic->partitions[p].leader)
                return &metadata->brokers[b];
    return NULL;
}

KafkaFetcher *kafka_fetcher_open(rd_kafka_t *client, const rd_kafka_metadata_t *metadata, int32_t partition,
                                 int64_t offset)
{
    char value[KAFKA_NAME_MAX];
    const rd_kafka_metadata_broker_t *leader = find_leader(metadata, partition);
    if (!leader || !kafka_login_is_known(client) ||
        strcmp(kafka_setting(client, "check.crcs", value), "false") != 0 ||
        *kafka_setting(client, "client.rack", value))
        return NULL;
    KafkaFetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher)
        return NULL;
    *fetcher = (KafkaFetcher){.next = offset, .epoch = -1, .end = -1, .high = -1, .partition = partition};
    snprintf(fetcher->topic, sizeof fetcher->topic, "%s", metadata->topics[0].topic);
    kafka_setting(client, "client.id", fetcher->client);
    fetcher->wait_ms = (int32_t)strtol(kafka_setting(client, "fetch.wait.max.ms", value), NULL, 10);
    fetcher->response_bytes =
        (int32_t)strtol(kafka_setting(client, "max.partition.fetch.bytes", value), NULL, 10);
    fetcher->committed_only = strcmp(kafka_setting(client, "isolation.level", value), "read_committed") == 0;
    if (kafka_link_open(&fetcher->link, client, leader) && kafka_login(&fetcher->link, client) &&
        ask(fetcher))
        return fetcher;
    kafka_fetcher_close(fetcher);
    return NULL;
}

void kafka_fetcher_close(KafkaFetcher *fetcher)
{
    if (!fetcher)
        return;
    kafka_link_close(&fetcher->link);
    free(fetcher->pending.bytes);
    free(fetcher);
}
