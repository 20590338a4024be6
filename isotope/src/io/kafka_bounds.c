/* Each kind of bound is as in Flink's connector. */
#include "io/kafka_bounds.h"

#include <sys/param.h>

static void take_listed(const KafkaTopic *topic, const KafkaBound *bound, GroupOffset *offsets, int count)
{
    for (size_t i = 0; i < bound->offsets.count; i++) {
        PartitionOffset listed = bound->offsets.items[i];

        if (listed.partition >= count)
            iso_raise(ISO_ERROR_SYSTEM, "an offset is given for partition %lld, but \"%s\" has only %d",
                      (long long)listed.partition, topic->name, count);
        offsets[listed.partition] = (GroupOffset){listed.offset, .epoch = -1};
    }
}

GroupOffset *iso_kafka_bound_find(KafkaTopic *topic, const char *group, const KafkaBound *bound, int count,
                                  const int64_t *first, const int64_t *latest)
{
    bool chosen = bound->kind == AT_GROUP || bound->kind == AT_OFFSETS;
    KafkaBoundKind end = chosen ? bound->otherwise : bound->kind;
    const int64_t *timed =
        bound->kind == AT_TIMESTAMP ? iso_kafka_topic_offsets_at(topic, bound->millis) : NULL;
    GroupOffset *offsets = chosen && *group ? iso_kafka_group_read(topic, group, true, count) : NULL;

    if (!offsets) {
        offsets = ISO_NEW_ARRAY(GroupOffset, count);
        for (int p = 0; p < count; p++)
            offsets[p].offset = -1;
    }
    take_listed(topic, bound, offsets, count);
    for (int p = 0; p < count; p++) {
        if (offsets[p].offset >= 0)
            continue;
        offsets[p].epoch = -1;
        offsets[p].offset = timed                ? MIN(timed[p], latest[p])
                            : end == AT_EARLIEST ? first[p]
                            : end == AT_LATEST   ? latest[p]
                                                 : -1;
    }
    return offsets;
}
