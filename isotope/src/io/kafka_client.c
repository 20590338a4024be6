/* Sets up librdkafka clients. No message here holds a value from the user's settings, since it may be a
 * secret. */
#include "io/kafka_client.h"

#include <stdio.h>

#include "base/clock.h"

#define LONGEST_SETTING 65536
#define SPACE " \t\r\n"

static void note_error(rd_kafka_t *handle, int code, const char *reason, void *opaque)
{
    (void)handle;
    KafkaClient *client = opaque;
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
        client->all_down = true;
        return;
    }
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

static const char *choose_servers(rd_kafka_conf_t *conf, const Endpoint *endpoint)
{
    if (*endpoint->servers)
        apply(conf, SETTINGS("bootstrap.servers", endpoint->servers));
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
    apply(conf, SETTINGS("client.id", "isotope", "socket.nagle.disable", "true", "reconnect.backoff.max.ms",
                         "1000"));
    apply(conf, defaults);
    if (io->kafka_config)
        apply_file(setup, io->kafka_config);
    apply(conf, required);
    apply(conf, SETTINGS("allow.auto.create.topics", "false"));
    client->servers = choose_servers(conf, endpoint);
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

void iso_kafka_check(KafkaClient *client, rd_kafka_resp_err_t code, const char *doing)
{
    if (!code)
        return;
    char detail[sizeof client->last_error];
    rd_kafka_poll(client->handle, 0);
    pthread_mutex_lock(&client->lock);
    memcpy(detail, client->last_error, sizeof detail);
    pthread_mutex_unlock(&client->lock);
    iso_raise(ISO_ERROR_SYSTEM, "cannot %s on %s: %s%s%s", doing, client->servers, rd_kafka_err2str(code),
              *detail ? "; " : "", detail);
}

static void destroy_topic(void *topic)
{
    rd_kafka_topic_destroy(topic);
}

rd_kafka_topic_t *iso_kafka_topic(KafkaClient *client, const char *name, int *partition_count)
{
    const double grace_ms = 2000; /* for a topic that was created a moment ago */
    rd_kafka_topic_t *topic = rd_kafka_topic_new(client->handle, name, NULL);
    if (!topic)
        iso_raise(ISO_ERROR_PLAN, "\"%s\" is not a topic's name", name);
    iso_heap_defer(destroy_topic, topic);
    for (double start = iso_clock_steady_ms();; rd_kafka_poll(client->handle, 100)) {
        const rd_kafka_metadata_t *metadata;
        iso_kafka_check(client,
                        rd_kafka_metadata(client->handle, false, topic, &metadata, KAFKA_START_TIMEOUT_MS),
                        "reach Kafka");
        rd_kafka_resp_err_t code =
            metadata->topic_cnt ? metadata->topics[0].err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
        *partition_count = code ? 0 : metadata->topics[0].partition_cnt;
        rd_kafka_metadata_destroy(metadata);
        if (!code)
            return topic;
        if (iso_clock_steady_ms() - start < grace_ms)
            continue;
        if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
            iso_raise(ISO_ERROR_SYSTEM, "the topic \"%s\" does not exist on %s; create it first", name,
                      client->servers);
        iso_kafka_check(client, code, iso_format("use the topic \"%s\"", name));
    }
}

rd_kafka_topic_partition_list_t *iso_kafka_offsets(const char *topic, const int64_t *offsets, int count)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(count);
    for (int partition = 0; partition < count; partition++)
        rd_kafka_topic_partition_list_add(list, topic, partition)->offset = offsets[partition];
    return list;
}

void iso_kafka_committed(KafkaClient *group, const char *topic, int64_t *offsets, int count)
{
    rd_kafka_topic_partition_list_t *list = iso_kafka_offsets(topic, offsets, count);
    rd_kafka_resp_err_t code = rd_kafka_committed(group->handle, list, 3 * KAFKA_START_TIMEOUT_MS);
    for (int i = 0; i < count; i++) {
        offsets[list->elems[i].partition] = list->elems[i].offset;
        code = code ? code : list->elems[i].err;
    }
    rd_kafka_topic_partition_list_destroy(list);
    iso_kafka_check(group, code, "read committed offsets");
}
