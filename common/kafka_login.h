/* Logs a link in with SASL, by the mechanisms that need only a password: PLAIN and SCRAM. */
#pragma once

#include "common/kafka_link.h"

/* Whether the client's settings ask for no login, or for one of those. */
bool kafka_login_is_known(rd_kafka_t *client);

/* True too if none is needed. It gives no cause, which is for librdkafka to find. */
bool kafka_login(KafkaLink *link, rd_kafka_t *client);
