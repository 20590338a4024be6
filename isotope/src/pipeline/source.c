/* Builds sources. */
#include "plan/source.h"

#include "pipeline/table.h"
#include "value/timestamp.h"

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

static int position_of(const ExternalTable *table, const char *property, const char *name)
{
    NameList names = {0};

    for (int c = 0; c < (int)table->columns.count; c++) {
        if (strcmp(table->columns.items[c].name, name) == 0)
            return c;
        ISO_APPEND(names, table->columns.items[c].name);
    }
    iso_raise(ISO_ERROR_PLAN, "%s names \"%s\", which is not in the schema%s", property, name,
              iso_hint(name, names.items, names.count));
}

static ExternalTable *read_table(const Element *element)
{
    ExternalTable *table = ISO_NEW(ExternalTable);
    NameList key = iso_property_names(element->json, "primaryKey");

    table->place = element->place;
    for (size_t i = 0; i < iso_property_length(element->json, "schema"); i++) {
        TableColumn column = iso_schema_column(element, i);

        ISO_APPEND(table->columns, column);
    }
    if (table->columns.count == 0)
        iso_raise(ISO_ERROR_PLAN, "schema must have at least one field");
    for (size_t k = 0; k < key.count; k++)
        ISO_APPEND(table->primary_key, position_of(table, "primaryKey", key.items[k]));
    return table;
}

static const Node *build_source(const Element *element, const ExternalTable *table, TableReader reader)
{
    iso_part_take_columns(&reader.value, table, NULL, 0);
    iso_element_format(element, FORMAT_READ, iso_part_fields(table, &reader.value, ""), &reader.value);
    reader.updating = reader.value.format->type->has_retractions;
    reader.endpoint.framing = reader.value.format;

    const Node *source = iso_check_names(iso_source_new(table, iso_copy_items(&reader, sizeof reader)), "");
    Json *watermark = iso_property_find(element->json, "watermark");
    return watermark ? add_watermark(element, source, watermark) : source;
}

const Node *iso_build_file_source(const Element *element)
{
    return build_source(element, read_table(element),
                        (TableReader){&iso_file_source,
                                      {.name = iso_property_text(element->json, "path", NULL)},
                                      .bounded = true});
}

static void read_start(const Element *element, KafkaSettings *settings)
{
    KafkaBound *start = &settings->start;

    start->kind = iso_property_choice(element->json, "startupMode", KEYS(KAFKA_STARTUP_MODES));
    if (start->kind == AT_GROUP && !*settings->group)
        iso_raise(ISO_ERROR_PLAN, "startupMode \"group-offsets\" needs a consumerGroup");
    if ((start->kind == AT_TIMESTAMP) != (iso_property_find(element->json, "startupTimestamp") != NULL))
        iso_raise(ISO_ERROR_PLAN, "startupMode \"timestamp\" and startupTimestamp need each other");
    if (start->kind == AT_TIMESTAMP)
        start->millis = iso_property_number(element->json, "startupTimestamp", 0, TIMESTAMP_MAX);
}

static void read_key_field(const char *name, ExternalTable *table, TableReader *reader)
{
    int column = position_of(table, "keyField", name);

    if (table->columns.items[column].type.kind != TYPE_STRING)
        iso_raise(ISO_ERROR_PLAN, "keyField \"%s\" must be a STRING", name);
    table->columns.items[column].metadata = "key";
    iso_reader_add_attribute(reader, table,
                             (Attribute){column, .number = KAFKA_KEY_TEXT, .type = TYPE_OF(STRING)});
}

const Node *iso_build_kafka_source(const Element *element)
{
    ExternalTable *table = read_table(element);
    TableReader reader = {&iso_kafka_source, .bounded = iso_property_flag(element->json, "bounded")};
    KafkaSettings *settings = iso_element_topic(element, &reader.endpoint);

    settings->group = iso_property_text(element->json, "consumerGroup", "");
    settings->end.kind = reader.bounded ? AT_LATEST : AT_NOWHERE;
    settings->described = iso_property_find(element->json, "keyField");
    reader.endpoint.reports = *settings->group;
    read_start(element, settings);
    if (settings->described)
        read_key_field(iso_property_text(element->json, "keyField", NULL), table, &reader);
    return build_source(element, table, reader);
}
