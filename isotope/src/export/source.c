/* Exports a source, as a table of Flink's file or Kafka connector. */
#include "plan/source.h"

#include <inttypes.h>
#include <string.h>

#include "export/view.h"

static void add_consumer_options(Buffer *options, const SourceNode *source)
{
    static const char *const modes[STARTUP_MODES] = {"earliest-offset", "latest-offset", "group-offsets"};
    const Endpoint *endpoint = &source->reader->endpoint;

    if (!*endpoint->servers)
        iso_sql_refuse("a topic without bootstrapServers");
    iso_sql_option(options, "connector", "kafka");
    iso_sql_option(options, "topic", endpoint->name);
    iso_sql_option(options, "properties.bootstrap.servers", endpoint->servers);
    iso_sql_option(options, "scan.startup.mode", modes[endpoint->startup]);
    iso_sql_option(options, "properties.isolation.level", "read_committed");
    if (*endpoint->group)
        iso_sql_option(options, "properties.group.id", endpoint->group);
    if (endpoint->startup == STARTUP_GROUP)
        iso_sql_option(options, "properties.auto.offset.reset", "earliest");
    if (endpoint->bounded)
        iso_sql_option(options, "scan.bounded.mode", "latest-offset");
    else
        iso_sql_option(options, "scan.topic-partition-discovery.interval", "1 s");
    if (source->time)
        iso_sql_option(options, "scan.watermark.emit.strategy", "on-event");
    if (source->idle_timeout)
        iso_sql_option(options, "scan.watermark.idle-timeout",
                       iso_format("%" PRId64 " ms", source->idle_timeout));
}

const View *iso_export_source(Export *export)
{
    const SourceNode *source = (const SourceNode *)export->node;
    View *view = iso_view_new(export, "source");
    Buffer columns = {0}, options = {0};
    bool renames = false;

    if (source->reader->connector == &iso_kafka_source) {
        add_consumer_options(&options, source);
        export->script->has_idle_timeout |= source->idle_timeout > 0;
    } else {
        iso_sql_option(&options, "connector", "filesystem");
        iso_sql_option(&options, "path", source->reader->endpoint.name);
        export->script->has_file_watermark |= source->time != NULL;
    }
    iso_sql_option(&options, "format", "json");
    for (size_t i = 0; i < source->table->columns.count; i++) {
        const TableColumn *column = &source->table->columns.items[i];
        const char *name = iso_sql_name(column->name);
        int c = FIRST_COLUMN + (int)i;

        if (strcmp(name, HIDDEN_TIME) == 0)
            iso_sql_refuse("a source with a field called $time");
        iso_sql_list(&columns, ",\n    ", iso_format("%s %s", name, iso_sql_type(column->type)));
        iso_view_select(view, c, (Term){name, .timed = c == source->time_column});
        renames |= strcmp(name, view->columns[c].sql) != 0;
    }
    if (source->time) {
        /* Flink closes a window when its watermark is 1 ms short of the end. One more millisecond of delay
         * makes it as it is in Isotope. A session takes another, since a row at its very end still extends
         * it. */
        const Column *time = &source->base.columns.items[source->time_column];

        iso_view_copy_hidden(view, (Hidden){.has_time = true, .lag = 1 + export->usage->session});
        iso_buffer_printf(&columns,
                          ",\n    " HIDDEN_TIME " AS %s,\n    WATERMARK FOR " HIDDEN_TIME " AS " HIDDEN_TIME
                          " - %s",
                          iso_sql_as_timestamp(iso_sql_name(time->name), time->type),
                          iso_sql_interval(source->delay + view->hidden.lag));
    }

    const char *table = renames ? iso_format("%s_fields", view->name) : view->name;
    iso_sql_create_table(&export->script->tables, table, columns, options);
    return renames ? iso_view_create(export, view, table) : view;
}
