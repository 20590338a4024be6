/* Gives Flink's Kafka connector the broker and its credentials, which librdkafka and Java name differently.
 */
#include "harness/nexmark/engines/flink_kafka.h"

#include "harness/core/files.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Where the connector's jar keeps its copy of the Kafka client. */
#define SECURITY_PACKAGE "org.apache.flink.kafka.shaded.org.apache.kafka.common.security."

/* A setting's Java name; and another setting that it implies, if any. The rest only tune librdkafka. */
static const struct {
    const char *name, *java_name, *implied_name, *implied_value;
} translations[] = {
    {"client.id", "client.id.prefix", NULL, NULL},
    {"security.protocol", "security.protocol", NULL, NULL},
    {"sasl.mechanism", "sasl.mechanism", NULL, NULL},
    {"sasl.mechanisms", "sasl.mechanism", NULL, NULL},
    {"ssl.ca.location", "ssl.truststore.location", "ssl.truststore.type", "PEM"},
    {"ssl.ca.pem", "ssl.truststore.certificates", "ssl.truststore.type", "PEM"},
    {"ssl.keystore.location", "ssl.keystore.location", "ssl.keystore.type", "PKCS12"},
    {"ssl.keystore.password", "ssl.keystore.password", NULL, NULL},
    {"ssl.key.password", "ssl.key.password", NULL, NULL},
    {"ssl.endpoint.identification.algorithm", "ssl.endpoint.identification.algorithm", NULL, NULL},
};

static void set_property(json_object *options, const char *name, const char *value)
{
    OWNED char *key = assay_format("properties.%s", name);
    assay_json_set_text(options, key, value);
}

static void translate(json_object *config, json_object *options)
{
    for (size_t i = 0; i < COUNT_OF(translations); i++) {
        const char *value = assay_json_text(config, translations[i].name);
        if (!value)
            continue;
        bool none = strstr(translations[i].name, "algorithm") && strcasecmp(value, "none") == 0;
        set_property(options, translations[i].java_name, none ? "" : value);
        if (translations[i].implied_name)
            set_property(options, translations[i].implied_name, translations[i].implied_value);
    }
}

static void put_login_value(const char *name, const char *value, Buffer *out)
{
    assay_buffer_print(out, " %s=\"", name);
    for (; value && *value; value++) {
        assay_buffer_append(out, "\\", *value == '"' || *value == '\\');
        assay_buffer_append(out, value, 1);
    }
    assay_buffer_print(out, "\"");
}

static bool add_login(json_object *config, json_object *options, Error *error)
{
    const char *protocol = assay_json_text(config, "security.protocol");
    const char *mechanism = assay_json_text(options, "properties.sasl.mechanism");
    if (!protocol || strncasecmp(protocol, "sasl", strlen("sasl")) != 0)
        return true;
    bool plain = mechanism && strcmp(mechanism, "PLAIN") == 0;
    if (!plain && !(mechanism && strncmp(mechanism, "SCRAM", strlen("SCRAM")) == 0))
        return assay_fail(error,
                          "--kafka-config: Flink can be given only the SASL mechanisms PLAIN and SCRAM");
    OWNED_BUFFER login = {0};
    assay_buffer_print(&login, SECURITY_PACKAGE "%s required",
                       plain ? "plain.PlainLoginModule" : "scram.ScramLoginModule");
    put_login_value("username", assay_json_text(config, "sasl.username"), &login);
    put_login_value("password", assay_json_text(config, "sasl.password"), &login);
    assay_buffer_print(&login, ";");
    set_property(options, "sasl.jaas.config", login.bytes);
    return true;
}

/* Java wants a client's key and certificate in one file. As options, they could appear in Flink's log. */
static bool add_identity(const Engine *engine, json_object *config, json_object *options, Error *error)
{
    const char *key_path = assay_json_text(config, "ssl.key.location");
    const char *certificate_path = assay_json_text(config, "ssl.certificate.location");
    if (!key_path || !certificate_path)
        return true;
    OWNED char *key = assay_file_read(key_path, error);
    OWNED char *certificate = assay_file_read(certificate_path, error);
    if (!key || !certificate)
        return false;
    OWNED char *both = assay_format("%s\n%s", key, certificate);
    OWNED char *path = assay_format("%s/identity.pem", engine->dir);
    set_property(options, "ssl.keystore.type", "PEM");
    set_property(options, "ssl.keystore.location", path);
    mode_t mask = umask(077);
    bool ok = assay_file_write(path, both, error);
    umask(mask);
    return ok;
}

bool assay_flink_kafka_options(const Engine *engine, const char *topic, json_object *options, Error *error)
{
    const Cluster *cluster = engine->bench->input.cluster;
    json_object *config = cluster->config;
    assay_json_set_text(options, "connector", "kafka");
    assay_json_set_text(options, "format", "assay-json");
    assay_json_set_text(options, "topic", topic);
    set_property(options, "bootstrap.servers", cluster->address);
    if (engine->bench->input.settings->transaction_events)
        set_property(options, "isolation.level", "read_committed");
    translate(config, options);
    return add_login(config, options, error) && add_identity(engine, config, options, error);
}
