/* Reads the partitions of a topic, each through a queue of its own so that they can be read in step.
 * Offsets live in checkpoints. A consumer group is only told about them, and never joined. */
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/kafka_client.h"
#include "io/source.h"

#define LARGEST_CLAIM 4096
#define USUAL_MESSAGE_BYTES 256
#define NUDGE_MS 5

typedef struct {
    rd_kafka_queue_t *queue; /* NULL until the first claim */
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
    size_t claim_size;
    double down_since;
} KafkaSource;

static void release(void *resource)
{
    KafkaSource *source = resource;
    for (int p = 0; p < source->base.partition_count; p++) {
        if (!source->partitions[p].queue)
            continue;
        rd_kafka_consume_stop(source->topic, p);
        rd_kafka_queue_io_event_enable(source->partitions[p].queue, -1, NULL, 0);
        rd_kafka_queue_destroy(source->partitions[p].queue);
    }
    close(source->base.wakeup);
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
    *source = (KafkaSource){.base.type = &iso_kafka_source, .endpoint = endpoint};
    source->claim_size = MIN(io->batch_bytes / USUAL_MESSAGE_BYTES + 1, LARGEST_CLAIM);
    source->client = iso_kafka_connect(
        RD_KAFKA_CONSUMER, endpoint, io,
        SETTINGS("fetch.wait.max.ms", "100", "fetch.error.backoff.ms", "100", "queued.min.messages", "8192",
                 "queued.max.messages.kbytes", "8192", "isolation.level", "read_committed"),
        SETTINGS("enable.partition.eof", "true", "auto.offset.reset", "error", "enable.auto.commit", "false",
                 "enable.auto.offset.store", "false", "auto.commit.enable", "false"));
    source->topic = iso_kafka_topic(source->client, endpoint->name, &source->base.partition_count);
    int count = source->base.partition_count;
    source->partitions = ISO_NEW_ARRAY(KafkaPartition, count);
    source->base.wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (source->base.wakeup < 0)
        iso_raise_errno("cannot make an eventfd");
    iso_heap_defer(release, source);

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

/* Not at open, because a checkpoint may move the offsets. */
static void start_fetching(KafkaSource *source)
{
    static const uint64_t one = 1;
    for (int p = 0; p < source->base.partition_count; p++) {
        KafkaPartition *partition = &source->partitions[p];
        if (partition->queue || partition->next >= partition->end)
            continue;
        partition->queue = rd_kafka_queue_new(source->client->handle);
        rd_kafka_queue_io_event_enable(partition->queue, source->base.wakeup, &one, sizeof one);
        if (rd_kafka_consume_start_queue(source->topic, p, partition->next, partition->queue) != 0)
            iso_kafka_check(source->client, rd_kafka_last_error(), "read the topic");
    }
}

/* Keeps the messages among what the queue gave, and returns the first error among the rest. */
static rd_kafka_resp_err_t sort_messages(KafkaPartition *partition, Chunk *chunk, ssize_t count)
{
    rd_kafka_resp_err_t problem = RD_KAFKA_RESP_ERR_NO_ERROR;
    for (ssize_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = chunk->messages.items[i];
        /* The marker at the end of a partition steps over the offsets that transactions take up. */
        partition->caught_up = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (message->err && !partition->caught_up)
            problem = problem ? problem : message->err;
        else
            partition->next = MIN(message->offset + !message->err, partition->end);
        if (message->err || message->offset >= partition->end)
            rd_kafka_message_destroy(message);
        else
            chunk->messages.items[chunk->messages.count++] = message;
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

static void destroy_messages(Chunk *chunk)
{
    for (size_t i = 0; i < chunk->messages.count; i++)
        rd_kafka_message_destroy(chunk->messages.items[i]);
    chunk->messages.count = 0;
}

static Claim kafka_claim(Source *base, int p, Chunk *chunk)
{
    KafkaSource *source = (KafkaSource *)base;
    KafkaPartition *partition = &source->partitions[p];
    if (partition->next >= partition->end)
        return CLAIM_END;
    if (!partition->queue)
        start_fetching(source);
    if (!chunk->messages.items)
        chunk->messages.items = ISO_NEW_ARRAY(void *, LARGEST_CLAIM);
    /* Asking for no more than there is keeps the call from waiting. */
    size_t ready = rd_kafka_queue_length(partition->queue);
    ssize_t count = ready == 0 ? 0
                               : rd_kafka_consume_batch_queue(partition->queue, 100,
                                                              (rd_kafka_message_t **)chunk->messages.items,
                                                              MIN(ready, source->claim_size));
    rd_kafka_resp_err_t problem = sort_messages(partition, chunk, count);
    if (problem) {
        destroy_messages(chunk);
        if (problem == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
            iso_raise(ISO_ERROR_SYSTEM,
                      "partition %d of \"%s\" no longer has offset %lld; its records were deleted before "
                      "they were read",
                      p, source->endpoint->name, (long long)partition->next);
        iso_kafka_check(source->client, problem,
                        iso_format("read partition %d of \"%s\"", p, source->endpoint->name));
    }
    if (chunk->messages.count == 0)
        return wait_status(source, p);
    partition->waiting_since = 0;
    return CLAIM_READY;
}

/* A message becomes one line. Its own line feeds become tabs, which JSON allows and forbids in the same
 * places. */
static void kafka_fetch(Source *base, Chunk *chunk)
{
    (void)base;
    iso_chunk_begin(chunk);
    chunk->message_offsets.count = 0;
    for (size_t i = 0; i < chunk->messages.count; i++) {
        const rd_kafka_message_t *message = chunk->messages.items[i];
        char *line = iso_buffer_reserve(&chunk->buffer, message->len + 1), *end = line + message->len;
        iso_buffer_append(&chunk->buffer, message->payload, message->len);
        while ((line = memchr(line, '\n', end - line)))
            *line = '\t';
        *end = '\n';
        chunk->buffer.length++;
        ISO_APPEND(chunk->message_offsets, message->offset);
    }
    destroy_messages(chunk);
    iso_chunk_end(chunk, JSON_PADDING);
}

static const char *kafka_locate(Source *base, const Chunk *chunk, uint64_t earlier, uint64_t line)
{
    (void)earlier;
    return iso_format("topic \"%s\", partition %d, offset %lld", ((KafkaSource *)base)->endpoint->name,
                      chunk->partition, (long long)chunk->message_offsets.items[line]);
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
    eventfd_read(base->wakeup, &(eventfd_t){0});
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

const SourceType iso_kafka_source = {kafka_open, kafka_claim, kafka_fetch, kafka_locate, kafka_save,
                                     kafka_load, kafka_tend,  kafka_drain, kafka_report};
