/* Binds a name in FROM: a table with its computed columns and its watermark, a view, or a query from WITH. */
#include <assert.h>

#include "plan/source.h"
#include "sql/binder.h"

static int external_position(const ExternalTable *table, const Token *name)
{
    int position = 0;

    assert(table->columns.items);
    while (strcmp(table->columns.items[position].name, name->text) != 0)
        position++;
    return position;
}

ExternalTable *iso_table_external(const CatalogEntry *entry, OptionList hints)
{
    const TableDefinition *definition = entry->table;
    ExternalTable *table = ISO_NEW(ExternalTable);

    *table = (ExternalTable){entry->name->text, iso_token_place(entry->name), .options = definition->options};
    for (size_t c = 0; c < definition->columns.count; c++) {
        ColumnDefinition column = definition->columns.items[c];

        if (!column.computed)
            ISO_APPEND(table->columns, (TableColumn){column.name->text, column.type, column.metadata,
                                                     column.is_virtual, iso_token_place(column.name)});
    }
    for (size_t k = 0; k < definition->primary_key.count; k++)
        ISO_APPEND(table->primary_key, external_position(table, definition->primary_key.items[k]));
    for (size_t k = 0; k < definition->partition_key.count; k++)
        ISO_APPEND(table->partition_key, external_position(table, definition->partition_key.items[k]));
    ISO_OWN(table->options);
    for (size_t i = 0; i < hints.count; i++)
        ISO_APPEND(table->options, hints.items[i]);
    iso_error_place(table->place);
    return table;
}

/* How far behind the time the watermark is. */
static int64_t bind_delay(RowScope *scope, const TableDefinition *table, const Expr *time)
{
    int64_t own_shift, shift;

    if (!iso_type_is_timestamp(time->type) || iso_type_is_wide(time->type))
        iso_token_fail(table->time,
                       "a watermark needs a TIMESTAMP or a TIMESTAMP_LTZ of at most 3 digits, not %s",
                       iso_type_name(time->type));
    if (iso_expr_is_call(time, "PROCTIME"))
        iso_token_fail(table->time, "PROCTIME() takes no watermark");

    const Expr *watermark = iso_expr_unshift(iso_expr_bind(table->watermark, &scope->base), &shift);
    if (iso_expr_digest(watermark) != iso_expr_digest(iso_expr_unshift(time, &own_shift)))
        iso_token_fail(table->watermark->token,
                       "a watermark other than \"%s\" less a constant interval is not supported",
                       table->time->text);
    return own_shift - shift;
}

static const Node *bind_source(const Context *context, const TableDefinition *table,
                               const ExternalTable *external, const TableReader *reader)
{
    const Node *node = iso_source_new(external, reader);
    RowScope *scope = iso_row_scope(context, iso_relation_of(node, NULL));
    Projections outputs = {0};

    for (size_t c = 0, stored = FIRST_COLUMN; c < table->columns.count; c++) {
        ColumnDefinition column = table->columns.items[c];
        Expr *value = column.computed ? iso_expr_bind(column.computed, &scope->base)
                                      : iso_node_column(node, (int)stored++);

        ISO_APPEND(outputs, (Projection){column.name->text, .expr = value});
    }
    assert(outputs.items || !table->time);
    if (table->time) {
        Expr **time = &outputs.items[iso_table_column(table, table->time)].expr;
        SourceNode *source = iso_node_copy(node);

        /* A row at Flink's watermark is late, and one at ours is not. */
        scope->aliases = outputs;
        source->delay = bind_delay(scope, table, *time) - 1;
        source->time = iso_source_flatten((const SourceNode *)node, *time);
        node = iso_node_finish(source);
        *time = iso_node_column(node, source->time_column);
    }

    ProjectNode *project = iso_project_begin(external->place, node, FIRST_COLUMN);
    for (size_t c = 0; c < outputs.count; c++)
        iso_project_add(project, outputs.items[c].name, outputs.items[c].expr);
    return iso_node_finish(project);
}

static const Node *bind_table(const Context *context, const CatalogEntry *entry, OptionList hints)
{
    const ExternalTable *external = iso_table_external(entry, hints);
    const TableReader *reader = iso_external_reader(external);
    NodeList parts = {0};

    ISO_APPEND(parts, bind_source(context, entry->table, external, reader));
    for (size_t i = 0; i < reader->further_names.count; i++) {
        TableReader *further = iso_copy_items(reader, sizeof *reader);

        further->endpoint.name = reader->further_names.items[i];
        ISO_APPEND(parts,
                   bind_source(context, entry->table, iso_copy_items(external, sizeof *external), further));
    }
    return parts.count == 1 ? parts.items[0] : iso_node_finish(iso_union_begin(external->place, parts));
}

/* Those who name it share one node, and so one reading of a table. */
static const Node *bind_entry(const Context *context, CatalogEntry *entry, const From *from)
{
    Context own = {context->catalog, context->settings, context->rewriter, entry->space,
                   .depth = context->depth};
    unsigned version =
        (unsigned)iso_session()->settings.count + (entry->table ? 0 : context->catalog->version);

    if (from->options.count && !entry->table)
        iso_token_fail(from->token, "the hint OPTIONS is for tables, and this is a view");
    if (from->options.count)
        return bind_table(&own, entry, from->options);
    if (!entry->node || entry->version != version)
        entry->node = entry->table ? bind_table(&own, entry, from->options)
                                   : iso_query_number_twins(iso_query_rename(
                                         iso_query_bind(&own, entry->query, false), entry->columns));
    entry->version = version;
    return entry->node;
}

Relation iso_scan_bind(const Context *context, const From *from)
{
    const char *name = from->name.items[from->name.count - 1]->text;

    for (const NamedRows *named = context->named; named && from->name.count == 1; named = named->earlier) {
        if (strcmp(named->name, name) != 0)
            continue;
        if (from->options.count)
            iso_token_fail(from->token, "the hint OPTIONS is for tables, and this is a query");
        return iso_relation_of(named->node, name);
    }
    return iso_relation_of(
        bind_entry(context, iso_catalog_find(context->catalog, context->space, from->name), from), name);
}
