/* Sends events to Kafka on an open-loop schedule: falling behind never moves the time that an event is due.
 */
#include "harness/nexmark/kafka/producer.h"

#include "harness/core/clock.h"
#include "harness/core/memory.h"

#include <math.h>
#include <unistd.h>

#define RATE_TOLERANCE 0.02
#define LAST_CONFIRMATION_MS 50 /* which would otherwise count against a very short run */
#define SHORTEST_NAP_MS 0.25
#define POLL_EVERY 256
#define POLL_MS 10

typedef struct {
    const Cluster *cluster;
    const Origin *origin;
    Packing packing;
    Pace *pace;
    rd_kafka_t *client;
    rd_kafka_topic_t **handles; /* of each table */
    int64_t sent, confirmed;
    rd_kafka_resp_err_t failure;
} Producer;

static void on_delivery(rd_kafka_t *client, const rd_kafka_message_t *message, void *context)
{
    (void)client;
    Producer *producer = context;
    producer->confirmed += !message->err;
    if (message->err && !producer->failure)
        producer->failure = message->err;
}

static bool check(const Producer *producer, Error *error)
{
    return !producer->failure || assay_fail(error, "Kafka at %s did not take an event: %s",
                                            producer->cluster->address, rd_kafka_err2str(producer->failure));
}

static void await_confirmations(Producer *producer)
{
    while (!producer->failure && producer->confirmed < producer->sent)
        rd_kafka_flush(producer->client, POLL_MS);
}

static bool check_transaction(const Producer *producer, rd_kafka_error_t *failure, Error *error)
{
    if (!failure)
        return true;
    assay_error_set(error, "Kafka at %s did not take a transaction: %s", producer->cluster->address,
                    rd_kafka_error_string(failure));
    rd_kafka_error_destroy(failure);
    return false;
}

/* Whether no transaction is open, if there are any. */
static bool is_between_transactions(const Producer *producer)
{
    return producer->packing.transaction_events && producer->sent % producer->packing.transaction_events == 0;
}

static bool commit(Producer *producer, Error *error)
{
    return check_transaction(producer, rd_kafka_commit_transaction(producer->client, -1), error);
}

static bool send_event(void *context, const Event *event, Error *error)
{
    Producer *producer = context;
    Pace *pace = producer->pace;
    if (pace->rate && producer->sent > 0) {
        double early_ms = assay_pace_due(pace, producer->sent) - assay_clock_ms();
        if (early_ms > 0)
            assay_clock_sleep(fmax(early_ms, SHORTEST_NAP_MS));
    }
    if (is_between_transactions(producer) &&
        !check_transaction(producer, rd_kafka_begin_transaction(producer->client), error))
        return false;
    int partition = assay_topics_partition(producer->origin->tables[event->table]);
    while (!producer->failure &&
           rd_kafka_produce(producer->handles[event->table], partition, RD_KAFKA_MSG_F_COPY,
                            (void *)event->json, event->length, NULL, 0, NULL) != 0) {
        if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL)
            producer->failure = rd_kafka_last_error();
        rd_kafka_poll(producer->client, POLL_MS);
    }
    /* The first event pays for connecting, before the clock starts. */
    if (++producer->sent == 1) {
        await_confirmations(producer);
        pace->start_ms = assay_clock_ms();
    } else if (producer->sent % POLL_EVERY == 0) {
        rd_kafka_poll(producer->client, 0);
    }
    return check(producer, error) && (!is_between_transactions(producer) || commit(producer, error));
}

static bool open_producer(Producer *producer, Error *error)
{
    OWNED char *id = assay_format("%s-%d", producer->origin->tables[0]->topic, (int)getpid());
    /* Idempotence keeps each partition's order, and sends nothing twice, across a broker's restart. */
    const char *const tuning[] = {
        "enable.idempotence",
        "true",
        "message.timeout.ms",
        "30000",
        "compression.codec",
        producer->packing.codec,
        "linger.ms",
        producer->pace->rate ? "5" : "50",
        producer->packing.transaction_events ? "transactional.id" : NULL,
        id,
        NULL,
    };
    rd_kafka_conf_t *conf = assay_cluster_configure(producer->cluster, tuning, error);
    if (!conf)
        return false;
    rd_kafka_conf_set_dr_msg_cb(conf, on_delivery);
    rd_kafka_conf_set_opaque(conf, producer);
    producer->client = assay_cluster_client(RD_KAFKA_PRODUCER, conf, error);
    for (size_t table = 0; producer->client && !producer->failure && table < producer->origin->count;
         table++) {
        const struct rd_kafka_metadata *metadata;
        producer->handles[table] =
            rd_kafka_topic_new(producer->client, producer->origin->tables[table]->topic, NULL);
        producer->failure = producer->handles[table]
                                ? rd_kafka_metadata(producer->client, false, producer->handles[table],
                                                    &metadata, KAFKA_TIMEOUT_MS)
                                : rd_kafka_last_error();
        if (producer->handles[table] && !producer->failure)
            rd_kafka_metadata_destroy(metadata);
    }
    return producer->client && check(producer, error) &&
           (!producer->packing.transaction_events ||
            check_transaction(producer, rd_kafka_init_transactions(producer->client, 3 * KAFKA_TIMEOUT_MS),
                              error));
}

bool assay_topics_fill(const Cluster *cluster, const Origin *origin, Packing packing, Pace *pace,
                       uint64_t *digest, Error *error)
{
    OWNED rd_kafka_topic_t **handles = assay_alloc(origin->count, sizeof(rd_kafka_topic_t *));
    Producer producer = {cluster, origin, packing, pace, .handles = handles};
    bool ok = open_producer(&producer, error) &&
              assay_origin_play(origin, "sending to Kafka", send_event, &producer, digest, error);
    if (ok) {
        await_confirmations(&producer);
        double end_ms = assay_clock_ms();
        if (pace->rate)
            end_ms = fmax(end_ms, assay_pace_due(pace, producer.sent));
        pace->achieved_rate = (double)producer.sent / (end_ms - pace->start_ms) * 1000;
        ok = check(&producer, error) &&
             (!packing.transaction_events || is_between_transactions(&producer) || commit(&producer, error));
    }
    for (size_t table = 0; table < origin->count; table++)
        if (producer.handles[table])
            rd_kafka_topic_destroy(producer.handles[table]);
    if (producer.client)
        rd_kafka_destroy(producer.client);
    return ok;
}

bool assay_pace_kept(const Pace *pace, int64_t events)
{
    double planned_ms = (double)events * 1000 / (double)pace->rate,
           taken_ms = (double)events * 1000 / pace->achieved_rate;
    return taken_ms - planned_ms <= fmax(planned_ms * RATE_TOLERANCE, LAST_CONFIRMATION_MS);
}
