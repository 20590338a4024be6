/* Fetches every partition at once, on one thread. */
#include "harness/nexmark/kafka/skim.h"

#include "common/kafka_fetch.h"
#include "harness/core/clock.h"
#include "harness/core/memory.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

#define PASSES 3 /* the first also warms the broker up */
#define READ_BYTES 262144
#define SILENCE_LIMIT_MS 5000

typedef struct {
    KafkaFetcher **fetchers;
    struct pollfd *sockets;
    int count;
} Skim;

static bool open_topic(Skim *skim, rd_kafka_t *client, const char *name, int partitions)
{
    rd_kafka_topic_t *topic = rd_kafka_topic_new(client, name, NULL);
    const rd_kafka_metadata_t *metadata = NULL;
    bool ok = topic && !rd_kafka_metadata(client, false, topic, &metadata, KAFKA_TIMEOUT_MS);
    for (int partition = 0; ok && partition < partitions; partition++) {
        KafkaFetcher *fetcher = kafka_fetcher_open(client, metadata, partition, 0);
        ok = fetcher != NULL;
        if (ok) {
            skim->sockets[skim->count] = (struct pollfd){fetcher->link.socket, POLLIN, 0};
            skim->fetchers[skim->count++] = fetcher;
        }
    }
    if (metadata)
        rd_kafka_metadata_destroy(metadata);
    if (topic)
        rd_kafka_topic_destroy(topic);
    return ok;
}

static int64_t count_records(FetchBuffer batches)
{
    int64_t records = 0;
    for (size_t at = 0; at < batches.length;) {
        KafkaBatch batch = kafka_batch_at(batches.bytes + at);
        records += batch.hidden ? 0 : batch.records;
        at += batch.size;
    }
    return records;
}

static bool drain(const Skim *skim, int64_t events)
{
    FetchBuffer batches = {0};
    FetchStatus status = FETCH_READY;
    double heard_ms = assay_clock_ms();
    while (events > 0 && status != FETCH_GIVEN_UP && assay_clock_ms() - heard_ms < SILENCE_LIMIT_MS) {
        bool any = false;
        for (int i = 0; i < skim->count && status != FETCH_GIVEN_UP; i++) {
            status = kafka_fetcher_read(skim->fetchers[i], &batches, READ_BYTES);
            events -= status == FETCH_READY ? count_records(batches) : 0;
            any |= status == FETCH_READY;
        }
        if (any)
            heard_ms = assay_clock_ms();
        else
            poll(skim->sockets, skim->count, SILENCE_LIMIT_MS);
    }
    free(batches.bytes);
    return events <= 0;
}

static bool pass(rd_kafka_t *client, const Origin *tables, int64_t events)
{
    size_t most = 0;
    for (size_t i = 0; i < tables->count; i++)
        most += tables->tables[i]->partitions;
    Skim skim = {assay_alloc(most, sizeof(KafkaFetcher *)), assay_alloc(most, sizeof(struct pollfd)), 0};
    bool ok = true;
    for (size_t i = 0; ok && i < tables->count; i++)
        ok = open_topic(&skim, client, tables->tables[i]->topic, tables->tables[i]->partitions);
    ok = ok && drain(&skim, events);
    for (int i = 0; i < skim.count; i++)
        kafka_fetcher_close(skim.fetchers[i]);
    free(skim.fetchers);
    free(skim.sockets);
    return ok;
}

bool assay_topics_skim(const Cluster *cluster, const Origin *tables, int64_t events, double *rate)
{
    static const char *const tuning[] = {"max.partition.fetch.bytes", "4194304", NULL};
    Error ignored;
    rd_kafka_t *client =
        assay_cluster_client(RD_KAFKA_CONSUMER, assay_cluster_configure(cluster, tuning, &ignored), &ignored);
    if (!client)
        return false;
    double best_ms = INFINITY;
    bool ok = true;
    for (int i = 0; ok && i < PASSES; i++) {
        double start_ms = assay_clock_ms();
        ok = pass(client, tables, events);
        best_ms = fmin(best_ms, assay_clock_ms() - start_ms);
    }
    rd_kafka_destroy(client);
    *rate = (double)events / best_ms * 1000;
    return ok;
}
