/* Builds sources and sinks. */
#include "format/catalog.h"
#include "io/connector.h"
#include "pipeline/element.h"
#include "plan/sink.h"
#include "plan/source.h"
#include "json/encode.h"

static TableColumn schema_column(const Element *element, size_t position)
{
    Json *item = iso_property_item(element->json, "schema", position);

    iso_property_check(item, "an item of schema", KEYS("name", "type"));

    TableColumn column = {.name = iso_property_text(item, "name", NULL), .place = element->place};
    iso_error_place(iso_format("%s, the type of \"%s\"", element->place, column.name));
    column.type = iso_parse_type(iso_property_text(item, "type", NULL));
    iso_error_place(element->place);
    return column;
}

static const Node *check_names(const Node *node, const char *advice)
{
    const Column *columns = node->columns.items;

    for (size_t c = FIRST_COLUMN; c < node->columns.count && columns[c].name; c++)
        for (size_t earlier = FIRST_COLUMN; earlier < c; earlier++)
            if (strcmp(columns[c].name, columns[earlier].name) == 0)
                iso_raise(ISO_ERROR_PLAN, "two columns are called \"%s\"%s", columns[c].name, advice);
    return node;
}

static const Node *add_watermark(const Element *element, const Node *rows, Json *watermark)
{
    iso_property_check(watermark, "watermark", KEYS("column", "expression", "idleTimeout"));

    const char *name = iso_property_text(watermark, "column", NULL);
    SourceNode *source = iso_node_copy(rows);
    iso_error_place(iso_format("%s, watermark.column", element->place));
    source->time = iso_node_column(rows, iso_column_named(&rows->columns, name));
    if (!iso_type_is_instant(source->time->type))
        iso_raise(ISO_ERROR_PLAN,
                  "\"%s\" is %s; event time is a TIMESTAMP(3), or a BIGINT of epoch milliseconds", name,
                  iso_type_name(source->time->type));
    iso_error_place(element->place);

    ColumnScope scope = iso_scope_of(&rows->columns);
    const char *text = iso_property_text(watermark, "expression", NULL);
    int64_t shift;
    const Expr *base =
        iso_expr_unshift(iso_bind_text(element, "watermark.expression", text, &scope.base), &shift);
    if (base->kind != EXPR_COLUMN || base->column != source->time->column || shift > 0)
        iso_raise(ISO_ERROR_PLAN,
                  "watermark.expression \"%s\" must be the column less a constant, such as \"%s - INTERVAL "
                  "'4' SECOND\"",
                  text, name);
    source->delay = -shift;
    if (iso_property_find(watermark, "idleTimeout"))
        source->idle_timeout = iso_property_duration(watermark, "idleTimeout");
    return iso_node_finish(source);
}

static const Node *build_source(const Element *element, TableReader reader)
{
    ExternalTable *table = ISO_NEW(ExternalTable);

    iso_property_choice(element->json, "format", KEYS("json"));
    table->place = element->place;
    for (size_t i = 0; i < iso_property_length(element->json, "schema"); i++) {
        TableColumn column = schema_column(element, i);

        ISO_APPEND(table->columns, column);
    }
    if (table->columns.count == 0)
        iso_raise(ISO_ERROR_PLAN, "schema must have at least one field");
    iso_part_take_columns(&reader.value, table, NULL, 0);
    reader.value.format =
        iso_format_json_lines(iso_part_fields(table, &reader.value, ""), (int)table->columns.count);

    const Node *source = check_names(iso_source_new(table, iso_copy_items(&reader, sizeof reader)), "");
    Json *watermark = iso_property_find(element->json, "watermark");
    return watermark ? add_watermark(element, source, watermark) : source;
}

static Endpoint file_endpoint(const Element *element)
{
    return (Endpoint){.name = iso_property_text(element->json, "path", NULL)};
}

static Endpoint kafka_endpoint(const Element *element)
{
    const char *topic = iso_property_text(element->json, "topic", NULL);

    return (Endpoint){.name = topic, .servers = iso_property_text(element->json, "bootstrapServers", "")};
}

const Node *iso_build_file_source(const Element *element)
{
    return build_source(element, (TableReader){&iso_file_source, file_endpoint(element), .bounded = true});
}

const Node *iso_build_kafka_source(const Element *element)
{
    Endpoint endpoint = kafka_endpoint(element);

    endpoint.group = iso_property_text(element->json, "consumerGroup", "");
    endpoint.bounded = iso_property_flag(element->json, "bounded");
    endpoint.startup = iso_property_choice(element->json, "startupMode",
                                           KEYS("earliest-offset", "latest-offset", "group-offsets"));
    if (endpoint.startup == STARTUP_GROUP && !*endpoint.group)
        iso_raise(ISO_ERROR_PLAN, "startupMode \"group-offsets\" needs a consumerGroup");
    return build_source(element, (TableReader){&iso_kafka_source, endpoint, .bounded = endpoint.bounded});
}

/* The columns to write: those of the sink's schema, cast to its types, or else all. */
static const Node *project_output(const Element *element)
{
    const Columns *columns = &element->inputs.items[0]->columns;
    ProjectNode *project = iso_project_begin(element->place, element->inputs.items[0], FIRST_COLUMN);
    size_t declared = iso_property_length(element->json, "schema");
    ColumnList visible = iso_visible_columns(columns);

    for (size_t i = 0; i < (declared ? declared : visible.count); i++) {
        TableColumn column = declared ? schema_column(element, i)
                                      : (TableColumn){.name = iso_column_label(columns, visible.items[i]),
                                                      .type = columns->items[visible.items[i]].type};
        Expr *value =
            iso_column_expr(columns, declared ? iso_column_named(columns, column.name) : visible.items[i]);

        if (strcmp(column.name, JSON_RETRACT_KEY) == 0)
            iso_raise(ISO_ERROR_PLAN,
                      "the name \"%s\" marks retractions in output; rename that column with a <Map>",
                      column.name);
        if (column.type.kind == TYPE_INTERVAL)
            iso_raise(ISO_ERROR_PLAN,
                      "\"%s\" is an INTERVAL, which JSON cannot hold; TIMESTAMPDIFF gives a number",
                      column.name);
        iso_project_add(project, column.name, iso_expr_cast(value, column.type, false));
    }
    return check_names(iso_node_finish(project), "; choose columns with a <Map>");
}

static const Node *build_sink(const Element *element, const SinkType *connector, Endpoint endpoint)
{
    iso_property_choice(element->json, "format", KEYS("json"));

    const Node *output = project_output(element);
    TableWriter *writer = ISO_NEW(TableWriter);
    NameList keys = iso_property_names(element->json, "keyBy");
    *writer = (TableWriter){connector, endpoint, .takes_updates = true};
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        int column = iso_column_named(&output->columns, keys.items[i]);
        fields[i] = (TypeChild){output->columns.items[column].name, output->columns.items[column].type};
        ISO_APPEND(writer->key, column - FIRST_COLUMN);
        ISO_APPEND(writer->parts.key.columns, column - FIRST_COLUMN);
    }
    writer->parts.key.format = keys.count ? iso_format_json_lines(fields, (int)keys.count) : NULL;
    return iso_sink_new(element->place, output, writer);
}

const Node *iso_build_file_sink(const Element *element)
{
    return build_sink(element, &iso_file_sink, file_endpoint(element));
}

const Node *iso_build_console_sink(const Element *element)
{
    return build_sink(element, &iso_console_sink, (Endpoint){.name = "standard output"});
}

const Node *iso_build_kafka_sink(const Element *element)
{
    return build_sink(element, &iso_kafka_sink, kafka_endpoint(element));
}
