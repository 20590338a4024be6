/* Each transaction also commits its checkpoint's number, as an offset of a consumer group of the job's own,
 * so after a crash the broker can say which checkpoint matches its output. */
#include "io/kafka_producer.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/clock.h"
#include "io/kafka_group.h"
#include "value/nested.h"

#define LONGEST_TRANSACTION_MS 900000 /* the brokers' default limit */
#define STOP_GRACE_MS 6000 /* how long a job that should stop still waits for a broker that does nothing */
#define SLICE_MS 200
#define LAST_ABORT_MS 2000

static KafkaProducer *new_producer(const Endpoint *endpoint, const IoContext *io, const char *const *required)
{
    KafkaProducer *producer = ISO_NEW(KafkaProducer);
    *producer =
        (KafkaProducer){io, endpoint, .headers = iso_kafka_headers_type(),
                        .tending = PTHREAD_MUTEX_INITIALIZER, .backlog.lock = PTHREAD_MUTEX_INITIALIZER};
    producer->client =
        iso_kafka_connect(RD_KAFKA_PRODUCER, endpoint, io,
                          SETTINGS("linger.ms", "1", "queue.buffering.max.kbytes", "16384",
                                   "enable.idempotence", "true", "partitioner", "murmur2_random"),
                          required);
    return producer;
}

static KafkaTopic *watch(KafkaProducer *producer, const Endpoint *endpoint)
{
    for (size_t i = 0; i < producer->topics.count; i++)
        if (strcmp(producer->topics.items[i]->name, endpoint->name) == 0)
            return producer->topics.items[i];
    /* A producer's question is what has the broker make a topic. */
    if (iso_kafka_settings(endpoint)->creates)
        iso_kafka_check(producer->client,
                        iso_kafka_learn(producer->client, iso_kafka_handle(producer->client, endpoint->name),
                                        KAFKA_START_TIMEOUT_MS),
                        "reach Kafka");
    KafkaTopic *topic = iso_kafka_topic_open(endpoint, producer->io);
    ISO_APPEND(producer->topics, topic);
    return topic;
}

static bool are_alike(const KafkaSettings *a, const KafkaSettings *b)
{
    bool alike = strcmp(a->servers, b->servers) == 0 && a->properties.count == b->properties.count;
    for (size_t i = 0; alike && i < a->properties.count; i++)
        alike = strcmp(a->properties.items[i], b->properties.items[i]) == 0;
    return alike;
}

KafkaProducer *iso_kafka_producer_for(const Endpoint *endpoint, const IoContext *io, KafkaTopic **topic)
{
    if (io->transactions &&
        !are_alike(iso_kafka_settings(io->transactions->endpoint), iso_kafka_settings(endpoint)))
        iso_raise(ISO_ERROR_PLAN, "with checkpoints all Kafka sinks commit together, so they need the same "
                                  "bootstrapServers and properties");
    KafkaProducer *producer =
        io->transactions ? io->transactions
                         : new_producer(endpoint, io, SETTINGS("delivery.report.only.error", "true"));
    *topic = watch(producer, endpoint);
    return producer;
}

/* Another try would meet the same refusal. */
static bool is_lasting(rd_kafka_resp_err_t code)
{
    return code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE || code == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
           code == RD_KAFKA_RESP_ERR_INVALID_RECORD || code == RD_KAFKA_RESP_ERR_INVALID_MSG ||
           code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
           code == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
}

static void check_fatal(const KafkaProducer *producer)
{
    char cause[512];
    rd_kafka_resp_err_t code = rd_kafka_fatal_error(producer->client->handle, cause, sizeof cause);
    if (code == RD_KAFKA_RESP_ERR__FENCED || code == RD_KAFKA_RESP_ERR_PRODUCER_FENCED ||
        code == RD_KAFKA_RESP_ERR_INVALID_PRODUCER_EPOCH)
        iso_raise(ISO_ERROR_SYSTEM,
                  "this job is fenced on %s: another has started from a copy of its state folder, or it "
                  "stood still "
                  "until its transaction timed out",
                  producer->client->servers);
    if (code)
        iso_raise(ISO_ERROR_SYSTEM, "cannot write to Kafka on %s: %s", producer->client->servers, cause);
}

static _Noreturn void fail(KafkaProducer *producer, rd_kafka_resp_err_t code, const char *doing,
                           const char *cause)
{
    check_fatal(producer);
    if (producer->id && !is_lasting(code) && !is_lasting(producer->client->delivery_error))
        producer->abortable = true;
    iso_raise(ISO_ERROR_SYSTEM, "cannot %s on %s: %s", doing, producer->client->servers, cause);
}

static void check_deliveries(KafkaProducer *producer)
{
    rd_kafka_poll(producer->client->handle, 0);
    rd_kafka_resp_err_t code = producer->client->delivery_error;
    if (code)
        fail(producer, code,
             producer->topics.count == 1 ? iso_format("deliver to \"%s\"", producer->endpoint->name)
                                         : "deliver results",
             iso_kafka_explain(producer->client, code));
}

/* A thread that raises keeps the lock, and the job ends. */
static void tend_topics(KafkaProducer *producer)
{
    if (pthread_mutex_trylock(&producer->tending) != 0)
        return;
    for (size_t i = 0; i < producer->topics.count; i++)
        iso_kafka_topic_tend(producer->topics.items[i]);
    pthread_mutex_unlock(&producer->tending);
}

void iso_kafka_producer_tend(KafkaProducer *producer)
{
    check_deliveries(producer);
    tend_topics(producer);
}

/* Zero but for `doing` at first. It starts again whenever messages get through. */
typedef struct {
    const char *doing;
    double since_ms, stopped_ms;
    int undelivered;
    bool told;
} Wait;

/* Raises when the job has waited long enough. A partition that is out of reach is named by its topic before
 * that. */
static void keep_waiting(KafkaProducer *producer, Wait *wait)
{
    tend_topics(producer);
    double now = iso_clock_steady_ms();
    int undelivered = rd_kafka_outq_len(producer->client->handle);
    if (wait->since_ms == 0 || undelivered < wait->undelivered)
        wait->since_ms = now;
    wait->undelivered = undelivered;
    if (*producer->io->stop_asked && wait->stopped_ms == 0)
        wait->stopped_ms = now;
    if (wait->stopped_ms != 0 && now - MAX(wait->stopped_ms, wait->since_ms) > STOP_GRACE_MS)
        iso_kafka_check(producer->client, RD_KAFKA_RESP_ERR__TIMED_OUT,
                        iso_format("%s before the stop", wait->doing));
    if (now - wait->since_ms > KAFKA_OUTAGE_MS + 2 * KAFKA_REQUEST_MS)
        iso_kafka_check(producer->client, RD_KAFKA_RESP_ERR__TIMED_OUT,
                        iso_format("%s for two minutes", wait->doing));
    if (now - wait->since_ms > 2 * NOTICE_AFTER_MS && !wait->told) {
        iso_notify(producer->io, "waiting to %s on %s; the job ends if that lasts two minutes", wait->doing,
                   producer->client->servers);
        wait->told = true;
    }
}

/* librdkafka owns the headers once it has taken the message. */
static rd_kafka_resp_err_t produce(KafkaProducer *producer, const KafkaMessage *message)
{
    NestedReader reader = iso_nested_open(producer->headers, message->headers);
    rd_kafka_headers_t *headers = reader.count ? rd_kafka_headers_new(reader.count / 2) : NULL;

    while (reader.position < reader.count) {
        Value name = iso_nested_next(&reader), value = iso_nested_next(&reader);
        rd_kafka_header_add(headers, name.cell.text.length ? name.cell.text.bytes : "",
                            (ssize_t)name.cell.text.length,
                            value.null               ? NULL
                            : value.cell.text.length ? value.cell.text.bytes
                                                     : "",
                            (ssize_t)value.cell.text.length);
    }
    rd_kafka_resp_err_t code = rd_kafka_producev(
        producer->client->handle, RD_KAFKA_VTYPE_RKT, message->topic, RD_KAFKA_VTYPE_PARTITION,
        message->partition, RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_VALUE,
        message->value.bytes, message->value.length, RD_KAFKA_VTYPE_KEY, message->key.bytes,
        message->key.length, RD_KAFKA_VTYPE_TIMESTAMP, message->timestamp, RD_KAFKA_VTYPE_HEADERS, headers,
        RD_KAFKA_VTYPE_END);
    if (code && headers)
        rd_kafka_headers_destroy(headers);
    return code;
}

static void send_now(void *context, const KafkaMessage *message)
{
    KafkaProducer *producer = context;
    Wait wait = {.doing = "deliver results"};
    for (rd_kafka_resp_err_t code; (code = produce(producer, message));) {
        check_deliveries(producer);
        if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL)
            fail(producer, code, iso_format("write to \"%s\"", rd_kafka_topic_name(message->topic)),
                 iso_kafka_explain(producer->client, code));
        keep_waiting(producer, &wait);
        rd_kafka_poll(producer->client->handle, 1);
    }
}

void iso_kafka_producer_send(KafkaProducer *producer, const KafkaMessage *message)
{
    if (!iso_kafka_backlog_hold(&producer->backlog, message, producer->io))
        send_now(producer, message);
}

void iso_kafka_producer_flush(KafkaProducer *producer)
{
    for (Wait wait = {.doing = "deliver the last results"};
         rd_kafka_flush(producer->client->handle, SLICE_MS);) {
        check_deliveries(producer);
        keep_waiting(producer, &wait);
    }
    check_deliveries(producer);
}

/* Returns whether the step of a transaction must be tried again. */
static bool check_step(KafkaProducer *producer, rd_kafka_error_t *error, Wait *wait)
{
    if (!error)
        return false;
    rd_kafka_resp_err_t code = rd_kafka_error_code(error);
    bool again = rd_kafka_error_is_retriable(error), abortable = rd_kafka_error_txn_requires_abort(error);
    char cause[512];
    snprintf(cause, sizeof cause, "%s", rd_kafka_error_string(error));
    rd_kafka_error_destroy(error);
    if (abortable)
        fail(producer, code, wait->doing, cause);
    check_fatal(producer);
    if (!again)
        iso_raise(ISO_ERROR_SYSTEM, "cannot %s on %s: %s", wait->doing, producer->client->servers, cause);
    keep_waiting(producer, wait);
    return true;
}

static void begin(KafkaProducer *producer)
{
    for (Wait wait = {.doing = "begin a transaction"};
         check_step(producer, rd_kafka_begin_transaction(producer->client->handle), &wait);)
        continue;
    producer->open = true;
}

/* An open transaction would hold up every reader of committed messages until it timed out. */
static void abort_open(void *resource)
{
    KafkaProducer *producer = resource;
    if (producer->marker)
        iso_kafka_marker_abandon(producer->marker, producer->client);
    if (producer->open && producer->client->handle)
        rd_kafka_error_destroy(rd_kafka_abort_transaction(producer->client->handle, LAST_ABORT_MS));
}

static Committed read_marker(KafkaTopic *topic, const char *group, bool stable)
{
    const GroupOffset *marker = iso_kafka_group_read(topic, group, stable, 1);
    return marker->offset < 0 ? (Committed){0} : (Committed){marker->offset, marker->note};
}

Committed iso_kafka_recover(const Endpoint *endpoint, IoContext *io, uint64_t newest)
{
    const char *id = iso_format("isotope-%016llx", (unsigned long long)io->job_id);
    const char *timeout =
        iso_format("%lld", (long long)MIN(2 * io->checkpoint_ms + KAFKA_OUTAGE_MS, LONGEST_TRANSACTION_MS));
    if (io->checkpoint_ms > LONGEST_TRANSACTION_MS - KAFKA_OUTAGE_MS)
        iso_raise(
            ISO_ERROR_PLAN,
            "a transaction lasts from one checkpoint to the next, so their interval must be at most 13min");
    KafkaProducer *producer = io->transactions =
        new_producer(endpoint, io,
                     SETTINGS("transactional.id", id, "transaction.timeout.ms", timeout,
                              "delivery.report.only.error", "true"));
    producer->id = id;
    KafkaTopic *topic = watch(producer, endpoint);
    /* An old copy of a state folder must not fence the job that has gone on from it. */
    Committed ahead = newest ? read_marker(topic, id, false) : (Committed){0};
    if (ahead.number > newest)
        return ahead;
    iso_heap_defer(abort_open, producer);
    for (Wait wait = {.doing = "start transactions"};
         check_step(producer, rd_kafka_init_transactions(producer->client->handle, SLICE_MS), &wait);)
        continue;
    begin(producer);
    return newest ? read_marker(topic, id, true) : ahead;
}

static rd_kafka_error_t *mark(KafkaProducer *producer, uint64_t checkpoint, Wait *wait)
{
    producer->marker = iso_kafka_marker_send(producer->client, producer->id, producer->endpoint->name,
                                             (Committed){checkpoint, producer->io->run_id});
    rd_kafka_error_t *error;
    while (!iso_kafka_marker_await(producer->marker, SLICE_MS, &error))
        keep_waiting(producer, wait);
    producer->marker = NULL;
    return error;
}

void iso_kafka_commit(IoContext *io, uint64_t checkpoint)
{
    KafkaProducer *producer = io->transactions;
    Wait wait = {.doing = "commit the transaction"};
    while (check_step(producer, mark(producer, checkpoint, &wait), &wait))
        continue;
    while (check_step(producer, rd_kafka_commit_transaction(producer->client->handle, SLICE_MS), &wait))
        continue;
    begin(producer);
    iso_kafka_backlog_release(&producer->backlog, send_now, producer);
}

/* The abort fails if another job has taken over, which a restart would otherwise fence in its turn. */
bool iso_kafka_roll_back(IoContext *io)
{
    KafkaProducer *producer = io->transactions;
    if (!producer || !producer->abortable)
        return false;
    for (Wait wait = {.doing = "abort the transaction"};
         check_step(producer, rd_kafka_abort_transaction(producer->client->handle, SLICE_MS), &wait);)
        continue;
    producer->open = false;
    return true;
}
