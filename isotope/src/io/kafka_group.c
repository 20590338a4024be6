/* Reads and commits a group's offsets through the admin requests, which obey their timeouts. */
#include "io/kafka_group.h"

#include <stdlib.h>

#include "base/clock.h"

struct KafkaGroup {
    KafkaTopic *topic;
    const char *name;
    rd_kafka_queue_t *replies;
    rd_kafka_topic_partition_list_t *offsets; /* NULL once they have been committed or refused */
    bool asking, replaced;                    /* a request is open; and it has older offsets */
    double asked_ms, failing_ms;
    rd_kafka_resp_err_t problem;
    bool told;
};

/* A coordinator may be moving, loading or out of reach. Any other error is a refusal. */
static bool may_pass(rd_kafka_resp_err_t code)
{
    return code < 0 || code == RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS ||
           code == RD_KAFKA_RESP_ERR_COORDINATOR_NOT_AVAILABLE || code == RD_KAFKA_RESP_ERR_NOT_COORDINATOR ||
           code == RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT || code == RD_KAFKA_RESP_ERR_UNSTABLE_OFFSET_COMMIT ||
           code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
}

/* Destroys the reply to either request, and returns its first error. `offsets` may be NULL. */
static rd_kafka_resp_err_t take_reply(rd_kafka_event_t *reply, GroupOffset *offsets, int count)
{
    rd_kafka_resp_err_t code = rd_kafka_event_error(reply);
    const rd_kafka_topic_partition_list_t *list = NULL;
    if (!code) {
        const rd_kafka_group_result_t *result =
            offsets ? *rd_kafka_ListConsumerGroupOffsets_result_groups(reply, &(size_t){0})
                    : *rd_kafka_AlterConsumerGroupOffsets_result_groups(reply, &(size_t){0});
        code = rd_kafka_error_code(rd_kafka_group_result_error(result));
        list = rd_kafka_group_result_partitions(result);
    }
    for (int i = 0; list && i < list->cnt && !code; i++) {
        const rd_kafka_topic_partition_t *item = &list->elems[i];
        code = item->err;
        if (!offsets || item->partition < 0 || item->partition >= count)
            continue;
        char note[17] = "";
        if (item->metadata_size == sizeof note - 1)
            memcpy(note, item->metadata, item->metadata_size);
        offsets[item->partition] = (GroupOffset){
            item->offset, rd_kafka_topic_partition_get_leader_epoch(item), strtoull(note, NULL, 16)};
    }
    rd_kafka_event_destroy(reply);
    return code;
}

static void ask_to_read(KafkaTopic *topic, const char *group, bool stable, int count)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(count);
    rd_kafka_topic_partition_list_add_range(list, topic->name, 0, count - 1);
    rd_kafka_ListConsumerGroupOffsets_t *request = rd_kafka_ListConsumerGroupOffsets_new(group, list);
    rd_kafka_AdminOptions_t *options =
        iso_kafka_options(topic->client, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS);
    rd_kafka_error_destroy(rd_kafka_AdminOptions_set_require_stable_offsets(options, stable));
    rd_kafka_ListConsumerGroupOffsets(topic->client->handle, &request, 1, options, topic->awaited_replies);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_ListConsumerGroupOffsets_destroy(request);
    rd_kafka_topic_partition_list_destroy(list);
}

/* A new cluster has yet to create the topic that holds all groups, which takes a while. */
GroupOffset *iso_kafka_group_read(KafkaTopic *topic, const char *group, bool stable, int count)
{
    GroupOffset *offsets = ISO_NEW_ARRAY(GroupOffset, count);
    for (int p = 0; p < count; p++)
        offsets[p] = (GroupOffset){.offset = -1, .epoch = -1};
    for (double start = iso_clock_steady_ms();; rd_kafka_poll(topic->client->handle, KAFKA_RETRY_MS)) {
        ask_to_read(topic, group, stable, count);
        rd_kafka_resp_err_t code =
            take_reply(rd_kafka_queue_poll(topic->awaited_replies, -1), offsets, count);
        if (!code)
            return offsets;
        if (!may_pass(code) || iso_clock_steady_ms() - start >
                                   (*topic->io->stop_asked ? KAFKA_REQUEST_MS : 3 * KAFKA_START_TIMEOUT_MS))
            iso_kafka_check(topic->client, code, iso_format("read the offsets of the group \"%s\"", group));
    }
}

static void drop_offsets(void *resource)
{
    KafkaGroup *group = resource;
    if (group->offsets)
        rd_kafka_topic_partition_list_destroy(group->offsets);
    group->offsets = NULL;
}

KafkaGroup *iso_kafka_group_new(KafkaTopic *topic, const char *name)
{
    KafkaGroup *group = ISO_NEW(KafkaGroup);
    *group = (KafkaGroup){topic, name, .replies = iso_kafka_replies(topic->client)};
    iso_heap_defer(drop_offsets, group);
    return group;
}

static void ask_to_commit(KafkaGroup *group)
{
    KafkaClient *client = group->topic->client;
    rd_kafka_AlterConsumerGroupOffsets_t *request =
        rd_kafka_AlterConsumerGroupOffsets_new(group->name, group->offsets);
    rd_kafka_AdminOptions_t *options = iso_kafka_options(client, RD_KAFKA_ADMIN_OP_ALTERCONSUMERGROUPOFFSETS);
    rd_kafka_AlterConsumerGroupOffsets(client->handle, &request, 1, options, group->replies);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_AlterConsumerGroupOffsets_destroy(request);
    group->asking = true;
    group->replaced = false;
    group->asked_ms = iso_clock_steady_ms();
}

/* One request at a time, so that older offsets never overtake newer ones. */
static void advance(KafkaGroup *group, int wait_ms)
{
    if (group->offsets && !group->asking &&
        (!group->problem || iso_clock_steady_ms() - group->asked_ms >= KAFKA_RETRY_MS))
        ask_to_commit(group);
    rd_kafka_event_t *reply = group->offsets ? rd_kafka_queue_poll(group->replies, wait_ms) : NULL;
    if (!reply)
        return;
    if (!group->problem)
        group->failing_ms = group->asked_ms;
    group->problem = take_reply(reply, NULL, 0);
    group->asking = false;
    group->told &= group->problem != RD_KAFKA_RESP_ERR_NO_ERROR;
    if (!group->replaced && !may_pass(group->problem))
        drop_offsets(group);
}

void iso_kafka_group_commit(KafkaGroup *group, rd_kafka_topic_partition_list_t *offsets)
{
    drop_offsets(group);
    group->offsets = offsets;
    group->replaced = true;
    advance(group, 0);
}

static const char *describe_failure(const KafkaGroup *group, rd_kafka_resp_err_t code)
{
    bool in_use = code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID ||
                  code == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
                  code == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION;
    return iso_format("cannot commit the offsets of \"%s\" to the group \"%s\": %s%s", group->topic->name,
                      group->name, rd_kafka_err2str(code),
                      in_use ? "; another consumer has joined that group" : "");
}

void iso_kafka_group_tend(KafkaGroup *group)
{
    advance(group, 0);
    if (!group->problem || group->told ||
        (may_pass(group->problem) && group->asked_ms - group->failing_ms < NOTICE_AFTER_MS))
        return;
    iso_notify(group->topic->io, "%s", describe_failure(group, group->problem));
    group->told = true;
}

const char *iso_kafka_group_finish(KafkaGroup *group)
{
    for (double start = iso_clock_steady_ms();
         group->offsets &&
         iso_clock_steady_ms() - start <
             (*group->topic->io->stop_asked ? NOTICE_AFTER_MS : 3 * KAFKA_START_TIMEOUT_MS);)
        advance(group, KAFKA_RETRY_MS);
    if (!group->offsets && !group->problem)
        return NULL;
    return describe_failure(group, group->problem ? group->problem : RD_KAFKA_RESP_ERR__TIMED_OUT);
}
