/* Declares and drops tables, views, databases and catalogs. All of them last as long as the script. */
#include "sql/definitions.h"

#include "sql/binder.h"
#include "sql/parse_table.h"

typedef struct {
    Parser *parser;
    const Context *context;
    Catalog *catalog;
    bool temporary, replaces;
    bool lenient; /* IF EXISTS, or IF NOT EXISTS */
} Statement;

static void check_namespace(Catalog *catalog, const Token *token, Namespace space)
{
    if (!*iso_catalog_namespace(catalog, (Namespace){space.catalog, NULL}))
        iso_token_fail(token, "unknown catalog \"%s\"", space.catalog);
    if (space.database && !*iso_catalog_namespace(catalog, space))
        iso_token_fail(token, "unknown database \"%s\"", space.database);
}

/* False if one of that name stays. */
static bool add_entry(const Statement *statement, NameList path, CatalogEntry *entry)
{
    Catalog *catalog = statement->catalog;

    if (!statement->temporary)
        check_namespace(catalog, path.items[0],
                        iso_namespace_of(catalog->current, path.items, path.count - 1));

    CatalogEntry **slot = iso_catalog_slot(catalog, catalog->current, path, statement->temporary);
    if (*slot && statement->lenient)
        return false;
    if (*slot && !statement->replaces)
        iso_token_fail(entry->name, "there is a %s \"%s\" already", (*slot)->table ? "table" : "view",
                       entry->name->text);
    *slot = entry;
    ISO_APPEND(catalog->names, entry->name);
    return true;
}

static CatalogEntry *new_entry(const Statement *statement, NameList path)
{
    CatalogEntry *entry = ISO_NEW(CatalogEntry);

    *entry = (CatalogEntry){path.items[path.count - 1], .space = statement->catalog->current};
    return entry;
}

/* The query's columns follow those that only the table names. */
static void add_query_columns(const Statement *statement, TableDefinition *table, Insert *insert)
{
    const Node *rows = iso_query_number_twins(iso_query_bind(statement->context, insert->query, false));
    TableDefinition declared = *table;
    NodeMap queried = {0};

    for (int c = FIRST_COLUMN; c < iso_node_width(rows); c++) {
        Token *name = ISO_NEW(Token);

        *name = *insert->query->token;
        name->text = rows->columns.items[c].name;
        ISO_APPEND(insert->columns, name);
        *iso_node_map_at(&queried, iso_digest_text(0, name->text)) = name;
    }
    table->columns = (__typeof__(table->columns)){0};
    for (size_t c = 0; c < declared.columns.count; c++)
        if (!*iso_node_map_at(&queried, iso_digest_text(0, declared.columns.items[c].name->text)))
            ISO_APPEND(table->columns, declared.columns.items[c]);
    for (size_t c = 0; c < insert->columns.count; c++) {
        const Token *name = insert->columns.items[c];
        int own = iso_table_find_column(&declared, name->text);

        ISO_APPEND(table->columns,
                   own >= 0 ? declared.columns.items[own]
                            : (ColumnDefinition){name, .type = iso_type_nullable(
                                                           rows->columns.items[FIRST_COLUMN + c].type)});
    }
}

static void create_table(const Statement *statement, Insert *insert)
{
    NameList path = iso_parser_path(statement->parser, "the table's name");
    CatalogEntry *entry = new_entry(statement, path);
    TableDefinition *table = iso_parser_table(statement->parser, statement->catalog);
    Insert filling = {entry->name, .target = entry};

    if (iso_parser_accept(statement->parser, "AS")) {
        filling.query = iso_parser_query(statement->parser);
        add_query_columns(statement, table, &filling);
    }
    iso_table_finish(table);
    entry->table = table;
    if (add_entry(statement, path, entry))
        *insert = filling;
}

static void create_view(const Statement *statement)
{
    Parser *parser = statement->parser;
    NameList path = iso_parser_path(parser, "the view's name");
    CatalogEntry *entry = new_entry(statement, path);

    if (iso_parser_sees(parser->token, "("))
        entry->columns = iso_parser_names(parser);
    iso_parser_comment(parser);
    iso_parser_expect(parser, "AS");
    entry->query = iso_parser_query(parser);
    add_entry(statement, path, entry);
}

static Namespace parse_database(const Statement *statement)
{
    NameList path = iso_parser_path(statement->parser, "a database");

    if (path.count > 2)
        iso_token_fail(path.items[0], "a database's name has at most two parts");
    return iso_namespace_of(statement->catalog->current, path.items, path.count);
}

/* `value` is a catalog's default database. */
static void add_namespace(const Statement *statement, const Token *token, Namespace space, const void *value)
{
    const void **slot = iso_catalog_namespace(statement->catalog, space);

    if (*slot && !statement->lenient)
        iso_token_fail(token, "there is a %s \"%s\" already", space.database ? "database" : "catalog",
                       space.database ? space.database : space.catalog);
    *slot = *slot ? *slot : value;
}

static void create_database(const Statement *statement)
{
    const Token *token = statement->parser->token;
    Namespace space = parse_database(statement);

    iso_parser_comment(statement->parser);
    if (iso_parser_accept(statement->parser, "WITH") && iso_parser_options(statement->parser).count)
        iso_session_warn("%s: a database's options have no effect", iso_token_place(token));
    check_namespace(statement->catalog, token, (Namespace){space.catalog, NULL});
    add_namespace(statement, token, space, token);
}

static void create_catalog(const Statement *statement)
{
    typedef struct {
        int type;
        const char *database;
    } CatalogSettings;
    static const char *const types[] = {"generic_in_memory", NULL};
    static const OptionSpec specs[] = {
        {"type", OPTION_CHOICE, offsetof(CatalogSettings, type), .choices = types, .required = true},
        {"default-database", OPTION_TEXT, offsetof(CatalogSettings, database), .fallback = "default"},
        {0}};
    const Token *name = iso_parser_identifier(statement->parser, "the catalog's name");
    CatalogSettings settings = {0};

    iso_parser_comment(statement->parser);
    iso_parser_expect(statement->parser, "WITH");

    Options *options = iso_options_open(iso_parser_options(statement->parser));
    iso_token_point(name);
    iso_options_read(options, "", specs, &settings);
    iso_options_finish(options, "a catalog");
    add_namespace(statement, name, (Namespace){name->text, NULL}, settings.database);
    add_namespace(statement, name, (Namespace){name->text, settings.database}, name);
}

static bool accept_kind(Statement *statement, const char *kind, const char *condition)
{
    if (!iso_parser_accept(statement->parser, kind))
        return false;
    statement->lenient = iso_parser_accept(statement->parser, condition);
    return true;
}

static bool create(Statement *statement, Insert *insert)
{
    statement->replaces |= iso_parser_accept(statement->parser, "OR REPLACE");
    statement->temporary = iso_parser_accept(statement->parser, "TEMPORARY");
    if (accept_kind(statement, "TABLE", "IF NOT EXISTS"))
        create_table(statement, insert);
    else if (accept_kind(statement, "VIEW", "IF NOT EXISTS"))
        create_view(statement);
    else if (accept_kind(statement, "DATABASE", "IF NOT EXISTS"))
        create_database(statement);
    else if (accept_kind(statement, "CATALOG", "IF NOT EXISTS"))
        create_catalog(statement);
    else
        return false;
    return true;
}

static bool drop(Statement *statement)
{
    Catalog *catalog = statement->catalog;

    statement->temporary = iso_parser_accept(statement->parser, "TEMPORARY");

    bool is_table = accept_kind(statement, "TABLE", "IF EXISTS");
    if (!is_table && !accept_kind(statement, "VIEW", "IF EXISTS"))
        return false;

    NameList path = iso_parser_path(statement->parser, "a name");
    CatalogEntry **slot = iso_catalog_slot(catalog, catalog->current, path, statement->temporary);
    if (*slot ? !(*slot)->table == is_table : !statement->lenient)
        iso_token_fail(path.items[0], "there is no %s%s \"%s\"", statement->temporary ? "temporary " : "",
                       is_table ? "table" : "view", path.items[path.count - 1]->text);
    *slot = NULL;
    return true;
}

static bool alter_table(const Statement *statement)
{
    Catalog *catalog = statement->catalog;
    CatalogEntry *entry =
        iso_catalog_find(catalog, catalog->current, iso_parser_path(statement->parser, "a table"));

    if (!entry->table || !iso_parser_accept(statement->parser, "SET"))
        iso_token_fail(statement->parser->token, "ALTER TABLE is supported only with SET, on a table");

    TableDefinition *table = iso_copy_items(entry->table, sizeof *table);
    table->options = iso_table_external(entry, iso_parser_options(statement->parser))->options;
    entry->table = table;
    entry->node = NULL;
    return true;
}

static bool use(const Statement *statement)
{
    Catalog *catalog = statement->catalog;
    const Token *token = statement->parser->token;
    Namespace space = {0};

    if (iso_parser_sees(token, "MODULES"))
        return false;
    if (iso_parser_accept(statement->parser, "CATALOG")) {
        space.catalog = iso_parser_name(statement->parser, "a catalog");
        space.database = *iso_catalog_namespace(catalog, space);
    } else {
        space = parse_database(statement);
    }
    check_namespace(catalog, token, space);
    catalog->current = space;
    return true;
}

bool iso_definition_statement(Parser *parser, const Context *context, Insert *insert)
{
    const Token *start = parser->token;
    Statement statement = {parser, context, context->catalog, .replaces = iso_parser_sees(start, "REPLACE")};
    bool taken = iso_parser_accept(parser, "CREATE") || iso_parser_accept(parser, "REPLACE")
                     ? create(&statement, insert)
                 : iso_parser_accept(parser, "DROP") ? drop(&statement)
                 : iso_parser_accept(parser, "ALTER TABLE")
                     ? alter_table(&statement)
                     : iso_parser_accept(parser, "USE") && use(&statement);

    context->catalog->version += taken;
    parser->token = taken ? parser->token : start;
    return taken;
}
