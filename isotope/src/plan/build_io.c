/* Builds sources and sinks. */
#include <string.h>

#include "ops/sink.h"
#include "ops/source.h"
#include "plan/build.h"
#include "json/encode.h"

static Column schema_column(const Element *element, size_t position)
{
    Json *item = iso_property_item(element->json, "schema", position);
    iso_property_check(item, "an item of schema", KEYS("name", "type"));
    Column column = {.name = iso_property_text(item, "name", NULL)};
    iso_error_place(iso_format("%s, the type of \"%s\"", element->place, column.name));
    column.type = iso_parse_type(iso_property_text(item, "type", NULL));
    iso_error_place(element->place);
    return column;
}

static void check_names(const Operator *op, const char *advice)
{
    for (size_t c = FIRST_COLUMN; c < op->columns.count; c++)
        for (size_t earlier = FIRST_COLUMN; earlier < c; earlier++)
            if (strcmp(op->columns.items[c].name, op->columns.items[earlier].name) == 0)
                iso_raise(ISO_ERROR_PLAN, "two columns are called \"%s\"%s", op->columns.items[c].name,
                          advice);
}

static void bind_watermark(const Element *element, SourceOperator *op, Json *watermark)
{
    iso_property_check(watermark, "watermark", KEYS("column", "expression", "idleTimeout"));
    const char *name = iso_property_text(watermark, "column", NULL);
    iso_error_place(iso_format("%s, watermark.column", element->place));
    op->time_column = iso_column_named(&op->base, name);
    Column *time = &op->base.columns.items[op->time_column];
    if (!iso_type_is_instant(time->type))
        iso_raise(ISO_ERROR_PLAN,
                  "\"%s\" is %s; event time is a TIMESTAMP(3), or a BIGINT of epoch milliseconds", name,
                  iso_type_name(time->type));
    iso_error_place(element->place);
    OperatorScope scope = iso_scope_of(&op->base);
    const char *text = iso_property_text(watermark, "expression", NULL);
    int64_t shift;
    const Expr *base =
        iso_expr_unshift(iso_bind_text(element, "watermark.expression", text, &scope.base), &shift);
    if (base->kind != EXPR_COLUMN || base->column != op->time_column || shift > 0)
        iso_raise(ISO_ERROR_PLAN,
                  "watermark.expression \"%s\" must be the column less a constant, such as \"%s - INTERVAL "
                  "'4' SECOND\"",
                  text, name);
    op->delay = -shift;
    time->timing = (Timing){.kind = TIME_EVENT, .trails = true, .family = ++*element->families};
    if (iso_property_find(watermark, "idleTimeout"))
        op->idle_timeout = iso_property_duration(watermark, "idleTimeout");
}

static Operator *build_source(const Element *element, const SourceType *connector, Endpoint endpoint)
{
    SourceOperator *op = iso_operator_new(element, &iso_source_operator, sizeof *op, NULL);
    iso_property_choice(element->json, "format", KEYS("json"));
    op->base.ordered = true;
    op->connector = connector;
    op->endpoint = endpoint;
    op->time_column = -1;
    for (size_t i = 0; i < iso_property_length(element->json, "schema"); i++) {
        Column column = schema_column(element, i);
        ISO_APPEND(op->base.columns, column);
    }
    if (op->base.columns.count == FIRST_COLUMN)
        iso_raise(ISO_ERROR_PLAN, "schema must have at least one field");
    check_names(&op->base, "");
    Json *watermark = iso_property_find(element->json, "watermark");
    if (watermark)
        bind_watermark(element, op, watermark);
    return &op->base;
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

Operator *iso_build_file_source(const Element *element)
{
    return build_source(element, &iso_file_source, file_endpoint(element));
}

Operator *iso_build_kafka_source(const Element *element)
{
    Endpoint endpoint = kafka_endpoint(element);
    endpoint.group = iso_property_text(element->json, "consumerGroup", "");
    endpoint.bounded = iso_property_flag(element->json, "bounded");
    endpoint.startup = iso_property_choice(element->json, "startupMode",
                                           KEYS("earliest-offset", "latest-offset", "group-offsets"));
    if (endpoint.startup == STARTUP_GROUP && !*endpoint.group)
        iso_raise(ISO_ERROR_PLAN, "startupMode \"group-offsets\" needs a consumerGroup");
    return build_source(element, &iso_kafka_source, endpoint);
}

/* The columns to write: those of the sink's schema, cast to its types, or else all. */
static Operator *project_output(const Element *element)
{
    Operator *input = element->inputs.items[0], *project = iso_project_new(element, input, false);
    size_t declared = iso_property_length(element->json, "schema");
    ColumnList visible = iso_visible_columns(input);
    for (size_t i = 0; i < (declared ? declared : visible.count); i++) {
        Column column = declared ? schema_column(element, i) : input->columns.items[visible.items[i]];
        const char *name = declared ? column.name : iso_column_label(input, visible.items[i]);
        Expr *value = iso_column_expr(input, declared ? iso_column_named(input, name) : visible.items[i]);
        if (strcmp(name, JSON_RETRACT_KEY) == 0)
            iso_raise(ISO_ERROR_PLAN,
                      "the name \"%s\" marks retractions in output; rename that column with a <Map>", name);
        if (column.type.kind == TYPE_INTERVAL)
            iso_raise(ISO_ERROR_PLAN,
                      "\"%s\" is an INTERVAL, which JSON cannot hold; TIMESTAMPDIFF gives a number", name);
        iso_project_add(element, project, name, iso_expr_cast(value, column.type, false));
    }
    check_names(project, "; choose columns with a <Map>");
    return project;
}

static Operator *build_sink(const Element *element, const SinkType *connector, Endpoint endpoint)
{
    iso_property_choice(element->json, "format", KEYS("json"));
    SinkOperator *op = iso_operator_new(element, &iso_sink_operator, sizeof *op, project_output(element));
    iso_operator_mirror(&op->base);
    NameList keys = iso_property_names(element->json, "keyBy");
    for (size_t i = 0; i < keys.count; i++) {
        int column = iso_column_named(&op->base, keys.items[i]);
        ISO_APPEND(op->key, (Field){column, op->base.columns.items[column].type});
    }
    op->connector = connector;
    op->endpoint = endpoint;
    op->endpoint.keyed = keys.count > 0;
    op->endpoint.updating = op->base.updating;
    return &op->base;
}

Operator *iso_build_file_sink(const Element *element)
{
    return build_sink(element, &iso_file_sink, file_endpoint(element));
}

Operator *iso_build_console_sink(const Element *element)
{
    return build_sink(element, &iso_console_sink, (Endpoint){.name = "standard output"});
}

Operator *iso_build_kafka_sink(const Element *element)
{
    return build_sink(element, &iso_kafka_sink, kafka_endpoint(element));
}
