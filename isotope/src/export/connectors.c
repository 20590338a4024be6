/* Exports sources and sinks, as tables of Flink's file, Kafka and print connectors. */
#include <inttypes.h>

#include "export/view.h"
#include "ops/sink.h"
#include "ops/source.h"

static void add_option(Buffer *options, const char *key, const char *value)
{
    iso_sql_list(options, ",\n    ", iso_format("'%s' = %s", key, iso_sql_text(value)));
}

static Buffer connect_to(const Export *export, const Endpoint *endpoint)
{
    Buffer options = {0};
    if (!iso_property_find(export->json, "topic")) {
        add_option(&options, "connector", "filesystem");
        add_option(&options, "path", endpoint->name);
        return options;
    }
    if (!*endpoint->servers)
        iso_sql_refuse("a topic without bootstrapServers");
    add_option(&options, "connector", "kafka");
    add_option(&options, "topic", endpoint->name);
    add_option(&options, "properties.bootstrap.servers", endpoint->servers);
    return options;
}

static Buffer declare_columns(const Operator *op)
{
    Buffer columns = {0};
    for (size_t c = FIRST_COLUMN; c < op->columns.count; c++) {
        const Column *column = &op->columns.items[c];
        iso_sql_list(&columns, ",\n    ",
                     iso_format("%s %s", iso_sql_name(column->name), iso_sql_type(column->type)));
    }
    return columns;
}

static void write_table(const Export *export, const char *name, Buffer columns, Buffer options)
{
    iso_buffer_printf(&export->script->tables,
                      "\nCREATE TEMPORARY TABLE %s (\n    %s\n) WITH (\n    %s\n);\n", name, columns.bytes,
                      options.bytes);
}

static void add_consumer_options(Buffer *options, const SourceOperator *source)
{
    static const char *const modes[STARTUP_MODES] = {"earliest-offset", "latest-offset", "group-offsets"};
    const Endpoint *endpoint = &source->endpoint;
    add_option(options, "scan.startup.mode", modes[endpoint->startup]);
    add_option(options, "properties.isolation.level", "read_committed");
    if (*endpoint->group)
        add_option(options, "properties.group.id", endpoint->group);
    if (endpoint->startup == STARTUP_GROUP)
        add_option(options, "properties.auto.offset.reset", "earliest");
    if (endpoint->bounded)
        add_option(options, "scan.bounded.mode", "latest-offset");
    else
        add_option(options, "scan.topic-partition-discovery.interval", "1 s");
    if (source->idle_timeout)
        add_option(options, "scan.watermark.idle-timeout",
                   iso_format("%" PRId64 " ms", source->idle_timeout));
}

/* Flink closes a window when its watermark is 1 ms short of the end, and takes a row at the watermark for
 * late. One more millisecond of delay makes both as they are in Isotope. A session takes another, since
 * a row at its very end still extends it. */
static void declare_watermark(Buffer *columns, const SourceOperator *source, bool sessions)
{
    const Column *time = &source->base.columns.items[source->time_column];
    iso_buffer_printf(
        columns, ",\n    " HIDDEN_TIME " AS %s,\n    WATERMARK FOR " HIDDEN_TIME " AS " HIDDEN_TIME " - %s",
        iso_sql_as_timestamp(iso_sql_name(time->name), time->type),
        iso_sql_interval(source->delay + 1 + sessions));
}

const View *iso_export_source(const Export *export)
{
    const SourceOperator *source = (const SourceOperator *)export->op;
    Buffer columns = declare_columns(export->op), options = connect_to(export, &source->endpoint);
    if (iso_property_find(export->json, "topic"))
        add_consumer_options(&options, source);
    add_option(&options, "format", "json");

    View *view = iso_view_new(export);
    bool renames = false;
    for (int c = FIRST_COLUMN; c < (int)export->op->columns.count; c++) {
        const char *name = iso_sql_name(export->op->columns.items[c].name);
        if (strcmp(name, HIDDEN_TIME) == 0)
            iso_sql_refuse("a source with a field called $time");
        iso_view_select(view, c, (Term){name, .timed = c == source->time_column});
        renames |= strcmp(name, view->columns[c].sql) != 0;
    }
    iso_view_copy_hidden(view, (Hidden){.has_time = source->time_column >= 0});
    if (view->hidden.has_time)
        declare_watermark(&columns, source, export->script->sessions);
    const char *table = renames ? iso_format("%s_fields", view->name) : view->name;
    write_table(export, table, columns, options);
    return renames ? iso_view_create(export, view, table) : view;
}

static void add_key_options(Buffer *options, const SinkOperator *sink)
{
    Buffer fields = {0};
    for (size_t k = 0; k < sink->key.count; k++) {
        const char *name = sink->base.columns.items[sink->key.items[k].column].name;
        if (strpbrk(name, ";'\""))
            iso_sql_refuse("a keyBy column with a semicolon or a quote in its name");
        iso_sql_list(&fields, ";", name);
    }
    add_option(options, "key.format", "json");
    add_option(options, "key.fields", fields.bytes);
}

static Buffer sink_options(const Export *export)
{
    const SinkOperator *sink = (const SinkOperator *)export->op;
    Buffer options = {0};
    if (sink->connector == &iso_console_sink) {
        add_option(&options, "connector", "print");
        return options;
    }
    options = connect_to(export, &sink->endpoint);
    /* Flink's plain JSON cannot take a row back. */
    add_option(&options, "format", export->inputs.items[0]->updating ? "debezium-json" : "json");
    if (sink->key.count)
        add_key_options(&options, sink);
    if (sink->connector == &iso_kafka_sink && export->script->checkpoints) {
        add_option(&options, "sink.delivery-guarantee", "exactly-once");
        add_option(&options, "sink.transactional-id-prefix",
                   iso_format("%s-%s", sink->endpoint.name, export->name));
        add_option(&options, "properties.transaction.timeout.ms", "900000"); /* a broker's default limit */
    }
    return options;
}

const View *iso_export_sink(const Export *export)
{
    const View *input = export->inputs.items[0];
    ColumnList visible = iso_visible_columns(input->op);
    bool declared = iso_property_length(export->json, "schema") > 0;
    Buffer select = {0};
    for (size_t c = FIRST_COLUMN; c < export->op->columns.count; c++) {
        const Column *column = &export->op->columns.items[c];
        Term term = input->columns[declared ? iso_column_named(input->op, column->name)
                                            : visible.items[c - FIRST_COLUMN]];
        iso_sql_list(&select, ", ",
                     iso_type_equal(term.type, column->type)
                         ? term.sql
                         : iso_format("CAST(%s AS %s)", term.sql, iso_sql_type(column->type)));
    }
    write_table(export, export->name, declare_columns(export->op), sink_options(export));
    Buffer views = {0};
    for (size_t i = 0; i < export->script->views.count; i++)
        if (export->upstream[export->script->views.items[i].element])
            iso_sql_list(&views, ",\n", export->script->views.items[i].sql);
    ISO_APPEND(export->script->inserts, iso_format("INSERT INTO %s\n%sSELECT %s FROM %s;\n", export->name,
                                                   views.length ? iso_format("WITH %s\n", views.bytes) : "",
                                                   select.bytes, input->name));
    return NULL;
}
