/* A librdkafka client, set up from the engine's settings and the user's, with its errors kept for messages.
 */
#pragma once

#include <librdkafka/rdkafka.h>

#include "io/kafka_settings.h"

_Static_assert(RD_KAFKA_VERSION >= 0x020c0000, "the header is that of scripts/setup/librdkafka");

/* How long one request about a topic or a group may take, and the pause before it is tried again. */
#define KAFKA_REQUEST_MS 3000
#define KAFKA_RETRY_MS 100

/* How long a job tries at its start. */
#define KAFKA_START_TIMEOUT_MS 10000

/* How long a running job waits for brokers that have gone. */
#define KAFKA_OUTAGE_MS 120000

typedef struct {
    rd_kafka_t *handle;
    const char *servers;
    pthread_mutex_t lock;
    char last_error[512];
    atomic_int delivery_error;
} KafkaClient;

/* Both lists are names and values in turn, ending with NULL. The user's settings may change `defaults` only.
 * The client lives as long as the heap. */
KafkaClient *iso_kafka_connect(rd_kafka_type_t type, const Endpoint *endpoint, const IoContext *io,
                               const char *const *defaults, const char *const *required);

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The code's text, and the last thing that went wrong with a connection. */
const char *iso_kafka_explain(KafkaClient *client, rd_kafka_resp_err_t code);

/* Raises unless `code` is zero: "cannot <doing> on <servers>: <cause>". */
void iso_kafka_check(KafkaClient *client, rd_kafka_resp_err_t code, const char *doing);

/* These two live as long as the heap. */
rd_kafka_topic_t *iso_kafka_handle(KafkaClient *client, const char *topic);
rd_kafka_queue_t *iso_kafka_replies(KafkaClient *client);

/* Waits until the client has looked up the topic's partitions and leaders. */
rd_kafka_resp_err_t iso_kafka_learn(KafkaClient *client, rd_kafka_topic_t *topic, int timeout_ms);

/* For a request that gets its reply, or an error, within KAFKA_REQUEST_MS. The caller destroys them. */
rd_kafka_AdminOptions_t *iso_kafka_options(KafkaClient *client, rd_kafka_admin_op_t request);
