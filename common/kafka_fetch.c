/* Speaks version 4 of Kafka's Fetch request, which every broker from 0.11 to 4 knows. One request is always
 * open, so the kernel's socket buffer does the reading ahead. */
#include "common/kafka_fetch.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#define API_FETCH 1
#define API_VERSION 4
#define CONNECT_SECONDS 2
#define SILENCE_SECONDS 10 /* beyond the time that the broker may hold a request */
#define SMALLEST_READ 32768

/* A response starts with its size, correlation id, throttle time, topic count, topic and partition count.
 * These follow, if no transaction was aborted. */
enum {
    AT_THROTTLE = 8,
    BEFORE_PARTITION = 22, /* without the topic's name */
    AT_ERROR = 4,
    AT_HIGH_WATERMARK = 6,
    AT_STABLE_OFFSET = 14,
    AT_ABORTED = 22,
    AT_RECORD_BYTES = 26,
    PARTITION_HEADER = 30,
};

static int64_t steady_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec;
}

static uint8_t *put(uint8_t *at, int size, int64_t value)
{
    for (int i = 0; i < size; i++)
        at[i] = (uint8_t)((uint64_t)value >> 8 * (size - 1 - i));
    return at + size;
}

static uint8_t *put_text(uint8_t *at, const char *text)
{
    return mempcpy(put(at, 2, (int64_t)strlen(text)), text, strlen(text));
}

static size_t header_size(const KafkaFetcher *fetcher)
{
    return BEFORE_PARTITION + strlen(fetcher->topic) + PARTITION_HEADER;
}

static bool ask(KafkaFetcher *fetcher)
{
    uint8_t request[2 * FETCH_NAME_MAX + 64], *at = request + 4;
    at = put_text(put(put(put(at, 2, API_FETCH), 2, API_VERSION), 4, 0), fetcher->client);
    at = put(put(at, 4, -1), 4, fetcher->wait_ms);       /* not a replica */
    at = put(put(at, 4, 1), 4, fetcher->response_bytes); /* the least and the most */
    at = put(at, 1, fetcher->committed_only);
    at = put_text(put(at, 4, 1), fetcher->topic);
    at = put(put(at, 4, 1), 4, fetcher->partition);
    at = put(put(at, 8, fetcher->next), 4, fetcher->response_bytes);
    put(request, 4, at - request - 4);
    fetcher->asked = fetcher->next;
    fetcher->in_header = true;
    fetcher->unread = (int64_t)header_size(fetcher);
    fetcher->heard_at = steady_seconds();
    return send(fetcher->socket, request, at - request, MSG_NOSIGNAL | MSG_DONTWAIT) == at - request;
}

static bool take_header(KafkaFetcher *fetcher)
{
    const uint8_t *header = fetcher->pending.bytes, *own = header + header_size(fetcher) - PARTITION_HEADER;
    if (kafka_integer(own + AT_ERROR, 2))
        return false;
    fetcher->declined = kafka_integer(header + AT_THROTTLE, 4) || kafka_integer(own + AT_ABORTED, 4) > 0;
    fetcher->high = kafka_integer(own + AT_HIGH_WATERMARK, 8);
    if (fetcher->declined || fetcher->high < fetcher->next)
        return false;
    fetcher->end = kafka_integer(own + (fetcher->committed_only ? AT_STABLE_OFFSET : AT_HIGH_WATERMARK), 8);
    fetcher->unread = MAX(kafka_integer(own + AT_RECORD_BYTES, 4), 0);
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

/* Reads up to `wanted` bytes of the response. With MSG_TRUNC the kernel drops them without a copy. */
static FetchStatus receive(KafkaFetcher *fetcher, size_t wanted, int flags)
{
    FetchBuffer *pending = &fetcher->pending;
    wanted = MIN(wanted, (size_t)fetcher->unread);
    if (!reserve(pending, wanted))
        return FETCH_GIVEN_UP;
    ssize_t got = recv(fetcher->socket, pending->bytes + pending->length, wanted, flags | MSG_DONTWAIT);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return steady_seconds() - fetcher->heard_at > SILENCE_SECONDS + fetcher->wait_ms / 1000
                   ? FETCH_GIVEN_UP
                   : FETCH_WAITING;
    if (got <= 0)
        return FETCH_GIVEN_UP;
    pending->length += flags ? 0 : got;
    fetcher->unread -= got;
    fetcher->heard_at = steady_seconds();
    return FETCH_READY;
}

/* What has been gathered for one read: `pending` starts with `whole` bytes of whole batches. */
typedef struct {
    size_t whole;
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
        fetcher->declined = !batch.plain;
        if (fetcher->declined || (first && gathered->epoch >= 0 && batch.epoch != gathered->epoch))
            return -1;
        if (there < batch.size)
            return batch.size - there;
        gathered->whole += batch.size;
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
    Gathered gathered = {0, fetcher->next, fetcher->epoch};
    FetchStatus status = FETCH_READY;
    while (status == FETCH_READY) {
        int64_t lacking = gather(fetcher, &gathered);
        bool cut_off = lacking > fetcher->unread;
        if (lacking < 0)
            status = FETCH_GIVEN_UP;
        else if (fetcher->unread == 0 || (!cut_off && gathered.whole && gathered.whole + lacking > enough))
            break;
        else if (cut_off)
            status = receive(fetcher, fetcher->unread, MSG_TRUNC);
        else
            status =
                receive(fetcher, MAX(lacking + KAFKA_BATCH_HEADER, MIN(SMALLEST_READ, (int64_t)enough)), 0);
    }
    if (gathered.whole)
        status = hand_out(fetcher, gathered, batches);
    else if (status == FETCH_READY)
        status = FETCH_WAITING;
    if (status == FETCH_GIVEN_UP || fetcher->unread > 0 || finish_response(fetcher))
        return status;
    /* These batches are still good. The next read fails. */
    shutdown(fetcher->socket, SHUT_RDWR);
    return status == FETCH_READY ? status : FETCH_GIVEN_UP;
}

FetchStatus kafka_fetcher_read(KafkaFetcher *fetcher, FetchBuffer *batches, size_t enough)
{
    while (fetcher->in_header) {
        FetchStatus status = receive(fetcher, fetcher->unread, 0);
        if (status != FETCH_READY)
            return status;
        if (fetcher->unread == 0 && !take_header(fetcher))
            return FETCH_GIVEN_UP;
    }
    return read_batches(fetcher, batches, enough);
}

static const char *setting(rd_kafka_t *client, const char *name, char value[FETCH_NAME_MAX])
{
    *value = '\0';
    rd_kafka_conf_get(rd_kafka_conf(client), name, value, &(size_t){FETCH_NAME_MAX});
    value[FETCH_NAME_MAX - 1] = '\0';
    return value;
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

static int connect_to(const rd_kafka_metadata_broker_t *broker)
{
    char port[16];
    snprintf(port, sizeof port, "%d", broker->port);
    struct addrinfo *places;
    if (getaddrinfo(broker->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &places) != 0)
        return -1;
    int fd = -1;
    for (const struct addrinfo *place = places; place && fd < 0; place = place->ai_next) {
        fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (fd < 0)
            continue;
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){CONNECT_SECONDS, 0},
                   sizeof(struct timeval));
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        if (connect(fd, place->ai_addr, place->ai_addrlen) != 0) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(places);
    return fd;
}

KafkaFetcher *kafka_fetcher_open(rd_kafka_t *client, const rd_kafka_metadata_t *metadata, int32_t partition,
                                 int64_t offset)
{
    char value[FETCH_NAME_MAX];
    const rd_kafka_metadata_broker_t *leader = find_leader(metadata, partition);
    if (!leader || strcmp(setting(client, "security.protocol", value), "plaintext") != 0 ||
        strcmp(setting(client, "check.crcs", value), "false") != 0 || *setting(client, "client.rack", value))
        return NULL;
    KafkaFetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher)
        return NULL;
    *fetcher = (KafkaFetcher){.socket = connect_to(leader),
                              .next = offset,
                              .epoch = -1,
                              .end = -1,
                              .high = -1,
                              .partition = partition};
    snprintf(fetcher->topic, sizeof fetcher->topic, "%s", metadata->topics[0].topic);
    setting(client, "client.id", fetcher->client);
    fetcher->wait_ms = (int32_t)strtol(setting(client, "fetch.wait.max.ms", value), NULL, 10);
    fetcher->response_bytes = (int32_t)strtol(setting(client, "max.partition.fetch.bytes", value), NULL, 10);
    fetcher->committed_only = strcmp(setting(client, "isolation.level", value), "read_committed") == 0;
    if (fetcher->socket >= 0 && ask(fetcher))
        return fetcher;
    kafka_fetcher_close(fetcher);
    return NULL;
}

void kafka_fetcher_close(KafkaFetcher *fetcher)
{
    if (!fetcher)
        return;
    if (fetcher->socket >= 0)
        close(fetcher->socket);
    free(fetcher->pending.bytes);
    free(fetcher);
}
