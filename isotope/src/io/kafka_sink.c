/* Writes each row as a message. */
#include <xxhash.h>

#include "io/kafka_producer.h"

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

static void kafka_prepare(Sink *base, bool last)
{
    (void)last;
    ((KafkaSink *)base)->producer->backlog.holding = true;
}

static void kafka_save(Sink *base, Buffer *out)
{
    const KafkaSink *sink = (KafkaSink *)base;
    iso_kafka_topic_save(sink->topic, out);
    iso_put(out, sink->partition_count);
}

/* Without a key, a retraction still has to follow its row into the same partition. Released jobs left a
 * value's first byte out of the hash. */
static int32_t choose_partition(const KafkaSink *sink, Text retracted, Text value)
{
    if (iso_kafka_settings(sink->endpoint)->one_partition)
        return 0;
    Text row = retracted.bytes ? retracted : value;
    if (sink->endpoint->keyed || !sink->endpoint->updating || row.length == 0)
        return RD_KAFKA_PARTITION_UA;
    return (int32_t)(XXH3_64bits(row.bytes + 1, row.length - 1) % sink->partition_count);
}

static void check_topic(const KafkaSink *sink, Value topic)
{
    const char *name = sink->endpoint->name;
    Text text = topic.cell.text;
    if (!topic.null && (text.length != strlen(name) || memcmp(text.bytes, name, text.length) != 0))
        iso_raise(ISO_ERROR_DATA, "a row's metadata 'topic' names another topic than the table's, \"%s\"",
                  name);
}

static void kafka_write(Sink *base, const Outgoing *records)
{
    KafkaSink *sink = (KafkaSink *)base;
    for (size_t i = 0; i < records->values.message_count; i++) {
        Text key = records->keys.message_count ? iso_message_text(records->keys, i) : (Text){0};
        Text value = iso_message_text(records->values, i);
        KafkaMessage message = {sink->handle, choose_partition(sink, key, value),
                                sink->endpoint->keyed ? key : (Text){0}, .value = value};
        size_t known = records->attribute_count;
        if (known > KAFKA_HEADERS)
            message.headers = records->attributes[i * known + KAFKA_HEADERS].cell.text;
        if (known > KAFKA_TIMESTAMP)
            message.timestamp = records->attributes[i * known + KAFKA_TIMESTAMP].cell.integer;
        if (known > KAFKA_TOPIC)
            check_topic(sink, records->attributes[i * known + KAFKA_TOPIC]);
        if (message.timestamp < 0)
            iso_raise(ISO_ERROR_DATA, "a message for \"%s\" has a timestamp before 1970",
                      sink->endpoint->name);
        iso_kafka_producer_send(sink->producer, &message);
    }
}

static void kafka_tend(Sink *base, int64_t watermark)
{
    (void)watermark;
    iso_kafka_producer_tend(((KafkaSink *)base)->producer);
}

static void kafka_flush(Sink *base)
{
    iso_kafka_producer_flush(((KafkaSink *)base)->producer);
}

const SinkType iso_kafka_sink = {.name = "topic",
                                 .open = kafka_open,
                                 .write = kafka_write,
                                 .tend = kafka_tend,
                                 .flush = kafka_flush,
                                 .prepare = kafka_prepare,
                                 .save = kafka_save,
                                 .recover = iso_kafka_recover,
                                 .commit = iso_kafka_commit,
                                 .roll_back = iso_kafka_roll_back,
                                 .has_partitions = true};
