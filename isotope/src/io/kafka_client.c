/* Sets up librdkafka clients. No message here holds a value from the user's settings, since it may be a
 * secret. */
#include "io/kafka_client.h"

#include <stdio.h>

#define LONGEST_SETTING 65536
#define SPACE " \t\r\n"

static void note_error(rd_kafka_t *handle, int code, const char *reason, void *opaque)
{
    (void)handle;
    KafkaClient *client = opaque;
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
        return;
    pthread_mutex_lock(&client->lock);
    snprintf(client->last_error, sizeof client->last_error, "%s", reason);
    pthread_mutex_unlock(&client->lock);
}

static void note_delivery(rd_kafka_t *handle, const rd_kafka_message_t *message, void *opaque)
{
    (void)handle;
    if (message->err)
        atomic_compare_exchange_strong(&((KafkaClient *)opaque)->delivery_error, &(int){0}, message->err);
}

/* What must be released if set-up fails half way. */
typedef struct {
    KafkaClient client;
    rd_kafka_conf_t *conf;
    FILE *file;
} Setup;

static void release(void *resource)
{
    Setup *setup = resource;
    if (setup->file)
        fclose(setup->file);
    if (setup->conf)
        rd_kafka_conf_destroy(setup->conf);
    if (setup->client.handle)
        rd_kafka_destroy_flags(setup->client.handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

static void apply(rd_kafka_conf_t *conf, const char *const *settings)
{
    char problem[256];
    for (; *settings; settings += 2)
        if (rd_kafka_conf_set(conf, settings[0], settings[1], problem, sizeof problem) != RD_KAFKA_CONF_OK)
            iso_raise(ISO_ERROR_PLAN, "librdkafka refuses %s: %s", settings[0], problem);
}

static char *trim(char *text)
{
    text += strspn(text, SPACE);
    for (size_t length = strlen(text); length > 0 && strchr(SPACE, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static void apply_file(Setup *setup, const char *path)
{
    setup->file = fopen(path, "re");
    if (!setup->file)
        iso_raise_errno("cannot read %s", path);
    char *line = iso_alloc(LONGEST_SETTING), unused[64];
    for (int number = 1; fgets(line, LONGEST_SETTING, setup->file); number++) {
        char *name = trim(line), *value = strchr(name, '=');
        if (!*name || *name == '#')
            continue;
        if (!value)
            iso_raise(ISO_ERROR_PLAN, "%s:%d: expected name=value", path, number);
        *value++ = '\0';
        rd_kafka_conf_res_t result =
            rd_kafka_conf_set(setup->conf, trim(name), trim(value), unused, sizeof unused);
        if (result != RD_KAFKA_CONF_OK)
            iso_raise(ISO_ERROR_PLAN, "%s:%d: librdkafka %s \"%.60s\"", path, number,
                      result == RD_KAFKA_CONF_UNKNOWN ? "has no property" : "refuses this value for", name);
    }
    fclose(setup->file);
    setup->file = NULL;
    iso_free(line);
}

static const char *choose_servers(rd_kafka_conf_t *conf, const KafkaSettings *settings)
{
    if (*settings->servers)
        apply(conf, SETTINGS("bootstrap.servers", settings->servers));
    char servers[1024] = "";
    rd_kafka_conf_get(conf, "bootstrap.servers", servers, &(size_t){sizeof servers});
    if (!*servers)
        iso_raise(ISO_ERROR_PLAN,
                  "no broker is named; set bootstrapServers, or bootstrap.servers in --kafka-config");
    return iso_format("%s", servers);
}

KafkaClient *iso_kafka_connect(rd_kafka_type_t type, const Endpoint *endpoint, const IoContext *io,
                               const char *const *defaults, const char *const *required)
{
    Setup *setup = ISO_NEW(Setup);
    KafkaClient *client = &setup->client;
    pthread_mutex_init(&client->lock, NULL);
    iso_heap_defer(release, setup);
    rd_kafka_conf_t *conf = setup->conf = rd_kafka_conf_new();
    apply(conf,
          SETTINGS("client.id", "isotope", "socket.nagle.disable", "true", "reconnect.backoff.max.ms", "1000",
                   "topic.metadata.refresh.interval.ms", "5000", "metadata.max.age.ms", "900000"));
    apply(conf, defaults);
    const KafkaSettings *settings = iso_kafka_settings(endpoint);
    for (size_t i = 0; i < settings->properties.count; i += 2)
        apply(conf, SETTINGS(settings->properties.items[i], settings->properties.items[i + 1]));
    if (io->kafka_config)
        apply_file(setup, io->kafka_config);
    apply(conf, required);
    apply(conf, SETTINGS("allow.auto.create.topics",
                         type == RD_KAFKA_PRODUCER && settings->creates ? "true" : "false"));
    client->servers = choose_servers(conf, settings);
    rd_kafka_conf_set_opaque(conf, client);
    rd_kafka_conf_set_log_cb(conf, NULL);
    rd_kafka_conf_set_error_cb(conf, note_error);
    if (type == RD_KAFKA_PRODUCER)
        rd_kafka_conf_set_dr_msg_cb(conf, note_delivery);
    char problem[512];
    client->handle = rd_kafka_new(type, conf, problem, sizeof problem);
    if (!client->handle)
        iso_raise(ISO_ERROR_PLAN, "cannot make a Kafka client: %s", problem);
    setup->conf = NULL;
    return client;
}

const char *iso_kafka_explain(KafkaClient *client, rd_kafka_resp_err_t code)
{
    char detail[sizeof client->last_error];
    rd_kafka_poll(client->handle, 0);
    pthread_mutex_lock(&client->lock);
    memcpy(detail, client->last_error, sizeof detail);
    pthread_mutex_unlock(&client->lock);
    return iso_format("%s%s%s", rd_kafka_err2str(code), *detail ? "; " : "", detail);
}

void iso_kafka_check(KafkaClient *client, rd_kafka_resp_err_t code, const char *doing)
{
    if (code)
        iso_raise(ISO_ERROR_SYSTEM, "cannot %s on %s: %s", doing, client->servers,
                  iso_kafka_explain(client, code));
}

static void destroy_topic(void *topic)
{
    rd_kafka_topic_destroy(topic);
}

rd_kafka_topic_t *iso_kafka_handle(KafkaClient *client, const char *topic)
{
    rd_kafka_topic_t *handle = rd_kafka_topic_new(client->handle, topic, NULL);
    if (!handle)
        iso_raise(ISO_ERROR_PLAN, "\"%s\" is not a topic's name", topic);
    iso_heap_defer(destroy_topic, handle);
    return handle;
}

rd_kafka_resp_err_t iso_kafka_learn(KafkaClient *client, rd_kafka_topic_t *topic, int timeout_ms)
{
    const rd_kafka_metadata_t *metadata;
    rd_kafka_resp_err_t code = rd_kafka_metadata(client->handle, false, topic, &metadata, timeout_ms);
    if (!code)
        rd_kafka_metadata_destroy(metadata);
    return code;
}

static void destroy_queue(void *queue)
{
    rd_kafka_queue_destroy(queue);
}

rd_kafka_queue_t *iso_kafka_replies(KafkaClient *client)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client->handle);
    iso_heap_defer(destroy_queue, queue);
    return queue;
}

rd_kafka_AdminOptions_t *iso_kafka_options(KafkaClient *client, rd_kafka_admin_op_t request)
{
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(client->handle, request);
    rd_kafka_AdminOptions_set_request_timeout(options, KAFKA_REQUEST_MS, NULL, 0);
    return options;
}
