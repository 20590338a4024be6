/* Connects to a Kafka cluster, and makes its clients. */
#include "harness/nexmark/kafka/cluster.h"

#include "harness/core/claims.h"
#include "harness/core/clock.h"
#include "harness/core/memory.h"
#include "harness/core/paths.h"
#include "harness/nexmark/properties.h"

#include <stdlib.h>
#include <string.h>

#define ATTEMPT_MS 250

/* librdkafka would otherwise print each failed attempt to connect. */
static void ignore_log(const rd_kafka_t *client, int level, const char *facility, const char *text)
{
    (void)client, (void)level, (void)facility, (void)text;
}

static void remember_error(rd_kafka_t *client, int code, const char *reason, void *context)
{
    (void)client;
    Cluster *cluster = context;
    cluster->refused |= code == RD_KAFKA_RESP_ERR__AUTHENTICATION;
    if (code != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
        snprintf(cluster->last_error, sizeof cluster->last_error, "%s", reason);
}

static bool set(rd_kafka_conf_t *conf, const char *name, const char *value, Error *error)
{
    char reason[512];
    return rd_kafka_conf_set(conf, name, value, reason, sizeof reason) == RD_KAFKA_CONF_OK ||
           assay_fail(error, "--kafka-config: %s", reason);
}

rd_kafka_conf_t *assay_cluster_configure(const Cluster *cluster, const char *const *tuning, Error *error)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set_log_cb(conf, ignore_log);
    bool ok = set(conf, "client.id", "assay", error) && set(conf, "socket.nagle.disable", "true", error) &&
              set(conf, "allow.auto.create.topics", "false", error) &&
              set(conf, "reconnect.backoff.max.ms", "500", error);
    for (; ok && *tuning; tuning += 2)
        ok = set(conf, tuning[0], tuning[1], error);
    json_object_object_foreach (cluster->config, name, value)
        ok = ok && set(conf, name, json_object_get_string(value), error);
    if (ok && set(conf, "bootstrap.servers", cluster->address, error))
        return conf;
    assay_cluster_redact(cluster, error);
    rd_kafka_conf_destroy(conf);
    return NULL;
}

rd_kafka_t *assay_cluster_client(rd_kafka_type_t type, rd_kafka_conf_t *conf, Error *error)
{
    char reason[512];
    rd_kafka_t *client = conf ? rd_kafka_new(type, conf, reason, sizeof reason) : NULL;
    if (conf && !client) {
        assay_error_set(error, "cannot make a Kafka client: %s", reason);
        rd_kafka_conf_destroy(conf);
    }
    return client;
}

static bool await_answer(Cluster *cluster, int patience_ms, Error *error)
{
    double deadline = assay_clock_ms() + patience_ms;
    rd_kafka_resp_err_t code;
    /* Attempts grow longer, so that a distant broker has time to answer one. */
    int attempt_ms = ATTEMPT_MS;
    do {
        const struct rd_kafka_metadata *metadata;
        code = rd_kafka_metadata(cluster->admin, false, NULL, &metadata, attempt_ms);
        if (!code) {
            rd_kafka_metadata_destroy(metadata);
            return true;
        }
        rd_kafka_poll(cluster->admin, 0);
        attempt_ms += ATTEMPT_MS;
    } while (!cluster->refused && assay_clock_ms() < deadline);
    assay_error_set(error, "cannot reach Kafka at %s: %s", cluster->address,
                    cluster->last_error[0] ? cluster->last_error : rd_kafka_err2str(code));
    assay_cluster_redact(cluster, error);
    return false;
}

/* Certificates and keys, which the clients read. */
static bool claim_files(json_object *config, Error *error)
{
    json_object_object_foreach (config, name, value)
        if ((strstr(name, ".location") || strstr(name, ".keytab")) &&
            !assay_claim_input(json_object_get_string(value), "the input", error))
            return false;
    return true;
}

bool assay_cluster_open(Cluster *cluster, const char *address, const char *config_path, int patience_ms,
                        Error *error)
{
    *cluster = (Cluster){.address = assay_copy(address), .config = json_object_new_object()};
    if (config_path &&
        !(assay_properties_read(config_path, cluster->config, error) && claim_files(cluster->config, error)))
        return assay_fail_within(error, "--kafka-config");
    cluster->config_path = config_path ? assay_path_resolve(config_path) : NULL;
    rd_kafka_conf_t *conf = assay_cluster_configure(cluster, (const char *[]){NULL}, error);
    if (!conf)
        return false;
    rd_kafka_conf_set_error_cb(conf, remember_error);
    rd_kafka_conf_set_opaque(conf, cluster);
    cluster->admin = assay_cluster_client(RD_KAFKA_PRODUCER, conf, error);
    return cluster->admin && await_answer(cluster, patience_ms, error);
}

void assay_cluster_close(Cluster *cluster)
{
    if (cluster->admin)
        rd_kafka_destroy(cluster->admin);
    json_object_put(cluster->config);
    free(cluster->address);
    free(cluster->config_path);
    *cluster = (Cluster){0};
}

void assay_cluster_redact(const Cluster *cluster, Error *error)
{
    static const char *const secrets[] = {"password", "secret", "key.pem", "jaas", "oauthbearer.config"};
    json_object_object_foreach (cluster->config, name, setting) {
        const char *value = json_object_get_string(setting);
        for (size_t i = 0; *value && i < COUNT_OF(secrets); i++)
            for (char *at = error->text; strstr(name, secrets[i]) && (at = strstr(at, value));
                 at += strlen(value))
                memset(at, '*', strlen(value));
    }
}
