/* Writes each row as a message. With checkpoints, all of a job's Kafka sinks share one transactional
 * producer. Each transaction also commits its checkpoint's number, as an offset of a consumer group of the
 * job's own, so after a crash the broker can say which checkpoint matches its output. */
#include <sys/param.h>
#include <xxhash.h>

#include "base/clock.h"
#include "io/kafka_client.h"
#include "io/sink.h"
#include "json/encode.h"

#define LONGEST_TRANSACTION_MS 900000 /* the brokers' default limit */
#define RETRACTION "{\"" JSON_RETRACT_KEY "\":true,"
#define PRODUCER_DEFAULTS                                                                                    \
    SETTINGS("linger.ms", "1", "queue.buffering.max.kbytes", "16384", "enable.idempotence", "true")

typedef struct KafkaProducer {
    KafkaClient *client;
    const Endpoint *endpoint; /* the first sink's; the marker is an offset in its topic */
    const char *id;
    bool open;
} KafkaProducer;

typedef struct {
    Sink base;
    const Endpoint *endpoint;
    KafkaClient *client;
    rd_kafka_topic_t *topic;
    int partition_count;
} KafkaSink;

/* Returns whether the step must be tried again. */
static bool check_step(KafkaProducer *producer, rd_kafka_error_t *error, double start, const char *doing)
{
    if (!error)
        return false;
    bool again = rd_kafka_error_is_retriable(error) && iso_clock_steady_ms() - start < KAFKA_OUTAGE_MS;
    const char *cause = again ? NULL : iso_format("%s", rd_kafka_error_string(error));
    rd_kafka_error_destroy(error);
    if (!again)
        iso_raise(ISO_ERROR_SYSTEM, "cannot %s on %s: %s", doing, producer->client->servers, cause);
    return true;
}

static void begin(KafkaProducer *producer)
{
    check_step(producer, rd_kafka_begin_transaction(producer->client->handle), 0, "begin a transaction");
    producer->open = true;
}

/* An open transaction would hold up every reader of committed messages until it timed out. */
static void abort_open(void *resource)
{
    KafkaProducer *producer = resource;
    if (producer->open)
        rd_kafka_error_destroy(
            rd_kafka_abort_transaction(producer->client->handle, KAFKA_START_TIMEOUT_MS / 2));
}

static uint64_t kafka_recover(const Endpoint *endpoint, IoContext *io)
{
    KafkaProducer *producer = io->transactions = ISO_NEW(KafkaProducer);
    producer->endpoint = endpoint;
    producer->id = iso_format("isotope-%016llx", (unsigned long long)io->job_id);
    const char *timeout =
        iso_format("%lld", (long long)MIN(2 * io->checkpoint_ms + KAFKA_OUTAGE_MS, LONGEST_TRANSACTION_MS));
    if (io->checkpoint_ms > LONGEST_TRANSACTION_MS - KAFKA_OUTAGE_MS)
        iso_raise(
            ISO_ERROR_PLAN,
            "a transaction lasts from one checkpoint to the next, so their interval must be at most 13min");
    producer->client = iso_kafka_connect(RD_KAFKA_PRODUCER, endpoint, io, PRODUCER_DEFAULTS,
                                         SETTINGS("transactional.id", producer->id, "transaction.timeout.ms",
                                                  timeout, "delivery.report.only.error", "true"));
    iso_kafka_topic(producer->client, endpoint->name, &(int){0});
    iso_heap_defer(abort_open, producer);
    for (double start = iso_clock_steady_ms();
         check_step(producer, rd_kafka_init_transactions(producer->client->handle, KAFKA_START_TIMEOUT_MS),
                    start, "start transactions");)
        continue;
    begin(producer);

    KafkaClient *group =
        iso_kafka_connect(RD_KAFKA_CONSUMER, endpoint, io, SETTINGS("enable.auto.commit", "false"),
                          SETTINGS("group.id", producer->id, "isolation.level", "read_committed"));
    int64_t committed = 0;
    iso_kafka_committed(group, endpoint->name, &committed, 1);
    return MAX(committed, 0);
}

static void kafka_commit(IoContext *io, uint64_t checkpoint)
{
    KafkaProducer *producer = io->transactions;
    rd_kafka_t *handle = producer->client->handle;
    double start = iso_clock_steady_ms();
    rd_kafka_error_t *error;
    do {
        rd_kafka_topic_partition_list_t *marker =
            iso_kafka_offsets(producer->endpoint->name, &(int64_t){(int64_t)checkpoint}, 1);
        rd_kafka_consumer_group_metadata_t *group = rd_kafka_consumer_group_metadata_new(producer->id);
        error = rd_kafka_send_offsets_to_transaction(handle, marker, group, KAFKA_OUTAGE_MS);
        rd_kafka_consumer_group_metadata_destroy(group);
        rd_kafka_topic_partition_list_destroy(marker);
    } while (check_step(producer, error, start, "mark the transaction"));
    while (check_step(producer, rd_kafka_commit_transaction(handle, KAFKA_OUTAGE_MS), start,
                      "commit the transaction"))
        continue;
    begin(producer);
}

static Sink *kafka_open(const Endpoint *endpoint, IoContext *io, const uint64_t *position)
{
    (void)position;
    KafkaSink *sink = ISO_NEW(KafkaSink);
    *sink = (KafkaSink){{&iso_kafka_sink}, .endpoint = endpoint};
    if (io->transactions && strcmp(io->transactions->endpoint->servers, endpoint->servers) != 0)
        iso_raise(ISO_ERROR_PLAN,
                  "with checkpoints all Kafka sinks commit together, so they need the same bootstrapServers");
    sink->client = io->transactions ? io->transactions->client
                                    : iso_kafka_connect(RD_KAFKA_PRODUCER, endpoint, io, PRODUCER_DEFAULTS,
                                                        SETTINGS("delivery.report.only.error", "true"));
    sink->topic = iso_kafka_topic(sink->client, endpoint->name, &sink->partition_count);
    return &sink->base;
}

static void check_deliveries(KafkaSink *sink)
{
    rd_kafka_resp_err_t code = sink->client->delivery_error;
    if (code)
        iso_kafka_check(sink->client, code, iso_format("deliver to \"%s\"", sink->endpoint->name));
}

static Text take_line(Text *lines)
{
    Text line = {lines->bytes, (const char *)memchr(lines->bytes, '\n', lines->length) - lines->bytes};
    *lines = (Text){line.bytes + line.length + 1, lines->length - line.length - 1};
    return line;
}

/* Without a key, a retraction still has to follow its row into the same partition. */
static int32_t choose_partition(const KafkaSink *sink, Text row)
{
    if (sink->endpoint->keyed || !sink->endpoint->updating)
        return RD_KAFKA_PARTITION_UA;
    size_t skipped =
        strncmp(row.bytes, RETRACTION, MIN(row.length, strlen(RETRACTION))) == 0 ? strlen(RETRACTION) : 1;
    return (int32_t)(XXH3_64bits(row.bytes + skipped, row.length - skipped) % sink->partition_count);
}

static void kafka_write(Sink *base, Text lines)
{
    KafkaSink *sink = (KafkaSink *)base;
    while (lines.length) {
        Text key = sink->endpoint->keyed ? take_line(&lines) : (Text){0}, row = take_line(&lines);
        while (rd_kafka_produce(sink->topic, choose_partition(sink, row), RD_KAFKA_MSG_F_COPY,
                                (void *)row.bytes, row.length, key.bytes, key.length, NULL) != 0) {
            rd_kafka_resp_err_t code = rd_kafka_last_error();
            check_deliveries(sink);
            if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL)
                iso_kafka_check(sink->client, code, iso_format("write to \"%s\"", sink->endpoint->name));
            rd_kafka_poll(sink->client->handle, 1);
        }
    }
    rd_kafka_poll(sink->client->handle, 0);
    check_deliveries(sink);
}

static void kafka_finish(Sink *base)
{
    KafkaSink *sink = (KafkaSink *)base;
    iso_kafka_check(sink->client, rd_kafka_flush(sink->client->handle, KAFKA_OUTAGE_MS),
                    "deliver the last results");
    check_deliveries(sink);
}

const SinkType iso_kafka_sink = {kafka_open, kafka_write, kafka_finish, .recover = kafka_recover,
                                 .commit = kafka_commit};
