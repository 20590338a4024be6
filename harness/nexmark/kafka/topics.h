/* The topics of one set of events. */
#pragma once

#include "harness/nexmark/events/origin.h"
#include "harness/nexmark/kafka/cluster.h"
#include "harness/nexmark/kafka/ledger.h"

/* Those that a run has made for itself. */
typedef struct {
    const Cluster *cluster;
    const char *results; /* the one that a live job writes to, or NULL */
    /* Private. */
    Strings made;
    Ledger ledger;
    struct Cleanup *cleanup;
} Topics;

/* Makes the topic unless it exists, and gives how many partitions it has; 0 on error. */
int assay_topic_ensure(const Cluster *cluster, const char *name, int partitions, Error *error);

/* Gives each table the topic PREFIX-TABLE, which stays. One that exists is used, provided that it is empty.
 */
bool assay_topics_claim(const Cluster *cluster, const char *prefix, const Origin *origin, int partitions,
                        Error *error);

/* Gives each a new one with a random part in its name, deleted when they are closed or the run is
 * interrupted. */
bool assay_topics_borrow(Topics *topics, const Cluster *cluster, const char *prefix, const Origin *origin,
                         int partitions, bool with_results, Error *error);

void assay_topics_close(Topics *topics); /* also after a failure; does nothing to a zeroed one */

rd_kafka_resp_err_t assay_topic_delete(const Cluster *cluster, const char *name, Error *error);

/* The number of messages that a topic holds, or -1 on error. */
int64_t assay_topic_size(const Cluster *cluster, const char *name, int partitions, Error *error);

/* A table's events are dealt to its partitions in turn, so that each partition's watermark keeps moving. The
 * table's `rows` must count the event. */
static inline int assay_topics_partition(const SourceTable *table)
{
    return (int)((table->rows - 1) % table->partitions);
}
