/* Reads the partitions of a topic, each on its own so that they can be read in step. This decides where each
 * starts and ends. Offsets live in checkpoints; a consumer group is only told about them. */
#include <sys/epoll.h>
#include <sys/param.h>

#include "base/clock.h"
#include "io/kafka_bounds.h"
#include "io/kafka_partition.h"

#define MOST_CONNECTIONS 128
#define MOST_CONNECTING_MS 5000 /* they are made in turn, and a distant broker's handshakes add up */

typedef struct {
    Source base;
    const Endpoint *endpoint;
    KafkaConsumer *consumer;
    KafkaTopic *topic;
    const KafkaSettings *settings;
    Type headers;
    KafkaGroup *group;
    ISO_LIST(KafkaPartition *) partitions;
    int64_t *first, *high; /* per partition, when the source was opened */
    int started, ended;    /* counts of partitions */
    double drained_ms;     /* 0, or when a drain was asked for */
    bool complete;         /* it takes no further partitions */
    bool restored;
    ISO_LIST(GroupOffset) marked; /* per partition, at the latest checkpoint */
} KafkaSource;

static KafkaPartition *add_partition(KafkaSource *source)
{
    KafkaPartition *partition = iso_kafka_partition_new(source->consumer, source->base.partition_count++);
    ISO_APPEND(source->partitions, partition);
    return partition;
}

/* An open transaction's rows come after the latest offset, and before the end of a bounded read. */
static Source *kafka_open(const Endpoint *endpoint, IoContext *io)
{
    KafkaSource *source = ISO_NEW(KafkaSource);
    KafkaConsumer *consumer = iso_kafka_consumer_open(endpoint, io);
    KafkaTopic *topic = consumer->topic;
    const KafkaSettings *settings = iso_kafka_settings(endpoint);
    bool bounded = settings->end.kind != AT_NOWHERE;
    *source = (KafkaSource){{&iso_kafka_source, .live = !bounded, .wakeup = consumer->wakeup},
                            endpoint,
                            consumer,
                            topic,
                            settings,
                            iso_kafka_headers_type(),
                            .complete = bounded};
    int count = (int)topic->partitions.count;
    if (*settings->group)
        source->group = iso_kafka_group_new(topic, settings->group);
    source->first = iso_kafka_topic_offsets(topic, OFFSET_FIRST);
    const int64_t *stable =
        settings->start.kind == AT_EARLIEST ? NULL : iso_kafka_topic_offsets(topic, OFFSET_STABLE);
    const GroupOffset *start =
        iso_kafka_bound_find(topic, settings->group, &settings->start, count, source->first, stable);
    source->high = iso_kafka_topic_offsets(topic, OFFSET_HIGH);
    const GroupOffset *end = bounded ? iso_kafka_bound_find(topic, settings->group, &settings->end, count,
                                                            source->first, source->high)
                                     : NULL;
    for (int p = 0; p < count; p++) {
        KafkaPartition *partition = add_partition(source);
        partition->next = start[p].offset;
        partition->epoch = start[p].epoch;
        partition->end = end ? end[p].offset : INT64_MAX;
        topic->partitions.items[p].high = source->high[p];
    }
    return &source->base;
}

static void destroy_metadata(void *metadata)
{
    rd_kafka_metadata_destroy(metadata);
}

/* After one failure, no more direct connections are tried. The survey's client is connected, and the
 * consumer's would first wait out librdkafka's pause between two connections. */
static void start_partitions(KafkaSource *source)
{
    const rd_kafka_metadata_t *metadata = NULL;
    if (!rd_kafka_metadata(source->topic->client->handle, false, source->topic->handle, &metadata,
                           KAFKA_REQUEST_MS))
        iso_heap_defer(destroy_metadata, (void *)metadata);
    bool direct = source->base.partition_count <= MOST_CONNECTIONS;
    double deadline_ms = iso_clock_steady_ms() + MOST_CONNECTING_MS;
    for (; source->started < source->base.partition_count; source->started++) {
        KafkaPartition *partition = source->partitions.items[source->started];
        if (partition->next < partition->end)
            direct = iso_kafka_partition_start(
                partition, direct && iso_clock_steady_ms() < deadline_ms ? metadata : NULL);
    }
}

/* Not at open, because a checkpoint may move the offsets. */
static void kafka_start(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    for (int p = 0; p < base->partition_count && !source->restored; p++) {
        KafkaPartition *partition = source->partitions.items[p];
        if (partition->next < 0 || partition->end < 0)
            iso_raise(ISO_ERROR_SYSTEM, "the group \"%s\" has no offset for partition %d of \"%s\"%s",
                      source->settings->group, p, source->endpoint->name,
                      partition->next < 0 ? "; set 'properties.auto.offset.reset' to 'earliest' or 'latest', "
                                            "or choose another 'scan.startup.mode'"
                                          : " to end at");
        iso_kafka_partition_check(partition, source->first[p], source->high[p], ISO_ERROR_SYSTEM);
    }
    start_partitions(source);
}

static Claim kafka_claim(Source *base, int p, Chunk *chunk)
{
    KafkaSource *source = (KafkaSource *)base;
    KafkaPartition *partition = source->partitions.items[p];
    /* Until a drain knows the end, the partition stays where it is, to be compared with that. */
    if (source->drained_ms != 0 && partition->end == INT64_MAX)
        return CLAIM_BLOCKED;
    Claim claim = iso_kafka_partition_claim(partition, chunk);
    source->topic->partitions.items[p].ended = claim == CLAIM_END;
    source->ended += claim == CLAIM_END;
    return claim;
}

static bool kafka_is_quiet(Source *base, int p, double since)
{
    KafkaSource *source = (KafkaSource *)base;
    const PartitionNews *news = &source->topic->partitions.items[p];
    bool quiet = news->seen_ms >= since && news->prompt && news->high <= source->partitions.items[p]->next;
    source->topic->wanted |= !quiet;
    return quiet;
}

static void kafka_fetch(Source *base, Chunk *chunk)
{
    const KafkaSource *source = (KafkaSource *)base;
    iso_kafka_chunk_unpack(chunk, source->endpoint, source->headers);
}

static Value kafka_attribute(Source *base, const Chunk *chunk, int number, uint64_t record, Arena *arena)
{
    (void)arena;
    return iso_kafka_chunk_attribute(chunk, ((KafkaSource *)base)->endpoint->name, number, record);
}

static const char *kafka_locate(Source *base, const Chunk *chunk, uint64_t earlier, uint64_t line)
{
    (void)earlier;
    return iso_format("topic \"%s\", partition %d, offset %lld", ((KafkaSource *)base)->endpoint->name,
                      chunk->partition, (long long)chunk->kafka->offsets.items[line]);
}

static const char *kafka_describe(Source *base, int p)
{
    return iso_format("partition %d of \"%s\"", p, ((KafkaSource *)base)->endpoint->name);
}

static int64_t kafka_lag(Source *base, int p)
{
    const KafkaSource *source = (KafkaSource *)base;

    return MAX(0, source->topic->partitions.items[p].high - source->partitions.items[p]->next);
}

static void kafka_save(Source *base, int p, Buffer *out)
{
    const KafkaSource *source = (KafkaSource *)base;
    const KafkaPartition *partition = source->partitions.items[p];
    iso_put(out, partition->next);
    iso_put(out, source->settings->end.kind != AT_NOWHERE ? partition->end : INT64_MAX);
    iso_put(out, partition->epoch);
    iso_kafka_topic_save(source->topic, out);
}

static bool kafka_load(Source *base, int p, Reader *reader, bool ended)
{
    KafkaSource *source = (KafkaSource *)base;
    KafkaPartition *partition = source->partitions.items[p];
    source->restored = true;
    partition->next = reader ? (int64_t)iso_get(reader) : 0;
    partition->end = reader ? (int64_t)iso_get(reader) : ended && !base->live ? 0 : partition->end;
    partition->epoch = -1;
    if (reader && source->topic->io->restored_format >= 2) {
        partition->epoch = (int32_t)iso_get(reader);
        iso_kafka_topic_load(source->topic, reader);
    }
    if (partition->next < partition->end)
        iso_kafka_partition_check(partition, source->first[p], source->high[p], ISO_ERROR_STATE);
    return partition->next < MIN(partition->end, source->high[p]);
}

/* Each partition ends where the first survey after the drain sees it end. */
static void find_ends(KafkaSource *source)
{
    source->complete |= source->topic->known_ms >= source->drained_ms;
    for (int p = 0; p < source->base.partition_count; p++) {
        KafkaPartition *partition = source->partitions.items[p];
        const PartitionNews *news = &source->topic->partitions.items[p];
        if (partition->end != INT64_MAX)
            continue;
        if (news->seen_ms < source->drained_ms) {
            source->topic->wanted |= news->lost_ms == 0;
            continue;
        }
        iso_kafka_partition_check(partition, 0, news->high, ISO_ERROR_SYSTEM);
        partition->end = MAX(news->high, partition->next);
    }
}

static void kafka_tend(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    struct epoll_event events[MOST_CONNECTIONS + 1];
    epoll_wait(base->wakeup, events, ISO_LENGTH(events), 0); /* forgets what has woken the job */
    rd_kafka_poll(source->consumer->client->handle, 0);
    if (source->group)
        iso_kafka_group_tend(source->group);
    if (source->ended == base->partition_count)
        return;
    iso_kafka_topic_tend(source->topic);
    for (size_t p = base->partition_count; p < source->topic->partitions.count; p++) {
        if (source->complete)
            source->topic->partitions.items[p].ended = true;
        else
            add_partition(source);
    }
    if (source->started < base->partition_count)
        start_partitions(source);
    if (source->drained_ms != 0)
        find_ends(source);
}

static void kafka_drain(Source *base)
{
    ((KafkaSource *)base)->drained_ms = iso_clock_steady_ms();
}

static void kafka_mark(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;

    source->marked.count = 0;
    for (size_t p = 0; p < source->partitions.count; p++)
        ISO_APPEND(source->marked, (GroupOffset){source->partitions.items[p]->next,
                                                 .epoch = source->partitions.items[p]->epoch});
}

static void kafka_report(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;

    if (!source->group)
        return;

    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)source->marked.count);
    for (int p = 0; p < (int)source->marked.count; p++) {
        rd_kafka_topic_partition_t *item = rd_kafka_topic_partition_list_add(list, source->endpoint->name, p);

        item->offset = source->marked.items[p].offset;
        rd_kafka_topic_partition_set_leader_epoch(item, source->marked.items[p].epoch);
    }
    iso_kafka_group_commit(source->group, list);
}

/* Whether nothing but the group says where the next run starts. */
static bool relies_on_group(const KafkaSource *source)
{
    return source->settings->start.kind == AT_GROUP && !source->topic->io->checkpoint_ms;
}

static void kafka_finish(Source *base)
{
    KafkaSource *source = (KafkaSource *)base;
    kafka_mark(base);
    kafka_report(base);
    const char *failure = source->group ? iso_kafka_group_finish(source->group) : NULL;
    if (failure && relies_on_group(source) && !*source->topic->io->stop_asked)
        iso_raise(ISO_ERROR_SYSTEM, "%s; the results were written, and the next run would repeat them",
                  failure);
    if (failure)
        iso_notify(source->topic->io, "%s%s", failure,
                   relies_on_group(source) ? "; the next run reads the same rows again" : "");
}

static void kafka_abandon(Source *base)
{
    const KafkaSource *source = (KafkaSource *)base;
    if (source->group)
        iso_notify(
            source->topic->io,
            "no offsets were committed to the group \"%s\", since the effect of some rows was not kept",
            source->settings->group);
}

const SourceType iso_kafka_source = {.name = "topic",
                                     .open = kafka_open,
                                     .claim = kafka_claim,
                                     .fetch = kafka_fetch,
                                     .attribute = kafka_attribute,
                                     .locate = kafka_locate,
                                     .describe = kafka_describe,
                                     .lag = kafka_lag,
                                     .save = kafka_save,
                                     .load = kafka_load,
                                     .is_quiet = kafka_is_quiet,
                                     .on = {[SOURCE_START] = kafka_start,
                                            [SOURCE_ROUND] = kafka_tend,
                                            [SOURCE_DRAIN] = kafka_drain,
                                            [SOURCE_MARK] = kafka_mark,
                                            [SOURCE_REPORT] = kafka_report,
                                            [SOURCE_FINISH] = kafka_finish,
                                            [SOURCE_ABANDON] = kafka_abandon}};
