/* Writes each row as a message. */
#include <sys/param.h>
#include <xxhash.h>

#include "io/kafka_producer.h"
#include "json/encode.h"

#define RETRACTION "{\"" JSON_RETRACT_KEY "\":true,"

typedef struct {
    Sink base;
    const Endpoint *endpoint;
    KafkaProducer *producer;
    KafkaTopic *topic;
    rd_kafka_topic_t *handle;
    uint64_t partition_count; /* at the job's first start */
} KafkaSink;

static Sink *kafka_open(const Endpoint *endpoint, IoContext *io, Reader *saved)
{
    KafkaSink *sink = ISO_NEW(KafkaSink);
    *sink = (KafkaSink){{&iso_kafka_sink}, .endpoint = endpoint};
    sink->producer = iso_kafka_producer_for(endpoint, io, &sink->topic);
    KafkaClient *client = sink->producer->client;
    sink->handle = iso_kafka_handle(client, endpoint->name);
    iso_kafka_check(client, iso_kafka_learn(client, sink->handle, KAFKA_START_TIMEOUT_MS), "reach Kafka");
    sink->partition_count = sink->topic->partitions.count;
    if (saved && io->restored_format >= 2) {
        iso_kafka_topic_load(sink->topic, saved);
        uint64_t count = iso_get(saved);
        if (count == 0 || count > sink->partition_count)
            iso_raise_damaged();
        sink->partition_count = count;
    }
    return &sink->base;
}

static void kafka_save(Sink *base, Buffer *out)
{
    const KafkaSink *sink = (KafkaSink *)base;
    iso_kafka_topic_save(sink->topic, out);
    iso_put(out, sink->partition_count);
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
        iso_kafka_producer_send(sink->producer, sink->handle, choose_partition(sink, row), key, row);
    }
}

static void kafka_tend(Sink *base)
{
    iso_kafka_producer_tend(((KafkaSink *)base)->producer);
}

static void kafka_flush(Sink *base)
{
    iso_kafka_producer_flush(((KafkaSink *)base)->producer);
}

const SinkType iso_kafka_sink = {.open = kafka_open,
                                 .write = kafka_write,
                                 .tend = kafka_tend,
                                 .flush = kafka_flush,
                                 .save = kafka_save,
                                 .recover = iso_kafka_recover,
                                 .commit = iso_kafka_commit,
                                 .roll_back = iso_kafka_roll_back};
