/* Opens the direct fetcher's kind of connection for the tests, and says by its status whether that worked. */
#include <stdio.h>
#include <stdlib.h>

#include "common/kafka_link.h"

int main(int argc, char **argv)
{
    char problem[512] = "usage: open_link HOST PORT [NAME VALUE]...";
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    bool is_set = argc >= 3 && argc % 2;

    for (int i = 3; is_set && i < argc; i += 2)
        is_set = rd_kafka_conf_set(conf, argv[i], argv[i + 1], problem, sizeof problem) == RD_KAFKA_CONF_OK;

    rd_kafka_t *client = is_set ? rd_kafka_new(RD_KAFKA_PRODUCER, conf, problem, sizeof problem) : NULL;

    if (!client) {
        fprintf(stderr, "%s\n", problem);
        return 2;
    }

    KafkaLink link;
    bool is_open = kafka_link_open(&link, client,
                                   &(rd_kafka_metadata_broker_t){0, argv[1], (int)strtol(argv[2], NULL, 10)});

    kafka_link_close(&link);
    rd_kafka_destroy(client);
    return !is_open;
}
