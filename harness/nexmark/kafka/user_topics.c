/* The topics of `assay up kafka --topics`. */
#include "common/count.h"
#include "harness/core/progress.h"
#include "harness/nexmark/kafka/topics.h"
#include "harness/nexmark/nexmark.h"
#include "harness/nexmark/settings.h"

#include <string.h>

static bool create(const Cluster *cluster, const char *item, int64_t partitions, Error *error)
{
    const char *colon = strchr(item, ':');
    OWNED char *name = assay_format("%.*s", (int)strcspn(item, ":"), item);
    if (colon &&
        !(common_count_parse(colon + 1, &partitions) && partitions >= 1 && partitions <= MAX_PARTITIONS))
        return assay_fail(error,
                          "--topics takes NAME or NAME:PARTITIONS, with from 1 to %d partitions, not \"%s\"",
                          MAX_PARTITIONS, item);
    int found = assay_topic_ensure(cluster, name, partitions ? (int)partitions : DEFAULT_PARTITIONS, error);
    return found && (!partitions || found == partitions ||
                     assay_fail(error, "the topic %s exists with %d partitions, not %d", name, found,
                                (int)partitions));
}

bool assay_nexmark_create_topics(const char *address, const TextList *topics, int64_t partitions,
                                 Error *error)
{
    Cluster cluster;
    bool ok = assay_cluster_open(&cluster, address, NULL, KAFKA_TIMEOUT_MS, error);
    for (int i = 0; ok && i < topics->count; i++)
        ok = create(&cluster, topics->items[i], partitions, error);
    assay_cluster_close(&cluster);
    return ok;
}
