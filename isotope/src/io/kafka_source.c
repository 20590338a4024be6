/* Reads the partitions of a topic, each on its own so that they can be read in step. A partition comes
 * straight from its leader for as long as that is simple (common/kafka_fetch.h), and through librdkafka from
 * then on. Offsets live in checkpoints. A consumer group is only told about them, and never joined. */
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/kafka_chunk.h"
#include "io/kafka_client.h"

#define MOST_CONNECTIONS 128
#define USUAL_MESSAGE_BYTES 256
#define NUDGE_MS 5

typedef struct {
    KafkaFetcher *fetcher;
    rd_kafka_queue_t *queue; /* in place of the fetcher */
    int64_t next, end;       /* `end` is INT64_MAX while unbounded */
    int64_t written;         /* the highest end offset seen */
    bool caught_up;
    double waiting_since; /* 0 unless it is behind and its queue is empty */
} KafkaPartition;

typedef struct {
    Source base;
    const Endpoint *endpoint;
    KafkaClient *client, *group;
    rd_kafka_topic_t *topic;
    KafkaPartition *partitions;
    size_t claim_size, batch_bytes;
    int queue_signal;
    double down_since;
} KafkaSource;

static void release(void *resource)
{
    KafkaSource *source = resource;
    for (int p = 0; p < source->base.partition_count; p++) {
        kafka_fetcher_close(source->partitions[p].fetcher);
        if (!source->partitions[p].queue)
            continue;
        rd_kafka_consume_stop(source->topic, p);
        rd_kafka_queue_io_event_enable(source->partitions[p].queue, -1, NULL, 0);
        rd_kafka_queue_destroy(source->partitions[p].queue);
    }
    close(source->base.wakeup);
    close(source->queue_signal);
}

/* Only a change wakes the job: a partition that is ahead stays readable while it waits for another. */
static void watch(KafkaSource *source, int fd)
{
    if (fd < 0 || epoll_ctl(source->base.wakeup, EPOLL_CTL_ADD, fd,
                            &(struct epoll_event){.events = EPOLLIN | EPOLLET}) != 0)
        iso_raise_errno("cannot wait for Kafka");
}

/* Returns the first offset, and updates `written`. A partition may be between leaders for a moment. */
static int64_t query_offsets(KafkaSource *source, int p)
{
    int64_t first;
    rd_kafka_resp_err_t code;
    for (double start = iso_clock_steady_ms();
         (code = rd_kafka_query_watermark_offsets(source->client->handle, source->endpoint->name, p, &first,
                                                  &source->partitions[p].written, KAFKA_START_TIMEOUT_MS)) &&
         iso_clock_steady_ms() - start < KAFKA_START_TIMEOUT_MS;)
        rd_kafka_poll(source->client->handle, 100);
    iso_kafka_check(source->client, code, "find the ends of the topic");
    return first;
}

static Source *kafka_open(const Endpoint *endpoint, IoContext *io)
{
    KafkaSource *source = ISO_NEW(KafkaSource);
    *source =
        (KafkaSource){.base.type = &iso_kafka_source, .endpoint = endpoint, .batch_bytes = io->batch_bytes};
    source->claim_size = MIN(io->batch_bytes / USUAL_MESSAGE_BYTES + 1, LARGEST_CLAIM);
    source->client = iso_kafka_connect(
        RD_KAFKA_CONSUMER, endpoint, io,
        SETTINGS("fetch.wait.max.ms", "100", "fetch.error.backoff.ms", "100", "queued.min.messages", "8192",
                 "queued.max.messages.kbytes", "8192", "max.partition.fetch.bytes", "4194304",
                 "isolation.level", "read_committed"),
        SETTINGS("enable.partition.eof", "true", "auto.offset.reset", "error", "enable.auto.commit", "false",
                 "enable.auto.offset.store", "false", "auto.commit.enable", "false"));
    source->topic = iso_kafka_topic(source->client, endpoint->name, &source->base.partition_count);
    int count = source->base.partition_count;
    source->partitions = ISO_NEW_ARRAY(KafkaPartition, count);
    source->base.wakeup = epoll_create1(EPOLL_CLOEXEC);
    source->queue_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    iso_heap_defer(release, source);
    watch(source, source->queue_signal);

    int64_t *committed = ISO_NEW_ARRAY(int64_t, count);
    if (*endpoint->group)
        source->group =
            iso_kafka_connect(RD_KAFKA_CONSUMER, endpoint, io, SETTINGS("enable.auto.commit", "false"),
                              SETTINGS("group.id", endpoint->group));
    if (endpoint->startup == STARTUP_GROUP)
        iso_kafka_committed(source->group, endpoint->name, committed, count);
    for (int p = 0; p < count; p++) {
        KafkaPartition *partition = &source->partitions[p];
        int64_t first = query_offsets(source, p);
        partition->next = endpoint->startup == STARTUP_LATEST ? partition->written
                          : committed[p] > 0                  ? committed[p]
                                                              : first;
        partition->end = endpoint->bounded ? partition->written : INT64_MAX;
    }
    return &source->base;
}

static void start_queue(KafkaSource *source, int p)
{
    static const uint64_t one = 1;
    KafkaPartition *partition = &source->partitions[p];
    kafka_fetcher_close(partition->fetcher);
    partition->fetcher = NULL;
    partition->queue = rd_kafka_queue_new(source->client->handle);
    rd_kafka_queue_io_event_enable(partition->queue, source->queue_signal, &one, sizeof one);
    if (rd_kafka_consume_start_queue(source->topic, p, partition->next, partition->queue) != 0)
        iso_kafka_check(source->client, rd_kafka_last_error(), "read the topic");
}

/* Not at open, because a checkpoint may move the offsets. After one failure, no more connections are tried.
 */
static void kafka_start(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    const rd_kafka_metadata_t *metadata = NULL;
    bool direct =
        base->partition_count <= MOST_CONNECTIONS &&
        !rd_kafka_metadata(source->client->handle, false, source->topic, &metadata, KAFKA_START_TIMEOUT_MS);
    for (int p = 0; direct && p < base->partition_count; p++) {
        KafkaPartition *partition = &source->partitions[p];
        if (partition->next < partition->end)
            direct = (partition->fetcher =
                          kafka_fetcher_open(source->client->handle, metadata, p, partition->next));
    }
    if (metadata)
        rd_kafka_metadata_destroy(metadata);
    for (int p = 0; p < base->partition_count; p++) {
        if (source->partitions[p].fetcher)
            watch(source, source->partitions[p].fetcher->socket);
        else if (source->partitions[p].next < source->partitions[p].end)
            start_queue(source, p);
    }
}

/* Keeps the messages among what the queue gave, and returns the first error among the rest. */
static rd_kafka_resp_err_t sort_messages(KafkaPartition *partition, KafkaChunk *chunk, ssize_t count)
{
    rd_kafka_resp_err_t problem = RD_KAFKA_RESP_ERR_NO_ERROR;
    for (ssize_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = chunk->messages[i];
        /* The marker at the end of a partition steps over the offsets that transactions take up. */
        partition->caught_up = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (message->err && !partition->caught_up)
            problem = problem ? problem : message->err;
        else
            partition->next = MIN(message->offset + !message->err, partition->end);
        if (message->err || message->offset >= partition->end)
            rd_kafka_message_destroy(message);
        else
            chunk->messages[chunk->message_count++] = message;
    }
    return problem;
}

static Claim wait_status(KafkaSource *source, int p)
{
    KafkaPartition *partition = &source->partitions[p];
    int64_t first, written;
    if (!rd_kafka_get_watermark_offsets(source->client->handle, source->endpoint->name, p, &first, &written))
        partition->written = MAX(partition->written, written);
    if (partition->next >= partition->end)
        return CLAIM_END;
    if (!source->client->all_down && (partition->caught_up || partition->next >= partition->written))
        return CLAIM_IDLE;
    if (partition->waiting_since == 0)
        partition->waiting_since = iso_clock_steady_ms();
    return CLAIM_BEHIND;
}

static Claim claim_from_queue(KafkaSource *source, int p, KafkaChunk *chunk)
{
    KafkaPartition *partition = &source->partitions[p];
    /* Asking for no more than there is keeps the call from waiting. */
    size_t ready = rd_kafka_queue_length(partition->queue);
    ssize_t count = ready == 0 ? 0
                               : rd_kafka_consume_batch_queue(partition->queue, 100, chunk->messages,
                                                              MIN(ready, source->claim_size));
    rd_kafka_resp_err_t problem = sort_messages(partition, chunk, count);
    if (problem) {
        iso_kafka_chunk_clear(chunk);
        if (problem == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
            iso_raise(ISO_ERROR_SYSTEM,
                      "partition %d of \"%s\" no longer has offset %lld; its records were deleted before "
                      "they were read",
                      p, source->endpoint->name, (long long)partition->next);
        iso_kafka_check(source->client, problem,
                        iso_format("read partition %d of \"%s\"", p, source->endpoint->name));
    }
    if (chunk->message_count == 0)
        return wait_status(source, p);
    partition->waiting_since = 0;
    return CLAIM_READY;
}

static Claim kafka_claim(Source *base, int p, Chunk *chunk)
{
    KafkaSource *source = (KafkaSource *)base;
    KafkaPartition *partition = &source->partitions[p];
    KafkaFetcher *fetcher = partition->fetcher;
    if (partition->next >= partition->end)
        return CLAIM_END;
    if (!fetcher)
        return claim_from_queue(source, p, iso_kafka_chunk(chunk));
    FetchStatus status = kafka_fetcher_read(fetcher, &iso_kafka_chunk(chunk)->batches, source->batch_bytes);
    partition->written = MAX(partition->written, fetcher->end);
    if (status == FETCH_GIVEN_UP)
        start_queue(source, p);
    if (status != FETCH_READY)
        return partition->next < partition->written ? CLAIM_BEHIND : CLAIM_IDLE;
    chunk->offset = partition->next;
    partition->next = MIN(fetcher->next, partition->end);
    chunk->size = partition->next - chunk->offset;
    return CLAIM_READY;
}

static void kafka_fetch(Source *base, Chunk *chunk)
{
    iso_kafka_chunk_unpack(chunk, ((KafkaSource *)base)->endpoint->name);
}

static const char *kafka_locate(Source *base, const Chunk *chunk, uint64_t earlier, uint64_t line)
{
    (void)earlier;
    return iso_format("topic \"%s\", partition %d, offset %lld", ((KafkaSource *)base)->endpoint->name,
                      chunk->partition, (long long)chunk->kafka->lines.items[line].offset);
}

static void kafka_save(Source *base, int p, Buffer *out)
{
    const KafkaSource *source = (KafkaSource *)base;
    iso_put(out, source->partitions[p].next);
    iso_put(out, source->endpoint->bounded ? source->partitions[p].end : INT64_MAX);
}

static void kafka_load(Source *base, int p, Reader *reader, bool ended)
{
    KafkaSource *source = (KafkaSource *)base;
    KafkaPartition *partition = &source->partitions[p];
    partition->next = (int64_t)iso_get(reader);
    partition->end = (int64_t)iso_get(reader);
    if (partition->next > partition->written)
        iso_raise(ISO_ERROR_STATE, "partition %d of \"%s\" is shorter than what it read", p,
                  source->endpoint->name);
    if (ended && !source->endpoint->bounded && partition->next < partition->written)
        iso_raise(ISO_ERROR_STATE, "\"%s\" has grown since the job was drained and closed its windows",
                  source->endpoint->name);
}

static void watch_outage(KafkaSource *source, double now)
{
    int64_t first, written;
    if (source->down_since == 0)
        source->down_since = now;
    rd_kafka_resp_err_t code = rd_kafka_query_watermark_offsets(
        source->client->handle, source->endpoint->name, 0, &first, &written, 200);
    if (!code) {
        source->client->all_down = false;
        source->down_since = 0;
    } else if (now - source->down_since > KAFKA_OUTAGE_MS) {
        iso_kafka_check(source->client, code, "reach Kafka for two minutes");
    }
}

static void kafka_tend(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    double now = iso_clock_steady_ms();
    struct epoll_event events[MOST_CONNECTIONS + 1];
    epoll_wait(base->wakeup, events, ISO_LENGTH(events), 0); /* forgets what has woken the job */
    rd_kafka_poll(source->client->handle, 0);
    if (source->group)
        rd_kafka_poll(source->group->handle, 0);
    if (source->client->all_down) {
        watch_outage(source, now);
        return;
    }
    /* Once every queue was full, librdkafka sleeps for up to a second, unless another request wakes it. */
    for (int p = 0; p < base->partition_count; p++) {
        KafkaPartition *partition = &source->partitions[p];
        int64_t first, written;
        if (partition->waiting_since == 0 || now - partition->waiting_since < NUDGE_MS)
            continue;
        rd_kafka_query_watermark_offsets(source->client->handle, source->endpoint->name, p, &first, &written,
                                         1);
        partition->waiting_since = 0;
    }
}

static void kafka_drain(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    for (int p = 0; p < base->partition_count; p++) {
        query_offsets(source, p);
        source->partitions[p].end = MIN(source->partitions[p].end, source->partitions[p].written);
    }
}

static void kafka_report(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    if (!source->group || source->client->all_down)
        return;
    int64_t *offsets = ISO_NEW_ARRAY(int64_t, base->partition_count);
    for (int p = 0; p < base->partition_count; p++)
        offsets[p] = source->partitions[p].next;
    rd_kafka_topic_partition_list_t *list =
        iso_kafka_offsets(source->endpoint->name, offsets, base->partition_count);
    rd_kafka_commit(source->group->handle, list, false); /* a failure costs only an out-of-date lag figure */
    rd_kafka_topic_partition_list_destroy(list);
    iso_free(offsets);
}

const SourceType iso_kafka_source = {kafka_open,
                                     kafka_claim,
                                     kafka_fetch,
                                     kafka_locate,
                                     kafka_save,
                                     kafka_load,
                                     {[SOURCE_START] = kafka_start,
                                      [SOURCE_ROUND] = kafka_tend,
                                      [SOURCE_DRAIN] = kafka_drain,
                                      [SOURCE_REPORT] = kafka_report}};
