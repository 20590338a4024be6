/* Exports a sink: a table of Flink's file, Kafka or print connector, and the insert that fills it. */
#include "plan/sink.h"

#include "export/view.h"
#include "io/kafka_settings.h"
#include "json/format.h"

static void add_key_options(Buffer *options, const SinkNode *sink)
{
    Buffer fields = {0};

    for (size_t k = 0; k < sink->writer->key.count; k++)
        iso_sql_list(
            &fields, ";",
            iso_sql_key_field(sink->base.columns.items[FIRST_COLUMN + sink->writer->key.items[k]].name));
    iso_sql_option(options, "key.format", sink->writer->parts.key.format->type->name);
    iso_sql_option(options, "key.fields", fields.bytes);
}

static Buffer sink_options(const Export *export)
{
    const SinkNode *sink = (const SinkNode *)export->node;
    const TableWriter *writer = sink->writer;
    Buffer options = {0};

    if (writer->connector == &iso_console_sink) {
        iso_sql_option(&options, "connector", "print");
        return options;
    }
    if (writer->connector == &iso_kafka_sink) {
        if (!*iso_kafka_settings(&writer->endpoint)->servers)
            iso_sql_refuse("a topic without bootstrapServers");
        iso_sql_option(&options, "connector", "kafka");
        iso_sql_option(&options, "topic", writer->endpoint.name);
        iso_sql_option(&options, "properties.bootstrap.servers",
                       iso_kafka_settings(&writer->endpoint)->servers);
    } else {
        iso_sql_option(&options, "connector", "filesystem");
        iso_sql_option(&options, "path", writer->endpoint.name);
    }
    /* Flink's plain JSON cannot take a row back. */
    const FormatType *format = writer->parts.value.format->type;
    iso_sql_format(&options,
                   format == &iso_json_format && export->inputs.items[0]->updating ? "debezium-json"
                                                                                   : format->name,
                   writer->parts.value.options);
    if (writer->key.count)
        add_key_options(&options, sink);
    if (writer->connector == &iso_kafka_sink && export->script->checkpoints) {
        iso_sql_option(&options, "sink.delivery-guarantee", "exactly-once");
        iso_sql_option(&options, "sink.transactional-id-prefix",
                       iso_format("%s-%s", writer->endpoint.name, export->name));
        iso_sql_option(&options, "properties.transaction.timeout.ms",
                       "900000"); /* a broker's default limit */
    }
    return options;
}

static void mark_upstream(NodeMap *upstream, const Node *node)
{
    if (*iso_node_map_at(upstream, (uintptr_t)node))
        return;
    *iso_node_map_at(upstream, (uintptr_t)node) = node;
    for (size_t port = 0; port < node->inputs.count; port++)
        mark_upstream(upstream, node->inputs.items[port]);
}

/* The definitions of the views that lead to the sink, or nothing. */
static const char *with_clause(const Export *export)
{
    NodeMap upstream = {0};
    Buffer views = {0};

    mark_upstream(&upstream, export->node);
    for (size_t i = 0; i < export->script->definitions.count; i++)
        if (*iso_node_map_at(&upstream, (uintptr_t) export->script->definitions.items[i].node))
            iso_sql_list(&views, ",\n", export->script->definitions.items[i].sql);
    return views.length ? iso_format("WITH %s\n", views.bytes) : "";
}

const View *iso_export_sink(Export *export)
{
    const View *input = export->inputs.items[0];
    const char *name = iso_view_new(export, "sink")->name;
    Buffer columns = {0};

    for (int c = FIRST_COLUMN; c < iso_node_width(export->node); c++) {
        const Column *column = &export->node->columns.items[c];

        iso_sql_list(&columns, ",\n    ",
                     iso_format("%s %s", iso_sql_name(column->name), iso_sql_type(column->type)));
    }
    iso_sql_create_table(&export->script->tables, name, columns, sink_options(export));
    iso_buffer_printf(&export->script->inserts, "INSERT INTO %s\n%sSELECT %s FROM %s;\n", name,
                      with_clause(export), iso_view_list_columns(input), input->name);
    return NULL;
}
