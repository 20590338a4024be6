/* Binds tables of the connectors 'kafka' and 'upsert-kafka'. */
#include <stdlib.h>

#include "io/connector.h"
#include "io/formats.h"
#include "io/kafka_properties.h"

typedef ISO_LIST(const char *) Names;

typedef struct {
    const char *topic, *key_fields, *key_prefix, *transaction_prefix;
    int values_lack_key, start, end, partitioner, guarantee, naming;
    int64_t discovery_ms, flush_rows, flush_ms;
} KafkaOptions;

#define AT(member) offsetof(KafkaOptions, member)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

/* Results are always written at once, and with checkpoints exactly once, and new partitions are found
 * within a second. That meets all that the last five ask for. */
static const OptionSpec shared_specs[] = {
    {"topic-pattern", OPTION_REFUSED, .fallback = "list the topics in 'topic', with ';' between them"},
    {"topic", OPTION_TEXT, AT(topic), .required = true},
    {"key.fields-prefix", OPTION_TEXT, AT(key_prefix), .fallback = ""},
    {"value.fields-include", OPTION_CHOICE, AT(values_lack_key), CHOICES("ALL", "EXCEPT_KEY")},
    {"scan.bounded.mode", OPTION_CHOICE, AT(end),
     CHOICES("unbounded", "latest-offset", "group-offsets", "timestamp", "specific-offsets")},
    {"scan.topic-partition-discovery.interval", OPTION_DURATION, .offset = AT(discovery_ms)},
    {"sink.delivery-guarantee", OPTION_CHOICE, AT(guarantee),
     CHOICES("at-least-once", "exactly-once", "none")},
    {"sink.semantic", OPTION_CHOICE, AT(guarantee), CHOICES("at-least-once", "exactly-once", "none")},
    {"sink.transactional-id-prefix", OPTION_TEXT, .offset = AT(transaction_prefix)},
    {"sink.transaction-naming-strategy", OPTION_CHOICE, AT(naming), CHOICES("INCREMENTING", "POOLING")},
    {0}};

static const OptionSpec append_specs[] = {
    {"key.fields", OPTION_TEXT, AT(key_fields), .fallback = ""},
    {"scan.startup.mode", OPTION_CHOICE, AT(start), "group-offsets",
     CHOICES(KAFKA_STARTUP_MODES, "specific-offsets")},
    {"sink.partitioner", OPTION_CHOICE, AT(partitioner), CHOICES("default", "fixed", "round-robin")},
    {0}};

static const OptionSpec upsert_specs[] = {
    {"sink.buffer-flush.max-rows", OPTION_COUNT, .offset = AT(flush_rows)},
    {"sink.buffer-flush.interval", OPTION_DURATION, .offset = AT(flush_ms)},
    {0}};

typedef struct {
    KafkaOptions given;
    KafkaSettings *settings;
    Names topics;
    RecordPart key, value;
} Binding;

static Names split(const char *list)
{
    Names names = {0};

    while (*(list += strspn(list, "; \t\r\n"))) {
        size_t length = strcspn(list, ";"), kept = length;

        while (strchr(" \t\r\n", list[kept - 1]))
            kept--;
        ISO_APPEND(names, iso_format("%.*s", (int)kept, list));
        list += length;
    }
    return names;
}

/* Reads "label:number", and moves past it. */
static int64_t read_labelled(const char **at, const char *label)
{
    char *end;

    *at += strspn(*at, " ,");
    if (strncmp(*at, label, strlen(label)) != 0)
        return -1;
    *at += strlen(label);

    int64_t number = strtoll(*at, &end, 10);
    bool found = end > *at;
    *at = end;
    return found ? number : -1;
}

static void read_offsets(const TableOption *option, KafkaBound *bound)
{
    Names pairs = split(option->value);

    for (size_t i = 0; i < pairs.count || i == 0; i++) {
        const char *at = pairs.count ? pairs.items[i] : "";
        int64_t partition = read_labelled(&at, "partition:"), offset = read_labelled(&at, "offset:");

        if (partition < 0 || offset < 0 || *at)
            iso_option_fail(option, "must be like 'partition:0,offset:42;partition:1,offset:300'");
        ISO_APPEND(bound->offsets, (PartitionOffset){partition, offset});
    }
    bound->otherwise = AT_EARLIEST;
}

/* `prefix` is that of the options that go with the mode. */
static void read_bound(Options *options, const char *prefix, const char *group, KafkaBound *bound)
{
    const char *listed;
    OptionSpec time[] = {{"timestamp-millis", OPTION_COUNT, .required = bound->kind == AT_TIMESTAMP}, {0}},
               list[] = {{"specific-offsets", OPTION_TEXT, .required = bound->kind == AT_OFFSETS}, {0}};

    iso_options_read(options, prefix, time, &bound->millis);
    iso_options_read(options, prefix, list, (void *)&listed);
    if (bound->kind == AT_OFFSETS)
        read_offsets(iso_options_take(options, prefix, "specific-offsets"), bound);
    if (group && !*group && bound->kind == AT_GROUP)
        iso_raise(ISO_ERROR_PLAN,
                  "'%smode' is 'group-offsets', which needs 'properties.group.id'; set that, or another mode",
                  prefix);
}

static int find_field(const ExternalTable *table, const TableOption *option, const char *name)
{
    for (int c = 0; c < (int)table->columns.count; c++)
        if (!table->columns.items[c].metadata && strcmp(table->columns.items[c].name, name) == 0)
            return c;
    iso_option_fail(option, "names '%s', which is no physical column of the table", name);
}

static void choose_key(const ExternalTable *table, Options *options, bool upserts, Binding *binding)
{
    Names fields = upserts ? (Names){0} : split(binding->given.key_fields);
    bool has_format = iso_options_take(options, "", "key.format");

    for (size_t k = 0; upserts && k < table->primary_key.count; k++)
        ISO_APPEND(binding->key.columns, table->primary_key.items[k]);
    for (size_t k = 0; k < fields.count; k++)
        ISO_APPEND(binding->key.columns,
                   find_field(table, iso_options_take(options, "", "key.fields"), fields.items[k]));
    if (upserts && (!has_format || !table->primary_key.count))
        iso_raise(ISO_ERROR_PLAN, "a table of 'upsert-kafka' needs %s",
                  has_format ? "a PRIMARY KEY" : "the option 'key.format'");
    if (has_format != (binding->key.columns.count > 0))
        iso_raise(ISO_ERROR_PLAN, "the options 'key.format' and 'key.fields' need each other");
    if (*binding->given.key_prefix && !binding->given.values_lack_key)
        iso_raise(ISO_ERROR_PLAN, "'key.fields-prefix' needs 'value.fields-include' = 'EXCEPT_KEY'");
}

static void bind_formats(const ExternalTable *table, Options *options, bool upserts, FormatUse use,
                         Binding *binding)
{
    RecordPart *key = &binding->key, *value = &binding->value;
    bool is_short = !upserts && iso_options_take(options, "", "format");

    if (is_short && iso_options_take(options, "", "value.format"))
        iso_raise(ISO_ERROR_PLAN, "a table has the option 'format' or 'value.format', not both");
    iso_part_take_columns(value, table, key->columns.items,
                          binding->given.values_lack_key ? key->columns.count : 0);
    key->format =
        iso_format_bind(options, "key.format", use, iso_part_fields(table, key, binding->given.key_prefix),
                        (int)key->columns.count);
    value->format = iso_format_bind(options, is_short ? "format" : "value.format", use,
                                    iso_part_fields(table, value, ""), (int)value->columns.count);
    if (!value->format)
        iso_raise(ISO_ERROR_PLAN, "the table needs the option '%s'", upserts ? "value.format" : "format");

    const Format *changing = key->format && key->format->type->has_retractions ? key->format
                             : upserts && value->format->type->has_retractions ? value->format
                                                                               : NULL;
    if (changing)
        iso_raise(ISO_ERROR_PLAN, "'%s' is a log of changes, and cannot be the format of %s",
                  changing->type->name, changing == key->format ? "a key" : "'upsert-kafka'");
    if (!upserts && table->primary_key.count && !value->format->type->has_retractions)
        iso_raise(ISO_ERROR_PLAN, "a topic in the format '%s' cannot keep a PRIMARY KEY; use 'upsert-kafka'",
                  value->format->type->name);
}

static Binding bind(const ExternalTable *table, Options *options, bool upserts, FormatUse use)
{
    Binding binding = {.settings = ISO_NEW(KafkaSettings)};
    KafkaSettings *settings = binding.settings;
    const char *group;

    iso_options_read(options, "", shared_specs, &binding.given);
    iso_options_read(options, "", upserts ? upsert_specs : append_specs, &binding.given);
    iso_kafka_read_properties(options, settings);
    binding.topics = split(binding.given.topic);
    if (binding.topics.count != 1 && (binding.topics.count == 0 || upserts || use != FORMAT_READ))
        iso_option_fail(iso_options_take(options, "", "topic"), "must name one topic here");

    settings->start.kind = binding.given.start;
    settings->end = (KafkaBound){binding.given.end ? binding.given.end : AT_NOWHERE, .otherwise = AT_NOWHERE};
    settings->one_partition = binding.given.partitioner == 1;
    group = use == FORMAT_READ ? settings->group : NULL;
    if (!upserts)
        read_bound(options, "scan.startup.", group, &settings->start);
    read_bound(options, "scan.bounded.", group, &settings->end);
    if (binding.topics.count > 1 && settings->start.offsets.count + settings->end.offsets.count > 0)
        iso_raise(ISO_ERROR_PLAN, "'specific-offsets' is for a table of one topic");
    if (table->partition_key.count)
        iso_raise(ISO_ERROR_PLAN,
                  "PARTITIONED BY is for the connector 'filesystem'; a topic has 'key.fields'");
    choose_key(table, options, upserts, &binding);
    bind_formats(table, options, upserts, use, &binding);
    return binding;
}

static const TypeChild *offer_metadata(int count)
{
    TypeChild all[] = {[KAFKA_HEADERS] = {"headers", iso_kafka_headers_type()},
                       [KAFKA_TIMESTAMP] = {"timestamp", TYPE_OF(TIMESTAMP_LTZ)},
                       [KAFKA_TOPIC] = {"topic", TYPE_OF(STRING)},
                       [KAFKA_PARTITION] = {"partition", TYPE_OF(INT)},
                       [KAFKA_OFFSET] = {"offset", TYPE_OF(BIGINT)},
                       [KAFKA_EPOCH] = {"leader-epoch", TYPE_OF(INT)},
                       [KAFKA_TIMESTAMP_TYPE] = {"timestamp-type", TYPE_OF(STRING)}};

    return memcpy(ISO_NEW_ARRAY(TypeChild, count + 1), all, count * sizeof *all);
}

static void bind_reader(const ExternalTable *table, Options *options, TableReader *reader, bool upserts)
{
    Binding binding = bind(table, options, upserts, FORMAT_READ);

    reader->connector = &iso_kafka_source;
    reader->endpoint = (Endpoint){binding.topics.items[0], .keyed = binding.key.format != NULL,
                                  .reports = *binding.settings->group, .settings = binding.settings};
    reader->bounded = binding.settings->end.kind != AT_NOWHERE;
    reader->key = binding.key;
    reader->value = binding.value;
    reader->updating = reader->upserts = reader->tombstones = upserts;
    reader->watermark_step = 0;
    for (size_t i = 1; i < binding.topics.count; i++)
        ISO_APPEND(reader->further_names, binding.topics.items[i]);
    iso_reader_add_metadata(reader, table, offer_metadata(KAFKA_TIMESTAMP_TYPE + 1), "value.");
    binding.settings->described = reader->attributes.count > 0;
}

static void bind_writer(const ExternalTable *table, Options *options, TableWriter *writer, bool upserts)
{
    Binding binding = bind(table, options, upserts, FORMAT_WRITE_MESSAGES);

    writer->connector = &iso_kafka_sink;
    writer->endpoint = (Endpoint){binding.topics.items[0], .settings = binding.settings};
    writer->parts.key = binding.key;
    writer->parts.value = binding.value;
    writer->takes_updates = writer->upserts = upserts;
    for (size_t k = 0; k < binding.key.columns.count; k++)
        ISO_APPEND(writer->key, binding.key.columns.items[k]);
    iso_writer_add_metadata(writer, table, offer_metadata(KAFKA_TOPIC + 1));
}

static void read_appends(const ExternalTable *table, Options *options, TableReader *reader)
{
    bind_reader(table, options, reader, false);
}

static void write_appends(const ExternalTable *table, Options *options, TableWriter *writer)
{
    bind_writer(table, options, writer, false);
}

static void read_upserts(const ExternalTable *table, Options *options, TableReader *reader)
{
    bind_reader(table, options, reader, true);
}

static void write_upserts(const ExternalTable *table, Options *options, TableWriter *writer)
{
    bind_writer(table, options, writer, true);
}

const Connector iso_kafka_connector = {"kafka", .read = read_appends, .write = write_appends};
const Connector iso_upsert_kafka_connector = {"upsert-kafka", .read = read_upserts, .write = write_upserts};
