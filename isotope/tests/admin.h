/* One admin request to Kafka, from a program that ends after it. */
#pragma once

#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    rd_kafka_t *client;
    rd_kafka_AdminOptions_t *options;
    rd_kafka_queue_t *replies;
} Admin;

static inline int admin_number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Exits with the usage if `servers` is NULL. */
static inline Admin admin_connect(const char *servers, const char *usage)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    if (!servers || rd_kafka_conf_set(conf, "bootstrap.servers", servers, NULL, 0)) {
        fprintf(stderr, "usage: %s\n", usage);
        exit(2);
    }
    rd_kafka_t *client = rd_kafka_new(RD_KAFKA_PRODUCER, conf, NULL, 0);
    Admin admin = {client, rd_kafka_AdminOptions_new(client, RD_KAFKA_ADMIN_OP_ANY),
                   rd_kafka_queue_new(client)};
    rd_kafka_AdminOptions_set_operation_timeout(admin.options, 30000, NULL, 0);
    return admin;
}

/* Returns the exit status. `topics` finds the topic's own result in the reply, if it has one. */
static inline int admin_await(Admin admin,
                              const rd_kafka_topic_result_t **(*topics)(const rd_kafka_event_t *, size_t *))
{
    rd_kafka_event_t *reply = rd_kafka_queue_poll(admin.replies, -1);
    rd_kafka_resp_err_t code = rd_kafka_event_error(reply);
    if (!code && topics)
        code = rd_kafka_topic_result_error(*topics(reply, &(size_t){0}));
    if (code)
        fprintf(stderr, "Kafka refuses: %s\n", rd_kafka_err2str(code));
    return code != RD_KAFKA_RESP_ERR_NO_ERROR;
}
