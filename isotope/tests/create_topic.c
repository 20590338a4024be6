/* Creates a topic for the tests: create_topic SERVERS NAME PARTITIONS. */
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char problem[256] = "usage: create_topic SERVERS NAME PARTITIONS";
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    if (argc != 4 || rd_kafka_conf_set(conf, "bootstrap.servers", argv[1], problem, sizeof problem)) {
        fprintf(stderr, "%s\n", problem);
        return 2;
    }
    rd_kafka_t *client = rd_kafka_new(RD_KAFKA_PRODUCER, conf, problem, sizeof problem);
    rd_kafka_queue_t *replies = rd_kafka_queue_new(client);
    rd_kafka_NewTopic_t *topic =
        rd_kafka_NewTopic_new(argv[2], (int)strtol(argv[3], NULL, 10), 1, problem, sizeof problem);
    rd_kafka_CreateTopics(client, &topic, 1, NULL, replies);
    rd_kafka_event_t *reply = rd_kafka_queue_poll(replies, -1);
    size_t count;
    rd_kafka_resp_err_t code = rd_kafka_event_error(reply);
    if (!code)
        code = rd_kafka_topic_result_error(
            *rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(reply), &count));
    if (code)
        fprintf(stderr, "cannot create %s: %s\n", argv[2], rd_kafka_err2str(code));
    return code != RD_KAFKA_RESP_ERR_NO_ERROR;
}
