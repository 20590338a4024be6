/* Parses INSERT, and fits a query's columns to a table's. */
#include "sql/insert.h"

#include "plan/sink.h"
#include "sql/binder.h"
#include "sql/order.h"

static void parse_partition(Parser *parser, Insert *insert)
{
    iso_parser_expect(parser, "(");
    do {
        const Token *name = iso_parser_identifier(parser, "a column's name");

        iso_table_column(insert->target->table, name);
        if (!iso_parser_accept(parser, "="))
            continue;
        ISO_APPEND(insert->fixed, name);
        ISO_APPEND(insert->values, iso_parser_operand(parser));
    } while (iso_parser_accept(parser, ","));
    iso_parser_expect(parser, ")");
}

static void accept_columns(Parser *parser, Insert *insert)
{
    if (!insert->columns.count && iso_parser_sees(parser->token, "(") &&
        !iso_parser_sees(parser->token + 1, "(") && !iso_script_grammar.starts_query(parser->token + 1))
        insert->columns = iso_parser_names(parser);
}

Insert iso_parser_insert(Parser *parser, Catalog *catalog)
{
    Insert insert = {.token = parser->token};

    iso_parser_expect(parser, "INSERT");
    insert.overwrite = iso_parser_accept(parser, "OVERWRITE");
    if (!insert.overwrite)
        iso_parser_expect(parser, "INTO");
    iso_parser_accept(parser, "TABLE");

    NameList path = iso_parser_path(parser, "a table");
    insert.target = iso_catalog_find(catalog, catalog->current, path);
    if (!insert.target->table)
        iso_token_fail(path.items[0], "INSERT takes a table, not a view");
    insert.hints = iso_parser_hints(parser);
    accept_columns(parser, &insert);
    if (iso_parser_accept(parser, "PARTITION"))
        parse_partition(parser, &insert);
    accept_columns(parser, &insert);
    insert.query = iso_parser_query(parser);
    return insert;
}

static const Node *bind_rows(const Context *context, const Query *query)
{
    const Node *rows = iso_query_number_twins(iso_query_bind(context, query, true));

    if (!iso_session()->batch)
        return rows;
    if (!rows->bounded)
        iso_token_fail(query->token,
                       "batch mode needs tables that end, and this query reads one that does not");

    const Node *rewritten = iso_rewrite_part(context->rewriter, rows);
    if (!rewritten->updating)
        return rows;

    ProjectNode *named =
        iso_project_begin(rows->place, iso_final_rows(rows->place, rewritten), iso_node_width(rows));
    for (size_t i = 0; i < named->outputs.count; i++)
        named->outputs.items[i].name = rows->columns.items[FIRST_COLUMN + i].name;
    return iso_node_finish(named);
}

const Node *iso_result_bind(const Context *context, const Query *query)
{
    return iso_sink_new(iso_token_place(query->token), bind_rows(context, query),
                        iso_standard_output_writer());
}

static bool is_written(const ColumnDefinition *column)
{
    return !column->computed && !column->is_virtual;
}

static void fill(const TableDefinition *table, Expr **values, const Token *name, Expr *value)
{
    int c = iso_table_column(table, name);

    if (values[c] || !is_written(&table->columns.items[c]))
        iso_token_fail(name,
                       values[c] ? "the column \"%s\" is filled twice" : "the column \"%s\" is never written",
                       name->text);
    values[c] = value;
}

/* For each of the table's columns its value, or NULL. */
static Expr **match_columns(const Context *context, const Insert *insert, const Node *rows)
{
    const TableDefinition *table = insert->target->table;
    Expr **values = ISO_NEW_ARRAY(Expr *, table->columns.count);
    NameList filled = insert->columns;

    for (size_t i = 0; i < insert->fixed.count; i++) {
        Expr *value = iso_expr_bind(insert->values.items[i], &iso_scope_new(context, (Relation){0})->base);
        Type type = table->columns.items[iso_table_column(table, insert->fixed.items[i])].type;

        fill(table, values, insert->fixed.items[i], iso_expr_cast(value, type, false));
    }
    for (size_t c = 0; !insert->columns.count && c < table->columns.count; c++)
        if (is_written(&table->columns.items[c]) && !values[c])
            ISO_APPEND(filled, table->columns.items[c].name);
    if (FIRST_COLUMN + filled.count != rows->columns.count)
        iso_token_fail(insert->token, "the query has %d columns, but \"%s\" takes %zu",
                       iso_node_width(rows) - FIRST_COLUMN, insert->target->name->text, filled.count);
    for (size_t i = 0; i < filled.count; i++)
        fill(table, values, filled.items[i], iso_node_column(rows, FIRST_COLUMN + (int)i));
    return values;
}

static Expr *convert(const Context *context, const ColumnDefinition *column, Expr *value)
{
    const char *name = column->name->text;
    Type type = iso_type_nullable(column->type);

    if (!value && column->type.not_null)
        iso_raise(ISO_ERROR_PLAN, "the column \"%s\" is NOT NULL, and gets no value", name);
    if (!value)
        return iso_expr_constant(type, NULL_VALUE);

    Expr *converted = iso_expr_assign(value, type);
    if (!converted && type.kind == TYPE_STRING && iso_type_is_number(value->type)) {
        iso_session_warn("%s: \"%s\" is text, and gets a %s", iso_token_place(column->name), name,
                         iso_type_name(value->type));
        converted = iso_expr_cast(value, TYPE_OF(STRING), false);
    }
    if (!converted)
        iso_raise(ISO_ERROR_PLAN, "the column \"%s\" is %s, and the query gives it %s; CAST converts a value",
                  name, iso_type_name(type), iso_type_name(value->type));
    return context->settings->lengths == LENGTHS_FIT ? iso_expr_cast(converted, type, false) : converted;
}

const Node *iso_insert_bind(const Context *context, const Insert *insert)
{
    const char *place = iso_token_place(insert->token);
    const TableDefinition *table = insert->target->table;
    const Node *rows = bind_rows(context, insert->query);
    Expr **values = match_columns(context, insert, rows);
    ProjectNode *project = iso_project_begin(place, rows, FIRST_COLUMN);

    iso_error_place(place);
    for (size_t c = 0; c < table->columns.count; c++)
        if (is_written(&table->columns.items[c]))
            iso_project_add(project, table->columns.items[c].name->text,
                            convert(context, &table->columns.items[c], values[c]));

    const TableWriter *writer =
        iso_external_writer(iso_table_external(insert->target, insert->hints), insert->overwrite);
    return iso_sink_new(place, iso_node_finish(project), writer);
}
