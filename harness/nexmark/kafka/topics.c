/* Creates, inspects and deletes topics. Only those that it created are ever deleted. */
#include "harness/nexmark/kafka/topics.h"

#include "harness/core/cleanup.h"
#include "harness/core/clock.h"
#include "harness/core/memory.h"
#include "harness/core/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

#define BROKERS_REPLICATION (-1)
#define RETRY_MS 50

/* One admin request about one topic. */
typedef struct {
    rd_kafka_queue_t *queue;
    rd_kafka_AdminOptions_t *options;
} Request;

static Request begin_request(const Cluster *cluster)
{
    Request request = {rd_kafka_queue_new(cluster->admin),
                       rd_kafka_AdminOptions_new(cluster->admin, RD_KAFKA_ADMIN_OP_ANY)};
    char unused[256];
    rd_kafka_AdminOptions_set_request_timeout(request.options, KAFKA_TIMEOUT_MS, unused, sizeof unused);
    rd_kafka_AdminOptions_set_operation_timeout(request.options, KAFKA_TIMEOUT_MS, unused, sizeof unused);
    return request;
}

static rd_kafka_resp_err_t end_request(Request request, Error *error)
{
    rd_kafka_event_t *event = rd_kafka_queue_poll(request.queue, -1);
    rd_kafka_resp_err_t code = rd_kafka_event_error(event);
    const char *reason = code ? rd_kafka_event_error_string(event) : NULL;
    if (!code) {
        size_t count;
        const rd_kafka_topic_result_t **results =
            rd_kafka_event_type(event) == RD_KAFKA_EVENT_CREATETOPICS_RESULT
                ? rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(event), &count)
                : rd_kafka_DeleteTopics_result_topics(rd_kafka_event_DeleteTopics_result(event), &count);
        code = count ? rd_kafka_topic_result_error(results[0]) : RD_KAFKA_RESP_ERR__BAD_MSG;
        reason = count ? rd_kafka_topic_result_error_string(results[0]) : NULL;
    }
    if (code)
        assay_error_set(error, "%s", reason ? reason : rd_kafka_err2str(code));
    rd_kafka_event_destroy(event);
    rd_kafka_AdminOptions_destroy(request.options);
    rd_kafka_queue_destroy(request.queue);
    return code;
}

/* Adds the name to `made`, if that is not NULL. */
static bool create(const Cluster *cluster, const char *name, int partitions, Strings *made, Error *error)
{
    char reason[256];
    rd_kafka_NewTopic_t *wanted =
        rd_kafka_NewTopic_new(name, partitions, BROKERS_REPLICATION, reason, sizeof reason);
    if (!wanted)
        return assay_fail(error, "cannot create the topic %s: %s", name, reason);
    assay_cleanup_hold();
    Request request = begin_request(cluster);
    rd_kafka_CreateTopics(cluster->admin, &wanted, 1, request.options, request.queue);
    rd_kafka_resp_err_t code = end_request(request, error);
    /* A request that got no answer may still have been carried out. */
    if (made &&
        (!code || code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT))
        assay_strings_add(made, "%s", name);
    assay_cleanup_release();
    rd_kafka_NewTopic_destroy(wanted);
    return !code || assay_fail_within(error, "cannot create the topic %s", name);
}

rd_kafka_resp_err_t assay_topic_delete(const Cluster *cluster, const char *name, Error *error)
{
    rd_kafka_DeleteTopic_t *unwanted = rd_kafka_DeleteTopic_new(name);
    Request request = begin_request(cluster);
    rd_kafka_DeleteTopics(cluster->admin, &unwanted, 1, request.options, request.queue);
    rd_kafka_resp_err_t code = end_request(request, error);
    rd_kafka_DeleteTopic_destroy(unwanted);
    return code;
}

static void delete_ours(void *argument)
{
    Topics *topics = argument;
    bool reachable = true, gone = true;
    for (size_t topic = 0; topic < topics->made.count; topic++) {
        Error error = {.text = "the broker does not answer"};
        if (reachable) {
            rd_kafka_resp_err_t code = assay_topic_delete(topics->cluster, topics->made.items[topic], &error);
            if (!code || code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
                continue;
            reachable = code != RD_KAFKA_RESP_ERR__TIMED_OUT;
        }
        gone = false;
        assay_warn("the topic %s is left on the broker, for `assay clean`: %s", topics->made.items[topic],
                   error.text);
    }
    assay_ledger_close(&topics->ledger, gone);
}

/* Before they are made, so that no moment of being killed leaves one unlisted. */
static bool list_in_ledger(Topics *topics, const Strings *wanted, Error *error)
{
    const Cluster *cluster = topics->cluster;
    OWNED_JSON *contents = json_object_new_object();
    json_object *names = json_object_new_array();
    assay_json_set_text(contents, "address", cluster->address);
    assay_json_set_text(contents, "kafka_config", cluster->config_path);
    json_object_object_add(contents, "topics", names);
    for (size_t i = 0; i < wanted->count; i++)
        json_object_array_add(names, json_object_new_string(wanted->items[i]));
    assay_cleanup_hold();
    bool ok =
        !cluster->ledger_dir || assay_ledger_open(&topics->ledger, cluster->ledger_dir, contents, error);
    assay_cleanup_release();
    return ok;
}

/* Zero if the broker knows no such topic. */
static int count_partitions(const Cluster *cluster, const char *name)
{
    rd_kafka_topic_t *handle = rd_kafka_topic_new(cluster->admin, name, NULL);
    const struct rd_kafka_metadata *metadata;
    int partitions = 0;
    if (handle && !rd_kafka_metadata(cluster->admin, false, handle, &metadata, KAFKA_TIMEOUT_MS)) {
        partitions =
            metadata->topic_cnt == 1 && !metadata->topics[0].err ? metadata->topics[0].partition_cnt : 0;
        rd_kafka_metadata_destroy(metadata);
    }
    if (handle)
        rd_kafka_topic_destroy(handle);
    return partitions;
}

/* Retries, because a new topic's partitions take a moment to get their leaders. */
int64_t assay_topic_size(const Cluster *cluster, const char *name, int partitions, Error *error)
{
    double deadline = assay_clock_ms() + KAFKA_TIMEOUT_MS;
    int64_t size = 0;
    for (int partition = 0; partition < partitions;) {
        int64_t low, high;
        rd_kafka_resp_err_t code =
            rd_kafka_query_watermark_offsets(cluster->admin, name, partition, &low, &high, KAFKA_TIMEOUT_MS);
        if (!code) {
            size += high - low;
            partition++;
        } else if (assay_clock_ms() > deadline) {
            assay_error_set(error, "cannot read the topic %s at %s: %s", name, cluster->address,
                            rd_kafka_err2str(code));
            return -1;
        } else {
            assay_clock_sleep(RETRY_MS);
            count_partitions(cluster, name); /* Refreshes the client's view of the leaders. */
        }
    }
    return size;
}

int assay_topic_ensure(const Cluster *cluster, const char *name, int partitions, Error *error)
{
    int found = count_partitions(cluster, name);
    if (found)
        return found;
    return create(cluster, name, partitions, NULL, error) &&
                   assay_topic_size(cluster, name, partitions, error) >= 0
               ? partitions
               : 0;
}

/* None is made unless all can be used. */
bool assay_topics_claim(const Cluster *cluster, const char *prefix, const Origin *origin, int partitions,
                        Error *error)
{
    for (size_t i = 0; i < origin->count; i++) {
        const char *name = origin->tables[i]->topic = KEEP_FORMAT("%s-%s", prefix, origin->tables[i]->name);
        int64_t size = assay_topic_size(cluster, name, count_partitions(cluster, name), error);
        if (size)
            return size > 0 &&
                   assay_fail(error,
                              "the topic %s already holds %" PRId64
                              " events, which would mix with these; choose another --topic-prefix",
                              name, size);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < origin->count; i++)
        ok = (origin->tables[i]->partitions =
                  assay_topic_ensure(cluster, origin->tables[i]->topic, partitions, error)) > 0;
    return ok;
}

/* A user's table may have a name that no topic can, or that another table has. */
bool assay_topics_borrow(Topics *topics, const Cluster *cluster, const char *prefix, const Origin *origin,
                         int partitions, bool with_results, Error *error)
{
    uint32_t random;
    if (getrandom(&random, sizeof random, 0) != sizeof random)
        return assay_fail(error, "cannot draw a name for the topics: %m");
    *topics = (Topics){.cluster = cluster,
                       with_results ? KEEP_FORMAT("%s-%08" PRIx32 "-results", prefix, random) : NULL};
    OWNED_STRINGS wanted = {0};
    for (size_t i = 0; i < origin->count; i++) {
        SourceTable *table = origin->tables[i];
        if (table->is_lookup)
            continue;
        table->topic = table->is_auction ? KEEP_FORMAT("%s-%08" PRIx32 "-%s", prefix, random, table->name)
                                         : KEEP_FORMAT("%s-%08" PRIx32 "-%zu", prefix, random, table->number);
        table->partitions = partitions;
        assay_strings_add(&wanted, "%s", table->topic);
    }
    size_t inputs = wanted.count;
    if (with_results)
        assay_strings_add(&wanted, "%s", topics->results);
    topics->cleanup = assay_cleanup_add(delete_ours, topics);
    bool ok = list_in_ledger(topics, &wanted, error);
    for (size_t i = 0; ok && i < wanted.count; i++)
        ok = create(cluster, wanted.items[i], i < inputs ? partitions : 1, &topics->made, error);
    for (size_t i = 0; ok && i < wanted.count; i++)
        ok = assay_topic_size(cluster, wanted.items[i], i < inputs ? partitions : 1, error) >= 0;
    return ok;
}

void assay_topics_close(Topics *topics)
{
    assay_cleanup_run(topics->cleanup);
    assay_strings_free(&topics->made);
    *topics = (Topics){0};
}
