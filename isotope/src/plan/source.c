/* Lays out the columns of a source. */
#include "plan/source.h"

static int first_nested(const SourceNode *source)
{
    return FIRST_COLUMN + (int)source->table->columns.count;
}

static void add_fields(SourceNode *source, int parent)
{
    Column row = source->base.columns.items[parent];

    for (int f = 0; row.type.kind == TYPE_ROW && f < row.type.children->count; f++) {
        TypeChild field = row.type.children->items[f];

        ISO_APPEND(source->nested, (NestedField){parent, f});
        ISO_APPEND(source->base.columns, (Column){.type = iso_type_nullable(field.type),
                                                  .meaning = iso_digest_type(
                                                      iso_digest_text(row.meaning, field.name), field.type)});
    }
}

static void source_derive(Node *node)
{
    SourceNode *source = (SourceNode *)node;
    const ExternalTable *table = source->table;

    node->ordered = !source->reader->upserts;
    node->bounded = source->reader->bounded;
    node->updating = source->reader->updating;
    node->digest = (uintptr_t)table;
    node->meaning = iso_digest_text(0, source->reader->endpoint.name);
    for (size_t i = 0; i < table->columns.count; i++) {
        TableColumn column = table->columns.items[i];

        ISO_APPEND(node->columns, (Column){.name = column.name,
                                           .type = column.type,
                                           .meaning = iso_digest_type(
                                               iso_digest_text(node->meaning, column.name), column.type)});
    }
    node->has_key = table->primary_key.count > 0;
    for (size_t k = 0; k < table->primary_key.count; k++)
        ISO_APPEND(node->key, FIRST_COLUMN + table->primary_key.items[k]);

    source->nested = (__typeof__(source->nested)){0};
    for (int c = FIRST_COLUMN; c < iso_node_width(node) && c <= PLAN_MAX_COLUMNS; c++)
        add_fields(source, c);

    source->time_column = -1;
    if (!source->time)
        return;
    source->time_column = source->time->kind == EXPR_COLUMN
                              ? source->time->column
                              : iso_node_add_column(node, NULL, source->time->type);

    Column *time = &node->columns.items[source->time_column];
    time->meaning = iso_node_meaning_of(node, source->time);
    time->timing = node->updating
                       ? iso_timing_versioned(0)
                       : (Timing){.kind = TIME_EVENT, .trails = true, .family = iso_timing_new_family()};
}

static void source_visit(Node *node, NodeVisitor *visitor)
{
    SourceNode *source = (SourceNode *)node;

    iso_visit_expr(visitor, node, OWN_COLUMNS, &source->time);
    iso_visit_number(visitor, source->delay);
    if (source->read_first)
        iso_visit_number(visitor, true);
}

const NodeType iso_source_node = {"source", sizeof(SourceNode), .derive = source_derive,
                                  .visit = source_visit};

const Node *iso_source_new(const ExternalTable *table, const TableReader *reader)
{
    SourceNode *source = iso_node_new(&iso_source_node, table->place, NULL);

    source->table = table;
    source->reader = reader;
    return iso_node_finish(source);
}

const Node *iso_source_one_row(const char *place)
{
    ExternalTable *table = ISO_NEW(ExternalTable);

    table->place = place;
    return iso_source_new(table, iso_one_row_reader());
}

bool iso_node_is_one_row(const Node *node)
{
    return node->type == &iso_source_node && ((const SourceNode *)node)->reader == iso_one_row_reader();
}

int iso_source_nested_column(const SourceNode *source, int parent, int field)
{
    for (size_t i = 0; i < source->nested.count; i++)
        if (source->nested.items[i].parent == parent && source->nested.items[i].field == field)
            return first_nested(source) + (int)i;
    return -1;
}

static Expr *flatten_field(Expr *part, void *source)
{
    if (!iso_expr_is_call(part, "ROW FIELD"))
        return NULL;

    const Expr *row = iso_source_flatten(source, part->args[0]);
    int column = row->kind == EXPR_COLUMN ? iso_source_nested_column(source, row->column, part->variant) : -1;
    return column < 0 ? NULL : iso_node_column(source, column);
}

Expr *iso_source_flatten(const SourceNode *source, Expr *expr)
{
    return iso_expr_replace(expr, flatten_field, (void *)source);
}
