/* Creates a topic for the tests: create_topic SERVERS NAME PARTITIONS [SETTING=VALUE]...
 * In place of a count, "2,1/1" lists the replicas of each partition, its leader first. */
#include "admin.h"

#define MOST_REPLICAS 8

static rd_kafka_NewTopic_t *place_topic(const char *name, char *layout)
{
    int count = 1;
    for (const char *at = layout; *at; at++)
        count += *at == '/';
    rd_kafka_NewTopic_t *topic = rd_kafka_NewTopic_new(name, count, -1, NULL, 0);
    for (int partition = 0; partition < count; partition++) {
        int32_t brokers[MOST_REPLICAS];
        size_t replicas = 0;
        for (char *list = strsep(&layout, "/"); list && replicas < MOST_REPLICAS;)
            brokers[replicas++] = admin_number(strsep(&list, ","));
        rd_kafka_NewTopic_set_replica_assignment(topic, partition, brokers, replicas, NULL, 0);
    }
    return topic;
}

int main(int argc, char **argv)
{
    Admin admin =
        admin_connect(argc >= 4 ? argv[1] : NULL, "create_topic SERVERS NAME PARTITIONS [SETTING=VALUE]...");
    rd_kafka_NewTopic_t *topic = strpbrk(argv[3], ",/")
                                     ? place_topic(argv[2], argv[3])
                                     : rd_kafka_NewTopic_new(argv[2], admin_number(argv[3]), 1, NULL, 0);
    for (int i = 4; i < argc; i++) {
        const char *name = strsep(&argv[i], "=");
        rd_kafka_NewTopic_set_config(topic, name, argv[i]);
    }
    rd_kafka_CreateTopics(admin.client, &topic, 1, admin.options, admin.replies);
    return admin_await(admin, rd_kafka_CreateTopics_result_topics);
}
