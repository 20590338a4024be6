/* A survey is two requests in a row: DescribeTopics, and ListOffsets for the partitions that have a leader.
 */
#include "io/kafka_topic.h"

#include <sys/param.h>

#include "base/clock.h"

#define PERIOD_MS 500 /* and one more for each partition */
#define WANTED_PERIOD_MS 10
#define OVERDUE_MS 1000
#define LONGEST_STEP_MS 50 /* a longer time between two calls is the job's own delay, and not a broker's */
#define HELD_UP_MS 2000
#define MISSING_MS 2000 /* a broker may be that late to hear of a new topic */

static bool differ(TopicId a, TopicId b)
{
    return (a.words[0] || a.words[1]) && (b.words[0] || b.words[1]) && memcmp(&a, &b, sizeof a) != 0;
}

static void ask_description(KafkaTopic *topic, rd_kafka_queue_t *replies)
{
    rd_kafka_AdminOptions_t *options = iso_kafka_options(topic->client, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
    if (topic->informant < topic->partitions.count && topic->partitions.items[topic->informant].leader >= 0)
        rd_kafka_AdminOptions_set_broker(options, topic->partitions.items[topic->informant].leader, NULL, 0);
    rd_kafka_TopicCollection_t *names = rd_kafka_TopicCollection_of_topic_names(&topic->name, 1);
    rd_kafka_DescribeTopics(topic->client->handle, names, options, replies);
    rd_kafka_TopicCollection_destroy(names);
    rd_kafka_AdminOptions_destroy(options);
}

static TopicId take_partitions(KafkaTopic *topic, const rd_kafka_TopicDescription_t *description)
{
    size_t count;
    const rd_kafka_TopicPartitionInfo_t **partitions =
        rd_kafka_TopicDescription_partitions(description, &count);
    while (topic->partitions.count < count)
        ISO_APPEND(topic->partitions, (PartitionNews){.leader = -1});
    for (size_t i = 0; i < count; i++) {
        const rd_kafka_Node_t *leader = rd_kafka_TopicPartitionInfo_leader(partitions[i]);
        size_t p = rd_kafka_TopicPartitionInfo_partition(partitions[i]);
        if (p < count)
            topic->partitions.items[p].leader = leader ? rd_kafka_Node_id(leader) : -1;
    }
    const rd_kafka_Uuid_t *id = rd_kafka_TopicDescription_topic_id(description);
    return (TopicId){{rd_kafka_Uuid_most_significant_bits(id), rd_kafka_Uuid_least_significant_bits(id)}};
}

/* Past the last partition, librdkafka chooses the broker. */
static void change_informant(KafkaTopic *topic)
{
    const PartitionNews *partitions = topic->partitions.items;
    size_t count = topic->partitions.count, failed = topic->informant;
    topic->informant = failed < count ? failed + 1 : 0;
    while (failed < count && topic->informant < count &&
           partitions[topic->informant].leader == partitions[failed].leader)
        topic->informant++;
}

/* Destroys the reply. Raises if it describes another topic of the same name. */
static rd_kafka_resp_err_t take_description(KafkaTopic *topic, rd_kafka_event_t *reply)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(reply);
    TopicId id = topic->id;
    if (!code) {
        const rd_kafka_TopicDescription_t *description =
            *rd_kafka_DescribeTopics_result_topics(rd_kafka_event_DescribeTopics_result(reply), &(size_t){0});
        code = rd_kafka_error_code(rd_kafka_TopicDescription_error(description));
        id = code ? id : take_partitions(topic, description);
    }
    rd_kafka_event_destroy(reply);
    if (code)
        change_informant(topic);
    if (differ(topic->id, id))
        iso_raise(ISO_ERROR_SYSTEM, "the topic \"%s\" was deleted and made again while the job ran",
                  topic->name);
    topic->id = id;
    return code;
}

static _Noreturn void raise_missing(const KafkaTopic *topic)
{
    if (topic->partitions.count)
        iso_raise(ISO_ERROR_SYSTEM, "the topic \"%s\" was deleted while the job ran", topic->name);
    iso_raise(ISO_ERROR_SYSTEM, "the topic \"%s\" does not exist on %s; create it first", topic->name,
              topic->client->servers);
}

void iso_kafka_topic_verify(KafkaTopic *topic)
{
    for (double start = iso_clock_steady_ms();; rd_kafka_poll(topic->client->handle, KAFKA_RETRY_MS)) {
        ask_description(topic, topic->awaited_replies);
        rd_kafka_resp_err_t code = take_description(topic, rd_kafka_queue_poll(topic->awaited_replies, -1));
        double waited = iso_clock_steady_ms() - start;
        if (!code)
            return;
        if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART && waited > MISSING_MS)
            raise_missing(topic);
        if (waited > (code > 0 ? MISSING_MS : KAFKA_START_TIMEOUT_MS))
            iso_kafka_check(topic->client, code, iso_format("use the topic \"%s\"", topic->name));
    }
}

KafkaTopic *iso_kafka_topic_open(const Endpoint *endpoint, const IoContext *io)
{
    KafkaTopic *topic = ISO_NEW(KafkaTopic);
    *topic = (KafkaTopic){.name = endpoint->name, .io = io};
    topic->client = iso_kafka_connect(RD_KAFKA_CONSUMER, endpoint, io, SETTINGS(NULL), SETTINGS(NULL));
    topic->handle = iso_kafka_handle(topic->client, endpoint->name);
    topic->replies = iso_kafka_replies(topic->client);
    topic->awaited_replies = iso_kafka_replies(topic->client);
    iso_kafka_check(topic->client, iso_kafka_learn(topic->client, topic->handle, KAFKA_START_TIMEOUT_MS),
                    "reach Kafka");
    iso_kafka_topic_verify(topic);
    topic->began_ms = topic->known_ms = topic->tended_ms = iso_clock_steady_ms();
    return topic;
}

/* `kind` is an OffsetKind or a time. One partition without a leader would fail the request for all. */
static void ask_offsets(KafkaTopic *topic, int64_t kind, bool all, rd_kafka_queue_t *replies)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new((int)topic->partitions.count);
    for (size_t p = 0; p < topic->partitions.count; p++)
        if ((all || topic->partitions.items[p].asked) && topic->partitions.items[p].leader >= 0)
            rd_kafka_topic_partition_list_add(list, topic->name, (int32_t)p)->offset =
                kind >= 0              ? kind
                : kind == OFFSET_FIRST ? RD_KAFKA_OFFSET_SPEC_EARLIEST
                                       : RD_KAFKA_OFFSET_SPEC_LATEST;
    rd_kafka_AdminOptions_t *options = iso_kafka_options(topic->client, RD_KAFKA_ADMIN_OP_LISTOFFSETS);
    rd_kafka_error_destroy(rd_kafka_AdminOptions_set_isolation_level(
        options, kind == OFFSET_STABLE ? RD_KAFKA_ISOLATION_LEVEL_READ_COMMITTED
                                       : RD_KAFKA_ISOLATION_LEVEL_READ_UNCOMMITTED));
    rd_kafka_ListOffsets(topic->client->handle, list, options, replies);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_topic_partition_list_destroy(list);
}

/* Destroys the reply. An offset that it lacks is negative: the error's code, if the broker gave one, negated.
 */
static int64_t *take_offsets(const KafkaTopic *topic, rd_kafka_event_t *reply, bool by_time)
{
    int64_t *offsets = ISO_NEW_ARRAY(int64_t, topic->partitions.count);
    for (size_t p = 0; p < topic->partitions.count; p++)
        offsets[p] = topic->partitions.items[p].leader < 0 ? -RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE
                                                           : -RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT;
    size_t count = 0;
    const rd_kafka_ListOffsetsResultInfo_t **answers =
        rd_kafka_event_error(reply)
            ? NULL
            : rd_kafka_ListOffsets_result_infos(rd_kafka_event_ListOffsets_result(reply), &count);
    for (size_t i = 0; answers && i < count; i++) {
        const rd_kafka_topic_partition_t *answer = rd_kafka_ListOffsetsResultInfo_topic_partition(answers[i]);
        if (answer->err > 0 || (!answer->err && answer->offset >= 0))
            offsets[answer->partition] = answer->err ? -(int64_t)answer->err : answer->offset;
        else if (!answer->err && by_time)
            offsets[answer->partition] = INT64_MAX;
    }
    rd_kafka_event_destroy(reply);
    return offsets;
}

static int64_t *await_offsets(KafkaTopic *topic, int64_t kind)
{
    for (double start = iso_clock_steady_ms();; iso_kafka_topic_verify(topic)) {
        ask_offsets(topic, kind, true, topic->awaited_replies);
        int64_t *offsets = take_offsets(topic, rd_kafka_queue_poll(topic->awaited_replies, -1), kind >= 0);
        size_t p = 0;
        while (p < topic->partitions.count && offsets[p] >= 0)
            p++;
        if (p == topic->partitions.count)
            return offsets;
        if (iso_clock_steady_ms() - start > KAFKA_START_TIMEOUT_MS - KAFKA_REQUEST_MS)
            iso_kafka_check(topic->client, (rd_kafka_resp_err_t)-offsets[p],
                            iso_format("reach partition %zu of \"%s\"", p, topic->name));
        iso_free(offsets);
        rd_kafka_poll(topic->client->handle, KAFKA_RETRY_MS);
    }
}

int64_t *iso_kafka_topic_offsets(KafkaTopic *topic, OffsetKind kind)
{
    return await_offsets(topic, kind);
}

int64_t *iso_kafka_topic_offsets_at(KafkaTopic *topic, int64_t millis)
{
    return await_offsets(topic, millis);
}

/* `now` is no later than the survey can have lasted, since the job may have been too busy to hear of its end.
 */
static void judge_outage(KafkaTopic *topic, const int64_t *offsets, double now)
{
    const PartitionNews *partitions = topic->partitions.items;
    size_t lost = 0, worst = 0;
    for (size_t p = 0; p < topic->partitions.count; p++)
        if (partitions[p].lost_ms != 0 && (lost++ == 0 || partitions[p].lost_ms < partitions[worst].lost_ms))
            worst = p;
    if (!lost && topic->outage_told)
        iso_notify(topic->io, "\"%s\" can be reached again", topic->name);
    topic->outage_told &= lost > 0;
    double lasted = lost ? now - partitions[worst].lost_ms : 0;
    if (lasted < (topic->outage_told ? KAFKA_OUTAGE_MS : KAFKA_REQUEST_MS))
        return;
    const char *which = iso_format("partition %zu%s of \"%s\" on %s", worst,
                                   lost > 1 ? iso_format(" and %zu more", lost - 1) : "", topic->name,
                                   topic->client->servers);
    const char *cause = iso_kafka_explain(topic->client, (rd_kafka_resp_err_t)-offsets[worst]);
    if (topic->outage_told)
        iso_raise(ISO_ERROR_SYSTEM, "cannot reach %s for two minutes: %s", which, cause);
    iso_notify(topic->io, "cannot reach %s; the job ends if that lasts two minutes: %s", which, cause);
    topic->outage_told = true;
}

static void end_survey(KafkaTopic *topic, rd_kafka_event_t *reply, double now)
{
    int64_t *offsets = take_offsets(topic, reply, false);
    for (size_t p = 0; p < topic->partitions.count; p++) {
        PartitionNews *news = &topic->partitions.items[p];
        if (news->asked && offsets[p] >= 0 && topic->known_ms == topic->began_ms) {
            news->high = offsets[p];
            news->seen_ms = topic->began_ms;
            news->prompt = topic->waited_ms < OVERDUE_MS;
        }
        if (!news->asked || offsets[p] >= 0)
            news->lost_ms = 0;
        else if (news->lost_ms == 0)
            news->lost_ms = topic->began_ms;
    }
    topic->step = SURVEY_RESTING;
    judge_outage(topic, offsets, MIN(now, topic->began_ms + 2 * KAFKA_REQUEST_MS));
    iso_free(offsets);
}

static void continue_survey(KafkaTopic *topic, rd_kafka_event_t *reply)
{
    rd_kafka_resp_err_t code = take_description(topic, reply);
    if (!code)
        topic->known_ms = topic->began_ms;
    if (code != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
        topic->missing_ms = 0;
    else if (topic->missing_ms == 0)
        topic->missing_ms = topic->doubted_ms = topic->began_ms;
    else if (topic->began_ms - topic->missing_ms > MISSING_MS)
        raise_missing(topic);
    for (size_t p = 0; p < topic->partitions.count; p++) {
        PartitionNews *news = &topic->partitions.items[p];
        news->asked = !news->ended && (!news->heard || topic->wanted);
        news->heard = false;
    }
    topic->wanted = false;
    ask_offsets(topic, OFFSET_HIGH, false, topic->replies);
    topic->step = SURVEY_LISTING;
}

void iso_kafka_topic_tend(KafkaTopic *topic)
{
    double now = iso_clock_steady_ms();
    if (now - topic->tended_ms > HELD_UP_MS)
        topic->doubted_ms = now;
    topic->waited_ms += MIN(now - topic->tended_ms, LONGEST_STEP_MS);
    topic->tended_ms = now;
    rd_kafka_event_t *reply = topic->step == SURVEY_RESTING ? NULL : rd_kafka_queue_poll(topic->replies, 0);
    if (reply && topic->step == SURVEY_DESCRIBING)
        continue_survey(topic, reply);
    else if (reply)
        end_survey(topic, reply, now);

    bool urgent = topic->wanted || topic->known_ms < topic->doubted_ms;
    if (topic->step != SURVEY_RESTING ||
        now - topic->began_ms < (urgent ? WANTED_PERIOD_MS : PERIOD_MS + (double)topic->partitions.count))
        return;
    rd_kafka_poll(topic->client->handle, 0);
    ask_description(topic, topic->replies);
    topic->step = SURVEY_DESCRIBING;
    topic->began_ms = now;
    topic->waited_ms = 0;
}

bool iso_kafka_topic_is_current(const KafkaTopic *topic)
{
    return topic->known_ms >= topic->doubted_ms && iso_clock_steady_ms() - topic->tended_ms <= HELD_UP_MS;
}

bool iso_kafka_topic_answers(const KafkaTopic *topic, int partition)
{
    return topic->partitions.items[partition].lost_ms == 0 &&
           (topic->step == SURVEY_RESTING || topic->waited_ms < OVERDUE_MS);
}

void iso_kafka_topic_save(const KafkaTopic *topic, Buffer *out)
{
    iso_buffer_append(out, &topic->id, sizeof topic->id);
}

void iso_kafka_topic_load(const KafkaTopic *topic, Reader *reader)
{
    TopicId saved;
    memcpy(&saved, iso_get_words(reader, ISO_LENGTH(saved.words)), sizeof saved);
    if (differ(saved, topic->id))
        iso_raise(ISO_ERROR_STATE,
                  "\"%s\" is no longer the topic that it knew: it was deleted and made again, or this is "
                  "another cluster",
                  topic->name);
}
