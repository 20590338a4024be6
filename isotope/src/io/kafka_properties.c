/* Most properties have the same name in both clients. No message here holds a value, since it may be a
 * secret.
 */
#include "io/kafka_properties.h"

#include <librdkafka/rdkafka.h>
#include <strings.h>

#include "expr/session.h"

#define PREFIX "properties."

static const char *const renamed[][2] = {
    {"max.request.size", "message.max.bytes"},
    {"fetch.max.wait.ms", "fetch.wait.max.ms"},
    {"send.buffer.bytes", "socket.send.buffer.bytes"},
    {"receive.buffer.bytes", "socket.receive.buffer.bytes"},
    {"ssl.truststore.certificates", "ssl.ca.pem"},
    {"ssl.keystore.certificate.chain", "ssl.certificate.pem"},
    {"ssl.keystore.key", "ssl.key.pem"},
};

/* These tune Java's client, or what the engine decides for itself. */
static const char *const idle[] = {
    "auto.commit.interval.ms", "buffer.memory", "client.id.prefix", "commit.offsets.on.checkpoint",
    "default.api.timeout.ms", "enable.auto.commit", "heartbeat.interval.ms", "key.deserializer",
    "key.serializer", "max.block.ms", "max.poll.interval.ms", "max.poll.records",
    "partition.assignment.strategy", "partition.discovery.interval.ms", "register.consumer.metrics",
    "session.timeout.ms", "transaction.timeout.ms", "value.deserializer", "value.serializer",
    /* A weaker setting of these could lose or reorder results. */
    "acks", "enable.idempotence", "max.in.flight.requests.per.connection", "retries"};

/* In the order of their names, so that equal sets are equal lists. */
static void add(KafkaSettings *settings, const TableOption *option, const char *name, const char *value)
{
    rd_kafka_conf_t *trial = rd_kafka_conf_new();
    char unused[64];
    rd_kafka_conf_res_t result = rd_kafka_conf_set(trial, name, value, unused, sizeof unused);

    rd_kafka_conf_destroy(trial);
    if (result != RD_KAFKA_CONF_OK)
        iso_option_fail(option, result == RD_KAFKA_CONF_UNKNOWN
                                    ? "is no property of librdkafka, Isotope's Kafka client"
                                    : "has a value that librdkafka, Isotope's Kafka client, refuses");
    ISO_APPEND(settings->properties, name);
    ISO_APPEND(settings->properties, value);

    const char **pair = settings->properties.items + settings->properties.count - 2;
    for (; pair > settings->properties.items && strcmp(pair[-2], name) > 0; pair -= 2) {
        pair[0] = pair[-2];
        pair[1] = pair[-1];
    }
    pair[0] = name;
    pair[1] = value;
}

/* The value of name="value" in a login module's settings, or NULL. */
static const char *jaas_value(const char *at, const char *name)
{
    while (*(at += strspn(at, " \t\r\n;"))) {
        size_t length = strcspn(at, " \t\r\n;=");
        bool wanted = length == strlen(name) && strncmp(at, name, length) == 0;

        at += length + strspn(at + length, " \t");
        if (*at != '=')
            continue;
        at += 1 + strspn(at + 1, " \t");

        const char *ends = *at == '"' ? "\"" : *at == '\'' ? "'" : " \t\r\n;";
        char *value = iso_alloc_zero(strlen(at) + 1), *out = value;
        for (at += *at == *ends; *at && !strchr(ends, *at); *out++ = *at++)
            at += *at == '\\' && at[1];
        if (wanted)
            return value;
        at += *at != '\0';
    }
    return NULL;
}

static void add_login(KafkaSettings *settings, const TableOption *option)
{
    const char *user = jaas_value(option->value, "username"),
               *password = jaas_value(option->value, "password");

    if (!user || !password)
        iso_option_fail(option,
                        "must have a username and a password; other logins are set in --kafka-config");
    add(settings, option, "sasl.username", user);
    add(settings, option, "sasl.password", password);
}

static bool says(const TableOption *option, const char *value)
{
    return option && strcasecmp(option->value, value) == 0;
}

static void add_stores(Options *options, KafkaSettings *settings)
{
    const TableOption *trusted = iso_options_take(options, PREFIX, "ssl.truststore.location"),
                      *own = iso_options_take(options, PREFIX, "ssl.keystore.location"),
                      *trusted_type = iso_options_take(options, PREFIX, "ssl.truststore.type"),
                      *own_type = iso_options_take(options, PREFIX, "ssl.keystore.type");

    if (trusted && !says(trusted_type, "PEM"))
        iso_option_fail(trusted,
                        "must be a file of the 'ssl.truststore.type' PEM; Java's stores cannot be read");
    if (trusted)
        add(settings, trusted, "ssl.ca.location", trusted->value);
    if (own && says(own_type, "PEM")) {
        add(settings, own, "ssl.certificate.location", own->value);
        add(settings, own, "ssl.key.location", own->value);
    } else if (own && says(own_type, "PKCS12")) {
        add(settings, own, "ssl.keystore.location", own->value);
    } else if (own) {
        iso_option_fail(
            own, "must be a file of the 'ssl.keystore.type' PEM or PKCS12; Java's stores cannot be read");
    }
}

static void add_property(KafkaSettings *settings, const TableOption *option)
{
    const char *name = option->key + strlen(PREFIX), *value = option->value;

    for (size_t i = 0; i < ISO_LENGTH(idle); i++)
        if (strcmp(idle[i], name) == 0) {
            iso_session_warn("the option '%s' has no effect", option->key);
            return;
        }
    for (size_t i = 0; i < ISO_LENGTH(renamed); i++)
        name = strcmp(renamed[i][0], name) == 0 ? renamed[i][1] : name;
    if (strcmp(name, "sasl.jaas.config") == 0)
        add_login(settings, option);
    else if (strcmp(name, "transactional.id") == 0)
        iso_option_fail(option, "is not supported: a job names its own transactions");
    else
        add(settings, option, name,
            !*value && strcmp(name, "ssl.endpoint.identification.algorithm") == 0 ? "none" : value);
}

void iso_kafka_read_properties(Options *options, KafkaSettings *settings)
{
    static const char *const resets[] = {[AT_EARLIEST] = "earliest", [AT_LATEST] = "latest", "none", NULL};
    typedef struct {
        const char *servers, *group;
        int reset;
        bool creates;
    } Known;
    static const OptionSpec specs[] = {
        {"bootstrap.servers", OPTION_TEXT, offsetof(Known, servers), .required = true},
        {"group.id", OPTION_TEXT, offsetof(Known, group), .fallback = ""},
        {"auto.offset.reset", OPTION_CHOICE, offsetof(Known, reset), "none", .choices = resets},
        {"allow.auto.create.topics", OPTION_FLAG, offsetof(Known, creates), .fallback = "true"},
        {0}};
    Known known;

    iso_options_read(options, PREFIX, specs, &known);
    settings->servers = known.servers;
    settings->group = known.group;
    settings->creates = known.creates;
    settings->start.otherwise = known.reset > AT_LATEST ? AT_NOWHERE : (KafkaBoundKind)known.reset;
    settings->reset = known.reset > AT_LATEST ? NULL : resets[known.reset];
    add_stores(options, settings);

    OptionList rest = iso_options_take_all(options, PREFIX);
    for (size_t i = 0; i < rest.count; i++)
        add_property(settings, &rest.items[i]);
}
