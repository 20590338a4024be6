/* Binds a table to its connector, and applies the options and the settings that all connectors share. */
#include "io/external.h"

#include "common/suggest.h"
#include "expr/session.h"
#include "io/connector.h"

static const Connector *const connectors[] = {&iso_filesystem_connector,   &iso_kafka_connector,
                                              &iso_upsert_kafka_connector, &iso_datagen_connector,
                                              &iso_print_connector,        &iso_blackhole_connector};

/* Flink 1 had other names for the options of a CSV file, which published scripts still use. */
static Options *open_options(const ExternalTable *table)
{
    static const char *const renamed[][2] = {{"connector.type", "connector"},
                                             {"connector.path", "path"},
                                             {"format.type", "format"},
                                             {"format.field-delimiter", "csv.field-delimiter"},
                                             {"format.quote-character", "csv.quote-character"},
                                             {"format.ignore-parse-errors", "csv.ignore-parse-errors"}};
    const TableOption *older = iso_options_take(iso_options_open(table->options), "", "connector.type");
    OptionList options = {0};

    if (older && strcmp(older->value, "filesystem") != 0)
        iso_option_fail(older, "is of the connectors that Flink 2 no longer has; use 'connector'");
    for (size_t i = 0; i < table->options.count; i++) {
        TableOption option = table->options.items[i];

        for (size_t r = 0; older && r < ISO_LENGTH(renamed); r++)
            option.key = strcmp(option.key, renamed[r][0]) == 0 ? renamed[r][1] : option.key;
        ISO_APPEND(options, option);
    }
    return iso_options_open(options);
}

static const Connector *find_connector(Options *options)
{
    static const OptionSpec specs[] = {{"connector", OPTION_TEXT, .required = true}, {0}};
    const char *name;
    Buffer names = {0};

    iso_options_read(options, "", specs, (void *)&name);

    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < ISO_LENGTH(connectors); i++) {
        if (strcmp(connectors[i]->name, name) == 0)
            return connectors[i];
        common_suggest_offer(&suggestion, connectors[i]->name);
        iso_buffer_printf(&names, "%s%s", i ? ", " : "", connectors[i]->name);
    }
    iso_option_fail(iso_options_take(options, "", "connector"),
                    "names the connector '%s', which is not supported; %s", name,
                    suggestion.best ? iso_format("did you mean '%s'?", suggestion.best)
                                    : iso_format("the connectors are %s", names.bytes));
}

typedef struct {
    int64_t watermark_interval, idle_timeout;
    bool duplicates;
    int null_enforcer;
    /* Every row moves a live watermark, and all partitions are read in step, so these ask for nothing. */
    int strategy;
    const char *group;
    int64_t drift, drift_interval;
} Shared;

#define AT(member) offsetof(Shared, member)

static const OptionSpec session_specs[] = {
    {"pipeline.auto-watermark-interval", OPTION_DURATION, AT(watermark_interval), .fallback = "200 ms"},
    {"table.exec.source.idle-timeout", OPTION_DURATION, .offset = AT(idle_timeout)},
    {"table.exec.source.cdc-events-duplicate", OPTION_FLAG, .offset = AT(duplicates)},
    {"table.exec.sink.not-null-enforcer", OPTION_CHOICE, AT(null_enforcer),
     .choices = (const char *const[]){"ERROR", "DROP", NULL}},
    {0}};

static const OptionSpec watermark_specs[] = {
    {"idle-timeout", OPTION_DURATION, .offset = AT(idle_timeout)},
    {"emit.strategy", OPTION_CHOICE, AT(strategy),
     .choices = (const char *const[]){"on-periodic", "on-event", NULL}},
    {"alignment.group", OPTION_TEXT, .offset = AT(group)},
    {"alignment.max-drift", OPTION_DURATION, .offset = AT(drift)},
    {"alignment.update-interval", OPTION_DURATION, .offset = AT(drift_interval)},
    {0}};

static Shared read_shared(Options *options)
{
    static const char *const threads[] = {"scan.parallelism", "sink.parallelism"};
    OptionList settings = {0};
    Shared shared = {0};

    for (const OptionSpec *spec = session_specs; spec->key; spec++)
        if (iso_session_setting(spec->key))
            ISO_APPEND(settings, (TableOption){spec->key, .value = iso_session_setting(spec->key)});
    iso_options_read(iso_options_open(settings), "", session_specs, &shared);
    iso_options_read(options, "scan.watermark.", watermark_specs, &shared);
    for (size_t i = 0; i < ISO_LENGTH(threads); i++)
        if (iso_options_take(options, "", threads[i]))
            iso_session_warn("the option '%s' has no effect: all threads read and write every table",
                             threads[i]);
    return shared;
}

static void finish_options(const Options *options, const Connector *connector)
{
    iso_options_finish(options, iso_format("the connector '%s'", connector->name));
}

const TableReader *iso_external_reader(const ExternalTable *table)
{
    Options *options = open_options(table);
    const Connector *connector = find_connector(options);
    Shared shared = read_shared(options);
    TableReader *reader = ISO_NEW(TableReader);

    if (!connector->read)
        iso_raise(ISO_ERROR_PLAN, "a table of the connector '%s' cannot be read", connector->name);
    reader->watermark_step = shared.watermark_interval;
    reader->idle_timeout = shared.idle_timeout;
    reader->timeless = iso_session()->batch;
    connector->read(table, options, reader);
    finish_options(options, connector);

    reader->updating |= reader->value.format && reader->value.format->type->has_retractions;
    reader->upserts |= reader->updating && shared.duplicates;
    if (reader->upserts && table->primary_key.count == 0)
        iso_raise(ISO_ERROR_PLAN,
                  "with table.exec.source.cdc-events-duplicate, the table needs a PRIMARY KEY");
    if (reader->timeless && !reader->bounded)
        iso_raise(ISO_ERROR_PLAN, "the table has no end, so it cannot be read in batch mode");
    return reader;
}

static const ExternalTable *without_virtual_columns(const ExternalTable *table)
{
    ExternalTable *written = ISO_NEW(ExternalTable);
    int *position = ISO_NEW_ARRAY(int, table->columns.count);

    *written = (ExternalTable){table->name, table->place, .options = table->options};
    for (size_t c = 0; c < table->columns.count; c++) {
        position[c] = (int)written->columns.count;
        if (!table->columns.items[c].is_virtual)
            ISO_APPEND(written->columns, table->columns.items[c]);
    }
    for (size_t k = 0; k < table->primary_key.count; k++)
        ISO_APPEND(written->primary_key, position[table->primary_key.items[k]]);
    for (size_t k = 0; k < table->partition_key.count; k++)
        ISO_APPEND(written->partition_key, position[table->partition_key.items[k]]);
    return written;
}

const TableWriter *iso_external_writer(const ExternalTable *table, bool overwrite)
{
    Options *options = open_options(table);
    const Connector *connector = find_connector(options);
    Shared shared = read_shared(options);
    TableWriter *writer = ISO_NEW(TableWriter);

    if (!connector->write)
        iso_raise(ISO_ERROR_PLAN, "a table of the connector '%s' cannot be written", connector->name);
    if (overwrite && !connector->overwrites)
        iso_raise(ISO_ERROR_PLAN, "INSERT OVERWRITE is not supported by the connector '%s'", connector->name);
    table = without_virtual_columns(table);
    connector->write(table, options, writer);
    finish_options(options, connector);

    writer->endpoint.overwrites = overwrite;
    const Format *format = writer->parts.value.format;
    writer->takes_updates |= format && (format->type->has_retractions || format->writes_retractions);
    writer->drops_nulls = shared.null_enforcer;
    for (int c = 0; c < (int)table->columns.count; c++)
        if (table->columns.items[c].type.not_null)
            ISO_APPEND(writer->not_null, c);
    return writer;
}

const TableWriter *iso_standard_output_writer(void)
{
    static const TableWriter writer = {&iso_console_sink, {.name = "standard output"}, .takes_updates = true};

    return &writer;
}
