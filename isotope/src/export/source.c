/* Exports a source, as a table of Flink's file or Kafka connector. */
#include "plan/source.h"

#include <inttypes.h>
#include <string.h>

#include "export/sample.h"
#include "export/view.h"
#include "io/kafka_settings.h"
#include "json/format.h"

static void add_consumer_options(Buffer *options, const SourceNode *source)
{
    static const char *const modes[] = {KAFKA_STARTUP_MODES};
    const TableReader *reader = source->reader;
    const KafkaSettings *settings = iso_kafka_settings(&reader->endpoint);

    if (!*settings->servers)
        iso_sql_refuse("a topic without bootstrapServers");
    iso_sql_option(options, "connector", "kafka");
    iso_sql_option(options, "topic", reader->endpoint.name);
    iso_sql_option(options, "properties.bootstrap.servers", settings->servers);
    iso_sql_option(options, "scan.startup.mode", modes[settings->start.kind]);
    if (settings->start.kind == AT_TIMESTAMP)
        iso_sql_option(options, "scan.startup.timestamp-millis",
                       iso_format("%" PRId64, settings->start.millis));
    iso_sql_option(options, "properties.isolation.level", "read_committed");
    if (*settings->group)
        iso_sql_option(options, "properties.group.id", settings->group);
    if (settings->start.kind == AT_GROUP)
        iso_sql_option(options, "properties.auto.offset.reset", "earliest");
    if (reader->attributes.count) {
        iso_sql_option(options, "key.format", "raw");
        iso_sql_option(
            options, "key.fields",
            iso_sql_key_field(source->table->columns.items[reader->attributes.items[0].column].name));
        iso_sql_option(options, "value.fields-include", "EXCEPT_KEY");
    }
    if (reader->bounded)
        iso_sql_option(options, "scan.bounded.mode", "latest-offset");
    else
        iso_sql_option(options, "scan.topic-partition-discovery.interval", "1 s");
    if (source->time)
        iso_sql_option(options, "scan.watermark.emit.strategy", "on-event");
    if (source->idle_timeout)
        iso_sql_option(options, "scan.watermark.idle-timeout",
                       iso_format("%" PRId64 " ms", source->idle_timeout));
}

/* What a pipeline reads as a timestamp: epoch milliseconds, or a date, a time and an offset. */
static const char *read_time(const char *text, Type type)
{
    const char *given = iso_format("REPLACE(REGEXP_EXTRACT(%s, '^.{10}(.[0-9:.]+)?', 0), 'T', ' ')", text);
    const char *local = iso_format("%s || SUBSTRING(' 00:00:00', CHAR_LENGTH(%s) - 9)", given, given);
    const char *offset =
        iso_format("COALESCE((60 * CAST(REGEXP_EXTRACT(%s, '^.{16,}[-+]([0-9]{2})', 1) AS INT) + "
                   "COALESCE(CAST(REGEXP_EXTRACT(%s, '^.{16,}[-+][0-9]{2}:?([0-9]{2})', 1) AS INT), 0)) * "
                   "CASE WHEN REGEXP(%s, '^.{16,}-') THEN 1 ELSE -1 END, 0)",
                   text, text, text);

    return iso_format("CASE WHEN REGEXP(%s, '^[0-9]{4}-')\n"
                      "        THEN CAST(TIMESTAMPADD(MINUTE, %s,\n"
                      "            CAST(%s AS TIMESTAMP(%d))) AS %s)\n"
                      "        ELSE CAST(TO_TIMESTAMP_LTZ(CAST(CAST(%s AS DOUBLE) AS BIGINT), 3) AS %s) END",
                      text, offset, local, type.precision, iso_sql_type(type), text, iso_sql_type(type));
}

/* Declares the keys that stand for a column, and returns its value. */
static const char *declare(Buffer *columns, const TableColumn *column, ColumnSample sample)
{
    Buffer keys = {0};

    if (sample.keys.count == 0)
        ISO_APPEND(sample.keys, column->name);
    for (size_t k = 0; k < sample.keys.count; k++) {
        const char *key = iso_sql_name(sample.keys.items[k]);

        if (strcmp(key, HIDDEN_TIME) == 0)
            iso_sql_refuse("a source with a field called $time");
        iso_sql_list(columns, ",\n    ",
                     iso_format("%s %s", key, sample.other_times ? "STRING" : iso_sql_type(column->type)));
        iso_sql_list(&keys, ", ", key);
    }

    const char *value = sample.keys.count > 1 ? iso_format("COALESCE(%s)", keys.bytes) : keys.bytes;
    return sample.other_times ? read_time(value, column->type) : value;
}

const View *iso_export_source(Export *export)
{
    const SourceNode *source = (const SourceNode *)export->node;
    const ColumnSample *samples = NULL;
    View *view = iso_view_new(export, "source");
    Buffer columns = {0}, options = {0};
    const char *time = NULL;
    bool renames = false;

    if (source->reader->connector == &iso_kafka_source) {
        add_consumer_options(&options, source);
        export->script->has_idle_timeout |= source->idle_timeout > 0;
    } else {
        iso_sql_option(&options, "connector", "filesystem");
        iso_sql_option(&options, "path", source->reader->endpoint.name);
        export->script->has_file_watermark |= source->time != NULL;
        if (source->reader->value.format->type == &iso_json_format)
            samples = iso_sample_files(source->reader->endpoint.name, source->table);
    }
    iso_sql_format(&options, source->reader->value.format->type->name, source->reader->value.options);
    view->updating = source->reader->updating;
    for (size_t i = 0; i < source->table->columns.count; i++) {
        int c = FIRST_COLUMN + (int)i;
        const char *value =
            declare(&columns, &source->table->columns.items[i], samples ? samples[i] : (ColumnSample){0});

        iso_view_select(view, c, (Term){value, .timed = c == source->time_column});
        renames |= strcmp(value, view->columns[c].sql) != 0;
        time = c == source->time_column ? value : time;
    }
    if (source->time) {
        /* Flink closes a window when its watermark is 1 ms short of the end. One more millisecond of delay
         * makes it as it is in Isotope. A session takes another, since a row at its very end still extends
         * it. */
        iso_view_copy_hidden(view, (Hidden){.has_time = true, .lag = 1 + export->usage->session});
        iso_buffer_printf(&columns,
                          ",\n    " HIDDEN_TIME " AS %s,\n    WATERMARK FOR " HIDDEN_TIME " AS " HIDDEN_TIME
                          " - %s",
                          iso_sql_as_timestamp(time, source->time->type),
                          iso_sql_interval(source->delay + view->hidden.lag));
    }

    const char *table = renames ? iso_format("%s_fields", view->name) : view->name;
    iso_sql_create_table(&export->script->tables, table, columns, options);
    return renames ? iso_view_create(export, view, table) : view;
}
