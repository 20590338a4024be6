/* The topics of one set of events. */
#pragma once

#include "harness/nexmark/events/event.h"
#include "harness/nexmark/kafka/cluster.h"
#include "harness/nexmark/kafka/ledger.h"

/* After the three streams comes the topic that a live job writes to. */
#define RESULTS_TOPIC STREAM_COUNT

typedef struct {
    const Cluster *cluster;
    int count;
    char *names[STREAM_COUNT + 1];
    int partitions[STREAM_COUNT + 1];

    /* Private. */
    bool ours[STREAM_COUNT + 1];
    Ledger ledger;
    struct Cleanup *cleanup;
} Topics;

/* PREFIX-person and the others, which stay. One that exists is used as it is, provided that it is empty. */
bool assay_topics_claim(Topics *topics, const Cluster *cluster, const char *prefix, int partitions,
                        Error *error);

/* New topics with a random part in their names, deleted when they are closed or the run is interrupted. */
bool assay_topics_borrow(Topics *topics, const Cluster *cluster, const char *prefix, int partitions,
                         bool with_results, Error *error);

void assay_topics_close(Topics *topics); /* also after a failure; does nothing to a zeroed one */

rd_kafka_resp_err_t assay_topic_delete(const Cluster *cluster, const char *name, Error *error);

/* The number of messages that a topic holds, or -1 on error. */
int64_t assay_topics_size(const Topics *topics, int topic, Error *error);

/* A stream's events are dealt to its partitions in turn, so that each partition's watermark keeps moving. */
static inline int assay_topics_partition(int partitions, int64_t index_in_stream)
{
    return (int)(index_in_stream % partitions);
}
