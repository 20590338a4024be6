/* Reads one partition, and says why when it has nothing to give. */
#include "io/kafka_partition.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"

#define USUAL_MESSAGE_BYTES 256

/* For this long the job does not wait for a partition that has gone over to librdkafka, so that the others
 * can go with it. One at a time, each would wait for the end of librdkafka's open fetch. */
#define HANDOVER_MS 20
#define LONGEST_STEP_MS 50 /* a longer time between two claims is the job's own delay */

/* Only a change wakes the job: a partition that is ahead stays readable while it waits for another. */
static void watch(KafkaConsumer *consumer, int fd)
{
    if (fd < 0 || epoll_ctl(consumer->wakeup, EPOLL_CTL_ADD, fd,
                            &(struct epoll_event){.events = EPOLLIN | EPOLLET}) != 0)
        iso_raise_errno("cannot wait for Kafka");
}

static void release_consumer(void *resource)
{
    const KafkaConsumer *consumer = resource;
    close(consumer->wakeup);
    close(consumer->queue_signal);
}

KafkaConsumer *iso_kafka_consumer_open(const Endpoint *endpoint, const IoContext *io)
{
    KafkaConsumer *consumer = ISO_NEW(KafkaConsumer);

    consumer->wakeup = epoll_create1(EPOLL_CLOEXEC);
    consumer->queue_signal = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    iso_heap_defer(release_consumer, consumer);
    watch(consumer, consumer->queue_signal);
    consumer->client = iso_kafka_connect(
        RD_KAFKA_CONSUMER, endpoint, io,
        SETTINGS("fetch.wait.max.ms", "100", "fetch.error.backoff.ms", "100", "fetch.queue.backoff.ms", "2",
                 "queued.min.messages", "8192", "queued.max.messages.kbytes", "8192",
                 "max.partition.fetch.bytes", "4194304", "isolation.level", "read_committed",
                 "auto.offset.reset",
                 iso_kafka_settings(endpoint)->reset ? iso_kafka_settings(endpoint)->reset : "error"),
        SETTINGS("enable.partition.eof", "true", "enable.auto.commit", "false", "enable.auto.offset.store",
                 "false", "auto.commit.enable", "false"));
    consumer->handle = iso_kafka_handle(consumer->client, endpoint->name);
    consumer->topic = iso_kafka_topic_open(endpoint, io);

    /* librdkafka gives each choice by its oldest name. */
    char reset[16] = "";
    rd_kafka_conf_get(rd_kafka_conf(consumer->client->handle), "auto.offset.reset", reset,
                      &(size_t){sizeof reset});
    consumer->reset = strcmp(reset, "smallest") == 0  ? RESET_EARLIEST
                      : strcmp(reset, "largest") == 0 ? RESET_LATEST
                                                      : RESET_NEVER;
    return consumer;
}

static void release_partition(void *resource)
{
    KafkaPartition *partition = resource;
    kafka_fetcher_close(partition->fetcher);
    if (!partition->queue)
        return;
    rd_kafka_consume_stop(partition->consumer->handle, partition->index);
    rd_kafka_queue_io_event_enable(partition->queue, -1, NULL, 0);
    rd_kafka_queue_destroy(partition->queue);
}

KafkaPartition *iso_kafka_partition_new(KafkaConsumer *consumer, int index)
{
    KafkaPartition *partition = ISO_NEW(KafkaPartition);
    *partition = (KafkaPartition){consumer, index, .end = INT64_MAX, .epoch = -1};
    iso_heap_defer(release_partition, partition);
    return partition;
}

static PartitionNews *news_of(const KafkaPartition *partition)
{
    return &partition->consumer->topic->partitions.items[partition->index];
}

/* Raises, or says that the partition goes on at `offset` if the user asked for a reset. */
static void report_gap(const KafkaPartition *partition, bool expired, int64_t offset, IsoStatus status)
{
    const KafkaConsumer *consumer = partition->consumer;
    char *gap = iso_format(
        expired ? "partition %d of \"%s\" no longer has offset %lld; its records were deleted before "
                  "they were read"
                : "partition %d of \"%s\" was truncated below offset %lld, so it has lost records "
                  "that had been read",
        partition->index, consumer->topic->name, (long long)partition->next);
    if (consumer->reset == RESET_NEVER)
        iso_raise(status, "%s; to go on all the same, set auto.offset.reset=earliest in --kafka-config", gap);
    iso_notify(consumer->topic->io, "%s; going on at offset %lld, as auto.offset.reset asks", gap,
               (long long)offset);
    iso_free(gap);
}

/* With an epoch, a reset goes back only to where the logs part, which librdkafka finds. */
void iso_kafka_partition_check(KafkaPartition *partition, int64_t first, int64_t high, IsoStatus status)
{
    OffsetReset reset = partition->consumer->reset;
    bool expired = partition->next < first;
    if (!expired && (partition->next <= high || (reset != RESET_NEVER && partition->epoch >= 0)))
        return;
    int64_t offset = reset == RESET_LATEST ? high : first;
    report_gap(partition, expired, offset, status);
    partition->next = offset;
    partition->epoch = -1;
}

static rd_kafka_topic_partition_list_t *list_position(const KafkaPartition *partition)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, partition->consumer->topic->name, partition->index)->offset =
        partition->next;
    rd_kafka_topic_partition_set_leader_epoch(list->elems, partition->epoch);
    return list;
}

static void raise_problem(KafkaPartition *partition, rd_kafka_resp_err_t problem)
{
    KafkaConsumer *consumer = partition->consumer;
    iso_kafka_topic_verify(consumer->topic);
    if (problem == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET)
        report_gap(partition,
                   partition->next < iso_kafka_topic_offsets(consumer->topic, OFFSET_FIRST)[partition->index],
                   -1, ISO_ERROR_SYSTEM);
    iso_kafka_check(consumer->client, problem,
                    iso_format("read partition %d of \"%s\"", partition->index, consumer->topic->name));
}

/* Only a seek takes an epoch. librdkafka then asks the leader whether its log still leads up to that offset.
 */
static void start_queue(KafkaPartition *partition)
{
    static const uint64_t one = 1;
    KafkaConsumer *consumer = partition->consumer;
    partition->caught_up = false;
    partition->queue = rd_kafka_queue_new(consumer->client->handle);
    rd_kafka_queue_io_event_enable(partition->queue, consumer->queue_signal, &one, sizeof one);
    if (rd_kafka_consume_start_queue(consumer->handle, partition->index, partition->next, partition->queue) !=
        0)
        iso_kafka_check(consumer->client, rd_kafka_last_error(), "read the topic");
    if (partition->epoch < 0)
        return;
    rd_kafka_topic_partition_list_t *position = list_position(partition);
    rd_kafka_error_t *error =
        rd_kafka_seek_partitions(consumer->client->handle, position, KAFKA_START_TIMEOUT_MS);
    rd_kafka_resp_err_t code = error ? rd_kafka_error_code(error) : position->elems->err;
    rd_kafka_error_destroy(error);
    rd_kafka_topic_partition_list_destroy(position);
    /* Its first fetch was quicker than the seek, and found the offset gone. The seek has dropped that error.
     */
    if (code == RD_KAFKA_RESP_ERR__STATE && consumer->reset == RESET_NEVER)
        raise_problem(partition, RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET);
    iso_kafka_check(consumer->client, code, "read the topic");
}

bool iso_kafka_partition_start(KafkaPartition *partition, const rd_kafka_metadata_t *metadata)
{
    KafkaConsumer *consumer = partition->consumer;
    if (metadata)
        partition->fetcher =
            kafka_fetcher_open(consumer->client->handle, metadata, partition->index, partition->next);
    if (!partition->fetcher) {
        if (!consumer->has_asked)
            iso_kafka_learn(consumer->client, consumer->handle, KAFKA_REQUEST_MS);
        consumer->has_asked = true;
        start_queue(partition);
        return false;
    }
    partition->fetcher->epoch = partition->epoch;
    watch(consumer, partition->fetcher->link.socket);
    return true;
}

/* As of librdkafka's last fetch; negative before the first. */
static void fetched_range(const KafkaPartition *partition, int64_t *first, int64_t *high)
{
    *first = *high = -1;
    rd_kafka_get_watermark_offsets(partition->consumer->client->handle, partition->consumer->topic->name,
                                   partition->index, first, high);
}

/* Compaction and transactions leave gaps too, but only within the log. */
static void note_reset(const KafkaPartition *partition, int64_t offset)
{
    int64_t first, high;
    fetched_range(partition, &first, &high);
    if (offset < partition->next || (partition->next < first && offset >= first))
        report_gap(partition, offset > partition->next, offset, ISO_ERROR_SYSTEM);
}

/* Keeps the messages among what the queue gave, and returns the first error among the rest. Whether the topic
 * or the partition is really gone is for the survey to say. */
static rd_kafka_resp_err_t sort_messages(KafkaPartition *partition, KafkaChunk *chunk, ssize_t count)
{
    rd_kafka_resp_err_t problem = RD_KAFKA_RESP_ERR_NO_ERROR;
    for (ssize_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = chunk->messages[i];
        rd_kafka_resp_err_t code = message->err;
        partition->caught_up = code == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (!code || partition->caught_up) {
            if (partition->consumer->reset && message->offset != partition->next &&
                partition->next < partition->end)
                note_reset(partition, message->offset);
            partition->next = MIN(message->offset + !code, partition->end);
        } else if (!problem && code != RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION &&
                   code != RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC &&
                   code != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
            problem = code;
        }
        if (code || message->offset >= partition->end)
            rd_kafka_message_destroy(message);
        else
            chunk->messages[chunk->message_count++] = message;
    }
    if (chunk->message_count)
        partition->epoch = rd_kafka_message_leader_epoch(chunk->messages[chunk->message_count - 1]);
    return problem;
}

/* librdkafka hides the markers that end transactions, and says that the partition has no more only after a
 * further fetch has waited in vain. Its position shows at once that a fetch ended with one, as a stable log
 * does. */
static void step_over_markers(KafkaPartition *partition)
{
    rd_kafka_topic_partition_list_t *position = list_position(partition);
    rd_kafka_position(partition->consumer->client->handle, position);
    int64_t first, high, offset = position->elems->offset;
    fetched_range(partition, &first, &high);
    if (offset > partition->next && offset <= high) {
        partition->next = MIN(offset, partition->end);
        partition->epoch = rd_kafka_topic_partition_get_leader_epoch(position->elems);
        partition->caught_up = true;
    }
    rd_kafka_topic_partition_list_destroy(position);
}

static bool take_from_queue(KafkaPartition *partition, KafkaChunk *chunk)
{
    size_t most = MIN(partition->consumer->topic->io->batch_bytes / USUAL_MESSAGE_BYTES + 1, LARGEST_CLAIM);
    if (rd_kafka_queue_length(partition->queue) == 0)
        return false;
    ssize_t count = rd_kafka_consume_batch_queue(partition->queue, 0, chunk->messages, most);
    rd_kafka_resp_err_t problem = sort_messages(partition, chunk, count);
    if (problem) {
        iso_kafka_chunk_clear(chunk);
        raise_problem(partition, problem);
    }
    if (rd_kafka_queue_length(partition->queue) == 0)
        step_over_markers(partition);
    return chunk->message_count > 0;
}

static bool take_from_fetcher(KafkaPartition *partition, Chunk *chunk)
{
    KafkaFetcher *fetcher = partition->fetcher;
    FetchStatus status = kafka_fetcher_read(fetcher, &iso_kafka_chunk(chunk)->batches,
                                            partition->consumer->topic->io->batch_bytes);
    if (status == FETCH_READY) {
        chunk->offset = partition->next;
        partition->next = MIN(fetcher->next, partition->end);
        partition->epoch = fetcher->epoch;
        chunk->size = partition->next - chunk->offset;
    }
    partition->caught_up = status != FETCH_GIVEN_UP && fetcher->end >= 0 && partition->next >= fetcher->end;
    if (status != FETCH_GIVEN_UP)
        return status == FETCH_READY;
    partition->given_up_ms = iso_clock_steady_ms();
    if (fetcher->declined)
        start_queue(partition);
    kafka_fetcher_close(fetcher);
    partition->fetcher = NULL;
    return false;
}

/* The survey reaches the partition and sees more in it, yet nothing comes. */
static void wait_for_records(KafkaPartition *partition, bool in_transaction)
{
    KafkaConsumer *consumer = partition->consumer;
    double now = iso_clock_steady_ms();
    partition->waited_ms += MIN(now - partition->looked_ms, LONGEST_STEP_MS);
    partition->looked_ms = now;
    if (in_transaction) {
        if (partition->waited_ms > NOTICE_AFTER_MS && !consumer->transaction_told)
            iso_notify(consumer->topic->io,
                       "partition %d of \"%s\" waits for an open transaction at offset %lld",
                       partition->index, consumer->topic->name, (long long)partition->next);
        consumer->transaction_told |= partition->waited_ms > NOTICE_AFTER_MS;
        partition->waited_ms = MIN(partition->waited_ms, NOTICE_AFTER_MS);
        return;
    }
    if (partition->waited_ms < (partition->wait_told ? KAFKA_OUTAGE_MS : 3 * NOTICE_AFTER_MS))
        return;
    const char *doing =
        iso_format("fetch from partition %d of \"%s\"", partition->index, consumer->topic->name);
    if (partition->wait_told)
        iso_kafka_check(consumer->client, RD_KAFKA_RESP_ERR__TIMED_OUT,
                        iso_format("%s for two minutes", doing));
    iso_notify(consumer->topic->io, "cannot %s; the job ends if that lasts two minutes: %s", doing,
               iso_kafka_explain(consumer->client, RD_KAFKA_RESP_ERR__TIMED_OUT));
    partition->wait_told = true;
}

static Claim explain_nothing(KafkaPartition *partition)
{
    int64_t first, fetched_high = partition->fetcher ? partition->fetcher->high : -1;
    if (partition->queue)
        fetched_range(partition, &first, &fetched_high);
    if (partition->next >= partition->end)
        return CLAIM_END;
    if (!iso_kafka_topic_answers(partition->consumer->topic, partition->index) ||
        iso_clock_steady_ms() - partition->given_up_ms < HANDOVER_MS)
        return CLAIM_BLOCKED;
    if (!partition->fetcher && !partition->queue)
        return CLAIM_BEHIND;
    if (partition->next >= MAX(fetched_high, news_of(partition)->high)) {
        partition->waited_ms = 0;
        return CLAIM_IDLE;
    }
    wait_for_records(partition, partition->caught_up && partition->next < fetched_high);
    return partition->caught_up ? CLAIM_BLOCKED : CLAIM_BEHIND;
}

Claim iso_kafka_partition_claim(KafkaPartition *partition, Chunk *chunk)
{
    KafkaTopic *topic = partition->consumer->topic;
    if (partition->next >= partition->end)
        return CLAIM_END;
    if (!iso_kafka_topic_is_current(topic))
        return iso_kafka_topic_answers(topic, partition->index) ? CLAIM_BEHIND : CLAIM_BLOCKED;
    /* A fetcher also fails when its topic is deleted, so librdkafka goes on only once a survey has seen the
     * partition. */
    if (partition->given_up_ms != 0 && !partition->queue) {
        if (news_of(partition)->seen_ms >= partition->given_up_ms)
            start_queue(partition);
        else
            topic->wanted |= news_of(partition)->lost_ms == 0;
    }
    if (partition->fetcher ? !take_from_fetcher(partition, chunk)
                           : !partition->queue || !take_from_queue(partition, iso_kafka_chunk(chunk)))
        return explain_nothing(partition);
    news_of(partition)->heard = true;
    partition->waited_ms = 0;
    partition->wait_told = false;
    return CLAIM_READY;
}
