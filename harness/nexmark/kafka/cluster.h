/* The Kafka cluster that a command talks to, and its clients. */
#pragma once

#include "harness/core/error.h"
#include "harness/core/json.h"

#include <librdkafka/rdkafka.h>

/* How long a request may take. A broker that is not there is reported after this long. */
#define KAFKA_TIMEOUT_MS 10000

typedef struct {
    char *address;
    json_object *config;    /* --kafka-config, as librdkafka names its settings */
    char *config_path;      /* absolute, or NULL */
    const char *ledger_dir; /* for the lists of borrowed topics; NULL if they go with the broker */

    rd_kafka_t *admin;
    char last_error[512]; /* of the admin client */
    bool refused;         /* the broker rejected the credentials, so waiting will not help */
} Cluster;

/* Connects, waiting `patience_ms` for an answer. `config_path` may be NULL. Close it even after a failure. */
bool assay_cluster_open(Cluster *cluster, const char *address, const char *config_path, int patience_ms,
                        Error *error);
void assay_cluster_close(Cluster *cluster);

/* `tuning` holds names and values in turn, and ends with NULL. The user's settings win. NULL on error. */
rd_kafka_conf_t *assay_cluster_configure(const Cluster *cluster, const char *const *tuning, Error *error);

/* Takes over `conf`, which may be the NULL of a failure. NULL on error. */
rd_kafka_t *assay_cluster_client(rd_kafka_type_t type, rd_kafka_conf_t *conf, Error *error);

/* Overwrites every password and key of --kafka-config in the error's text. */
void assay_cluster_redact(const Cluster *cluster, Error *error);
