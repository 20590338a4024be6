/* The options that describe events and their topics, which `generate` and `run` share. */
#include "harness/nexmark/settings.h"

#include "common/count.h"
#include "harness/core/memory.h"

#include <string.h>
#include <strings.h>

#define MAX_EVENTS INT64_C(1000000000000)
#define MAX_RATE 1000000000
#define MAX_SHARE 10000

#define DAY_MS INT64_C(86400000)
#define MAX_SPAN_SECONDS (INT64_C(1000) * 365 * 86400)

static const char *const codecs[] = {"none", "lz4", "zstd", "snappy", "gzip", NULL};

const Option assay_event_options[] = {
    {OPTION("events", COUNT, NexmarkSettings, events), "N", "How many events to generate", .min = 1,
     .max = MAX_EVENTS},
    {OPTION("duration", DURATION, NexmarkSettings, duration_ms), "TIME",
     "Generate this much event time instead", .min = 1},
    {OPTION("rate", COUNT, NexmarkSettings, rate), "N",
     "Events in a second of event time, and of real time when they are sent live (default: 10000; live, up "
     "to 100000)",
     .min = 1, .max = MAX_RATE},
    {OPTION("mix", TEXT, NexmarkSettings, mix), "P:A:B", "The shares of people, auctions and bids",
     .preset = "5:10:85"},
    {OPTION("disorder", DURATION, NexmarkSettings, disorder_ms), "TIME",
     "The longest that an event's delivery is delayed", .preset = "3s", .max = DAY_MS},
    {OPTION("seed", COUNT, NexmarkSettings, seed), "N", "The same seed gives the same bytes", .preset = "1"},
    {OPTION("kafka", TEXT, NexmarkSettings, kafka), "HOST:PORT", "The Kafka broker to use"},
    {OPTION("kafka-config", TEXT, NexmarkSettings, kafka_config), "FILE",
     "SASL and TLS settings for every client, as librdkafka's NAME=VALUE lines"},
    {OPTION("kafka-compression", CHOICE, NexmarkSettings, compression), NULL,
     "How the events are compressed on their way to Kafka", .preset = "none", .choices = codecs},
    {OPTION("kafka-transactions", COUNT, NexmarkSettings, transaction_events), "N",
     "Send the events to Kafka in transactions of this many", .min = 1},
    {OPTION("topic-prefix", TEXT, NexmarkSettings, topic_prefix), "NAME", "What the topics' names start with",
     .preset = "nexmark"},
    {OPTION("partitions", COUNT, NexmarkSettings, partitions), "N",
     "The partitions of each new topic (default: at least 4, and a multiple of the threads)", .min = 1,
     .max = MAX_PARTITIONS},
    {0},
};

static bool parse_mix(const char *text, int64_t mix[STREAM_COUNT], Error *error)
{
    OWNED char *copy = assay_copy(text);
    char *rest = copy;
    bool ok = true;
    for (Stream stream = PERSON; ok && stream < STREAM_COUNT; stream++)
        ok = rest && common_count_parse(strsep(&rest, ":"), &mix[stream]) && mix[stream] >= 1 &&
             mix[stream] <= MAX_SHARE;
    if (ok && !rest)
        return true;
    return assay_fail(error, "--mix takes three whole numbers from 1 to %d, such as 5:10:85, not \"%s\"",
                      MAX_SHARE, text);
}

bool assay_settings_workload(const NexmarkSettings *settings, int64_t rate, int64_t events,
                             ModelSpec *workload, Error *error)
{
    *workload = (ModelSpec){
        .events = settings->events ? settings->events : events,
        .rate = settings->rate ? settings->rate : rate,
        .disorder_ms = settings->disorder_ms,
        .seed = (uint64_t)settings->seed,
    };
    if (settings->events && settings->duration_ms)
        return assay_fail(error, "give --events or --duration, not both");
    if (settings->duration_ms) {
        double count = (double)settings->duration_ms * (double)workload->rate / 1000;
        if (count < 1 || count > (double)MAX_EVENTS)
            return assay_fail(error, "--duration times --rate is %g events; it must be from 1 to 1e12",
                              count);
        workload->events = (int64_t)count;
    }
    if (workload->events == 0)
        return assay_fail(error, "say how much to generate, with --events N or --duration TIME");
    if (workload->events / workload->rate > MAX_SPAN_SECONDS)
        return assay_fail(error, "these events would span over 1,000 years; raise --rate");
    return parse_mix(settings->mix, workload->mix, error);
}

bool assay_settings_refuse_kafka(const OptionParser *parser, const char *how, Error *error)
{
    static const char *const names[] = {
        "kafka",      "kafka-config", "kafka-compression", "kafka-transactions", "topic-prefix",
        "partitions", "live"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (common_options_given(parser, names[i]))
            return assay_fail(error, "--%s does not apply to files; %s", names[i], how);
    return true;
}

Packing assay_settings_packing(const NexmarkSettings *settings)
{
    return (Packing){codecs[settings->compression], settings->transaction_events};
}

bool assay_settings_skips(const NexmarkSettings *settings, const char *measurement)
{
    for (int i = 0; i < settings->skip.count; i++)
        if (strcmp(settings->skip.items[i], measurement) == 0)
            return true;
    return false;
}

const char *assay_settings_flink_heap(const NexmarkSettings *settings, const char *query)
{
    const char *for_all = NULL;
    for (int i = 0; i < settings->flink_heaps.count; i++) {
        const char *item = settings->flink_heaps.items[i], *equals = strchr(item, '=');
        if (!equals)
            for_all = item;
        else if (equals == item + strlen(query) && strncasecmp(item, query, strlen(query)) == 0)
            return equals + 1;
    }
    return for_all;
}

static bool check_heap(const Run *run, const char *item, Error *error)
{
    const char *equals = strchr(item, '='), *size = equals ? equals + 1 : item;
    size_t digits = strspn(size, "0123456789");
    if (digits == 0 || strlen(size) != digits + 1 || !strchr("mMgG", size[digits]))
        return assay_fail(error, "--flink-heap takes sizes such as 512m or q4=2g, not \"%s\"", item);
    OWNED char *query = equals ? assay_format("%.*s", (int)(equals - item), item) : NULL;
    for (size_t i = 0; query && i < run->workload_count; i++)
        if (strcasecmp(run->workloads[i]->name, query) == 0)
            return true;
    return !query || assay_fail(error, "--flink-heap: %s is not among the chosen queries", query);
}

bool assay_settings_check_heaps(const NexmarkSettings *settings, const Run *run, Error *error)
{
    bool ok = true;
    for (int i = 0; ok && i < settings->flink_heaps.count; i++)
        ok = check_heap(run, settings->flink_heaps.items[i], error);
    return ok;
}
