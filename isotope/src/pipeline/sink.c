/* Builds sinks. */
#include "plan/sink.h"

#include "io/formats.h"
#include "pipeline/table.h"
#include "json/encode.h"
#include "json/format.h"

/* The columns to write: those of the sink's schema, cast to its types, or else all. */
static const Node *project_output(const Element *element)
{
    const Columns *columns = &element->inputs.items[0]->columns;
    ProjectNode *project = iso_project_begin(element->place, element->inputs.items[0], FIRST_COLUMN);
    size_t declared = iso_property_length(element->json, "schema");
    ColumnList visible = iso_visible_columns(columns);

    for (size_t i = 0; i < (declared ? declared : visible.count); i++) {
        TableColumn column = declared ? iso_schema_column(element, i)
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
    return iso_check_names(iso_node_finish(project), "; choose columns with a <Map>");
}

static TypeChild *fields_of(const Node *output, const RecordPart *part)
{
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, part->columns.count);

    for (size_t f = 0; f < part->columns.count; f++) {
        const Column *column = &output->columns.items[FIRST_COLUMN + part->columns.items[f]];

        fields[f] = (TypeChild){column->name, column->type};
    }
    return fields;
}

static void add_key(const Element *element, const Node *output, TableWriter *writer)
{
    NameList names = iso_property_names(element->json, "keyBy");
    bool is_text = iso_property_choice(element->json, "keyFormat", KEYS("json", "raw"));
    RecordPart *key = &writer->parts.key;

    for (size_t i = 0; i < names.count; i++) {
        int column = iso_column_named(&output->columns, names.items[i]) - FIRST_COLUMN;

        ISO_APPEND(writer->key, column);
        ISO_APPEND(key->columns, column);
    }

    const TypeChild *fields = fields_of(output, key);
    if (is_text && (names.count != 1 || fields[0].type.kind != TYPE_STRING))
        iso_raise(ISO_ERROR_PLAN,
                  "keyFormat \"raw\" needs one STRING column in keyBy; a <Map> can CAST another to that");
    if (is_text)
        iso_named_format(element, "raw", fields, key);
    else if (names.count)
        key->format = iso_format_json_lines(fields, (int)names.count);
}

static const Node *build_sink(const Element *element, const SinkType *connector, Endpoint endpoint)
{
    const Node *output = project_output(element);
    TableWriter *writer = ISO_NEW(TableWriter);
    RecordPart *value = &writer->parts.value;

    *writer = (TableWriter){connector, .endpoint = endpoint, .takes_updates = true};
    for (int c = FIRST_COLUMN; c < iso_node_width(output); c++)
        ISO_APPEND(value->columns, c - FIRST_COLUMN);
    iso_element_format(element, connector->has_partitions ? FORMAT_WRITE_MESSAGES : FORMAT_WRITE,
                       fields_of(output, value), value);
    if (output->updating && value->format->type != &iso_json_format && !value->format->type->has_retractions)
        iso_raise(ISO_ERROR_PLAN,
                  "these results update, and the format \"%s\" cannot take a row back; use \"json\" or "
                  "\"debezium-json\"",
                  value->format->type->name);
    add_key(element, output, writer);
    return iso_sink_new(element->place, output, writer);
}

const Node *iso_build_file_sink(const Element *element)
{
    return build_sink(element, &iso_file_sink,
                      (Endpoint){.name = iso_property_text(element->json, "path", NULL)});
}

const Node *iso_build_console_sink(const Element *element)
{
    return build_sink(element, &iso_console_sink, (Endpoint){.name = "standard output"});
}

const Node *iso_build_kafka_sink(const Element *element)
{
    Endpoint endpoint;

    iso_element_topic(element, &endpoint);
    return build_sink(element, &iso_kafka_sink, endpoint);
}
