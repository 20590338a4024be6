/* Lowers sources and sinks. */
#include "io/formats.h"
#include "lower/lower.h"
#include "ops/filter.h"
#include "ops/normalize.h"
#include "ops/sink.h"
#include "ops/source.h"
#include "plan/sink.h"
#include "plan/source.h"

/* What the value's format fills in. */
static void assign_roles(SourceOperator *op, const SourceNode *node)
{
    const TableReader *reader = node->reader;
    const Format *format = reader->value.format;
    int first_nested = FIRST_COLUMN + (int)node->table->columns.count;

    for (int c = 0; c < iso_node_width(&node->base); c++)
        op->supplied[c] = (DecodedColumn){.type = node->base.columns.items[c].type};
    if (format && format->type->has_retractions)
        op->supplied[COLUMN_RETRACT].role = ROLE_RETRACT;
    for (size_t f = 0; format && f < reader->value.columns.count; f++) {
        int c = FIRST_COLUMN + reader->value.columns.items[f];

        op->supplied[c] = (DecodedColumn){format->fields[f].name, format->fields[f].type, ROLE_FIELD,
                                          .is_event_time = c == node->time_column && !reader->updating};
    }
    for (size_t i = 0; i < node->nested.count; i++) {
        NestedField nested = node->nested.items[i];
        const DecodedColumn *parent = &op->supplied[nested.parent];
        DecodedColumn *column = &op->supplied[first_nested + i];

        if (parent->role != ROLE_NONE)
            *column = (DecodedColumn){parent->type.children->items[nested.field].name, column->type,
                                      ROLE_NESTED, .parent = nested.parent, .position = nested.field};
    }
    for (size_t a = 0; a < reader->attributes.count; a++) {
        Attribute attribute = reader->attributes.items[a];

        op->supplied[FIRST_COLUMN + attribute.column] = (DecodedColumn){
            attribute.format_key, attribute.type, .role = attribute.format_key ? ROLE_METADATA : ROLE_NONE};
    }
}

/* Conversions of attributes, fields of the ROWs that no decoder opens, and the event time. */
static void compute_the_rest(SourceOperator *op, const SourceNode *node)
{
    int width = iso_node_width(&node->base), first_nested = FIRST_COLUMN + (int)node->table->columns.count;
    Expr **values = op->computed = ISO_NEW_ARRAY(Expr *, width);

    for (int c = 0; c < width; c++)
        values[c] = iso_expr_column(c, op->supplied[c].type);
    for (size_t a = 0; a < node->reader->attributes.count; a++) {
        Attribute attribute = node->reader->attributes.items[a];
        Expr **value = &values[FIRST_COLUMN + attribute.column];

        *value = iso_expr_substitute(attribute.conversion, value);
    }
    for (size_t i = 0; i < node->nested.count; i++) {
        Expr *row = values[node->nested.items[i].parent];

        if (op->supplied[first_nested + i].role == ROLE_NONE)
            values[first_nested + i] =
                iso_expr_field(row, row->type.children->items[node->nested.items[i].field].name);
    }
    if (node->time && node->time->kind != EXPR_COLUMN)
        values[node->time_column] = iso_expr_substitute(iso_source_flatten(node, node->time), values);
    for (int c = 0; c < width; c++)
        if (values[c]->kind == EXPR_COLUMN && values[c]->column == c)
            values[c] = NULL;
}

static Operator *normalize(const SourceNode *node, Operator *source)
{
    source->columns = node->base.columns;
    source->updating = source->ordered = true;

    NormalizeOperator *op = iso_operator_new(&node->base, &iso_normalize_operator, sizeof *op, source);
    op->order_column = -1;
    op->base.ttl = node->base.ttl;
    for (size_t k = 0; k < node->base.key.count; k++)
        iso_operator_add_key(&op->base, 0, node->base.key.items[k]);
    return &op->base;
}

Operator *iso_lower_source(const Lowering *lowering)
{
    const SourceNode *node = (const SourceNode *)lowering->node;
    SourceOperator *op = iso_operator_new(&node->base, &iso_source_operator, sizeof *op, NULL);

    op->reader = node->reader;
    op->time_column = node->time_column;
    op->delay = node->delay;
    op->read_first = node->read_first;
    op->idle_timeout = node->idle_timeout ? node->idle_timeout : node->reader->idle_timeout;
    op->supplied = ISO_NEW_ARRAY(DecodedColumn, iso_node_width(&node->base));
    assign_roles(op, node);
    compute_the_rest(op, node);
    return node->reader->upserts ? normalize(node, &op->base) : &op->base;
}

/* Without a format of its own, a sink writes JSON Lines. */
static const TableWriter *with_format(const SinkNode *node)
{
    if (node->writer->parts.value.format || !node->writer->connector->write)
        return node->writer;

    TableWriter *writer = iso_copy_items(node->writer, sizeof *writer);
    int count = iso_node_width(&node->base) - FIRST_COLUMN;
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, count);
    for (int f = 0; f < count; f++) {
        const Column *column = &node->base.columns.items[FIRST_COLUMN + f];

        fields[f] = (TypeChild){column->name, column->type};
        ISO_APPEND(writer->parts.value.columns, f);
    }
    writer->parts.value.format = iso_format_json_lines(fields, count);
    return writer;
}

static Operator *drop_nulls(const SinkNode *node, Operator *input)
{
    if (!node->writer->drops_nulls || node->writer->not_null.count == 0)
        return input;

    FilterOperator *filter = iso_operator_new(&node->base, &iso_filter_operator, sizeof *filter, input);
    iso_operator_mirror(&filter->base);
    for (size_t i = 0; i < node->writer->not_null.count; i++) {
        int c = FIRST_COLUMN + node->writer->not_null.items[i];
        Expr *column = iso_expr_column(c, iso_type_nullable(input->columns.items[c].type));
        Expr *is_null = iso_expr_call("IS NULL", &column, 1);

        filter->condition = iso_expr_and(filter->condition, iso_expr_call("NOT", &is_null, 1));
    }
    return &filter->base;
}

static void check_fit(const SinkNode *node)
{
    if (node->base.updating && !node->writer->takes_updates)
        iso_raise(ISO_ERROR_PLAN,
                  "the query updates or deletes rows that it has emitted, and this table only takes inserts; "
                  "write to 'upsert-kafka' or 'print', or in the format 'debezium-json'");
    if (node->writer->endpoint.overwrites && !node->base.bounded)
        iso_raise(ISO_ERROR_PLAN,
                  "INSERT OVERWRITE replaces a table when its query ends, and this one never does");
}

Operator *iso_lower_sink(const Lowering *lowering)
{
    const SinkNode *node = (const SinkNode *)lowering->node;
    SinkOperator *op = iso_operator_new(&node->base, &iso_sink_operator, sizeof *op,
                                        drop_nulls(node, lowering->inputs.items[0]));
    const TableWriter *writer = op->writer = with_format(node);

    check_fit(node);
    for (size_t k = 0; k < writer->key.count; k++) {
        int column = FIRST_COLUMN + writer->key.items[k];

        ISO_APPEND(op->key, (Field){column, node->base.columns.items[column].type});
    }
    for (size_t a = 0; a < writer->attributes.count; a++) {
        Attribute attribute = writer->attributes.items[a];
        Expr *column = iso_node_column(&node->base, FIRST_COLUMN + attribute.column);

        while (op->attributes.count <= (size_t)attribute.number)
            ISO_APPEND(op->attributes, NULL);
        op->attributes.items[attribute.number] = iso_expr_substitute(attribute.conversion, &column);
    }
    op->connector = writer->connector;
    op->endpoint = writer->endpoint;
    op->endpoint.keyed = writer->parts.key.format != NULL;
    op->endpoint.updating = node->base.updating;
    return &op->base;
}
