/* Lowers sources and sinks. */
#include "lower/lower.h"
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
    for (size_t f = 0; f < reader->value.columns.count; f++) {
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

Operator *iso_lower_sink(const Lowering *lowering)
{
    const SinkNode *node = (const SinkNode *)lowering->node;
    SinkOperator *op =
        iso_operator_new(&node->base, &iso_sink_operator, sizeof *op, lowering->inputs.items[0]);

    if (node->base.updating && !node->writer->takes_updates)
        iso_raise(ISO_ERROR_PLAN,
                  "the query revises rows that it has emitted, and this table only takes inserts");
    for (size_t k = 0; k < node->writer->key.count; k++) {
        int column = FIRST_COLUMN + node->writer->key.items[k];

        ISO_APPEND(op->key, (Field){column, node->base.columns.items[column].type});
    }
    op->connector = node->writer->connector;
    op->endpoint = node->writer->endpoint;
    op->endpoint.keyed = op->key.count > 0;
    op->endpoint.updating = node->base.updating;
    return &op->base;
}
