/* Reads topics from their start, with no consumer group, so that nothing is left on the broker. */
#include "harness/nexmark/kafka/consumer.h"

#include "harness/core/clock.h"
#include "harness/core/memory.h"
#include "harness/nexmark/kafka/skim.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define POLL_MS 20
#define SILENCE_LIMIT_MS 30000

typedef struct {
    const Cluster *cluster;
    Origin tables;
    rd_kafka_t *client;
    rd_kafka_queue_t *queue;
    rd_kafka_topic_t **handles;
} Consumer;

struct Collector {
    Consumer consumer;
    SourceTable results, *tables[1];
    FILE *file;
    Samples arrivals;
    pthread_t thread;
    bool running;
    atomic_bool stop;
    _Atomic int64_t count;
};

static bool open_consumer(Consumer *consumer, const Cluster *cluster, Origin tables, Error *error)
{
    /* Queues so deep that fetching never pauses: a full one costs a second's back-off. */
    static const char *const tuning[] = {
        "enable.auto.commit",
        "false",
        "queued.min.messages",
        "10000000",
        "queued.max.messages.kbytes",
        "2097151",
        "max.partition.fetch.bytes",
        "4194304",
        "fetch.wait.max.ms",
        "100",
        NULL,
    };
    *consumer = (Consumer){cluster, tables, .handles = KEEP_NEW(tables.count, rd_kafka_topic_t *)};
    consumer->client =
        assay_cluster_client(RD_KAFKA_CONSUMER, assay_cluster_configure(cluster, tuning, error), error);
    if (!consumer->client)
        return false;
    consumer->queue = rd_kafka_queue_new(consumer->client);
    for (size_t topic = 0; topic < tables.count; topic++) {
        rd_kafka_topic_t *handle = consumer->handles[topic] =
            rd_kafka_topic_new(consumer->client, tables.tables[topic]->topic, NULL);
        for (int partition = 0; partition < tables.tables[topic]->partitions; partition++)
            if (!handle || rd_kafka_consume_start_queue(handle, partition, 0, consumer->queue) != 0)
                return assay_fail(error, "cannot read the topic %s: %s", tables.tables[topic]->topic,
                                  rd_kafka_err2str(rd_kafka_last_error()));
    }
    return true;
}

static void close_consumer(Consumer *consumer)
{
    if (!consumer->client)
        return;
    for (size_t topic = 0; topic < consumer->tables.count; topic++) {
        if (!consumer->handles[topic])
            continue;
        for (int partition = 0; partition < consumer->tables.tables[topic]->partitions; partition++)
            rd_kafka_consume_stop(consumer->handles[topic], partition);
        rd_kafka_topic_destroy(consumer->handles[topic]);
    }
    rd_kafka_queue_destroy(consumer->queue);
    rd_kafka_destroy(consumer->client);
}

/* Tells a wait that is getting somewhere from one that is stuck. */
typedef struct {
    int64_t count;
    double changed_ms;
} Watch;

static bool still_moving(Watch *watch, int64_t count, const Cluster *cluster, Error *error)
{
    if (count != watch->count || watch->changed_ms == 0)
        *watch = (Watch){count, assay_clock_ms()};
    return assay_clock_ms() - watch->changed_ms < SILENCE_LIMIT_MS ||
           assay_fail(error, "Kafka at %s has stopped delivering messages", cluster->address);
}

static void keep_result(rd_kafka_message_t *message, void *context)
{
    Collector *collector = context;
    if (message->err)
        return;
    /* A message may hold several lines, and each needs its time. */
    double now_ms = assay_clock_ms();
    const char *text = message->len ? message->payload : "", *end = text + message->len;
    assay_samples_add(&collector->arrivals, now_ms);
    for (const char *at = text; (at = memchr(at, '\n', end - at)); at++)
        assay_samples_add(&collector->arrivals, now_ms);
    fwrite(text, 1, message->len, collector->file);
    putc('\n', collector->file);
    collector->count++;
}

static void *collect(void *argument)
{
    Collector *collector = argument;
    while (!collector->stop)
        rd_kafka_consume_callback_queue(collector->consumer.queue, POLL_MS, keep_result, collector);
    return NULL;
}

Collector *assay_collector_start(const Topics *topics, const char *path, Error *error)
{
    Collector *collector = assay_alloc(1, sizeof *collector);
    collector->results = (SourceTable){.topic = topics->results, .partitions = 1};
    collector->tables[0] = &collector->results;
    collector->file = fopen(path, "we");
    if (!collector->file) {
        assay_error_set(error, "cannot write %s: %m", path);
    } else if (open_consumer(&collector->consumer, topics->cluster, (Origin){.tables = collector->tables, 1},
                             error)) {
        collector->running = pthread_create(&collector->thread, NULL, collect, collector) == 0;
        if (collector->running)
            return collector;
        assay_error_set(error, "cannot start a thread");
    }
    assay_collector_free(collector);
    return NULL;
}

static void stop_thread(Collector *collector)
{
    collector->stop = true;
    if (collector->running)
        pthread_join(collector->thread, NULL);
    collector->running = false;
}

bool assay_collector_finish(Collector *collector, Samples *arrivals, Error *error)
{
    const Cluster *cluster = collector->consumer.cluster;
    int64_t size = assay_topic_size(cluster, collector->results.topic, 1, error);
    bool ok = size >= 0;
    for (Watch watch = {0}; ok && collector->count < size; assay_clock_sleep(POLL_MS))
        ok = still_moving(&watch, collector->count, cluster, error);
    stop_thread(collector);
    *arrivals = collector->arrivals;
    collector->arrivals = (Samples){0};
    return ok && ((fflush(collector->file) == 0 && !ferror(collector->file)) ||
                  assay_fail(error, "cannot keep the live results: %m"));
}

void assay_collector_free(Collector *collector)
{
    if (!collector)
        return;
    stop_thread(collector);
    close_consumer(&collector->consumer);
    if (collector->file)
        fclose(collector->file);
    assay_samples_free(&collector->arrivals);
    free(collector);
}

typedef struct {
    int64_t count;
    double first_ms;
} Tally;

static void count_message(rd_kafka_message_t *message, void *context)
{
    Tally *tally = context;
    if (!message->err && tally->count++ == 0)
        tally->first_ms = assay_clock_ms();
}

bool assay_topics_read_rate(const Cluster *cluster, const Origin *tables, int64_t events, double *rate,
                            Error *error)
{
    Consumer consumer;
    Tally tally = {0};
    if (assay_topics_skim(cluster, tables, events, rate))
        return true;
    bool ok = open_consumer(&consumer, cluster, *tables, error);
    for (Watch watch = {0}; ok && tally.count < events;
         ok = still_moving(&watch, tally.count, cluster, error))
        rd_kafka_consume_callback_queue(consumer.queue, POLL_MS, count_message, &tally);
    *rate = (double)events / (assay_clock_ms() - tally.first_ms) * 1000;
    close_consumer(&consumer);
    return ok;
}
