/* Changes a topic for the tests: deletes it, adds partitions, or deletes the first records of partition 0. */
#include "admin.h"

#define USAGE "change_topic SERVERS NAME delete | grow PARTITIONS | trim OFFSET"

int main(int argc, char **argv)
{
    Admin admin = admin_connect(argc >= 4 ? argv[1] : NULL, USAGE);
    if (strcmp(argv[3], "delete") == 0) {
        rd_kafka_DeleteTopic_t *topic = rd_kafka_DeleteTopic_new(argv[2]);
        rd_kafka_DeleteTopics(admin.client, &topic, 1, admin.options, admin.replies);
        return admin_await(admin, rd_kafka_DeleteTopics_result_topics);
    }
    if (argc == 5 && strcmp(argv[3], "grow") == 0) {
        rd_kafka_NewPartitions_t *more = rd_kafka_NewPartitions_new(argv[2], admin_number(argv[4]), NULL, 0);
        rd_kafka_CreatePartitions(admin.client, &more, 1, admin.options, admin.replies);
        return admin_await(admin, rd_kafka_CreatePartitions_result_topics);
    }
    if (argc == 5 && strcmp(argv[3], "trim") == 0) {
        rd_kafka_topic_partition_list_t *before = rd_kafka_topic_partition_list_new(1);
        rd_kafka_topic_partition_list_add(before, argv[2], 0)->offset = admin_number(argv[4]);
        rd_kafka_DeleteRecords_t *records = rd_kafka_DeleteRecords_new(before);
        rd_kafka_DeleteRecords(admin.client, &records, 1, admin.options, admin.replies);
        return admin_await(admin, NULL);
    }
    fputs("usage: " USAGE "\n", stderr);
    return 2;
}
