/* Parses a table's columns, constraints and options, and merges those of the table that it is like. */
#include "sql/parse_table.h"

#include <assert.h>
#include <string.h>

#include "sql/grammar.h"

typedef enum {
    LIKE_CONSTRAINTS,
    LIKE_DISTRIBUTION,
    LIKE_PARTITIONS,
    LIKE_GENERATED,
    LIKE_METADATA,
    LIKE_OPTIONS,
    LIKE_WATERMARKS,
    LIKE_ALL
} Feature;

typedef enum {
    INCLUDING,
    EXCLUDING,
    OVERWRITING
} Merging;

/* `column` is the one that it follows, if any. */
static bool accept_constraint(Parser *parser, TableDefinition *table, const Token *column)
{
    bool named = iso_parser_accept(parser, "CONSTRAINT") && iso_parser_name(parser, "the constraint's name");
    const Token *token = parser->token;

    if (iso_parser_sees(token, column ? "UNIQUE" : "UNIQUE ("))
        iso_token_fail(token, "UNIQUE is not supported");
    if (!named && !iso_parser_sees(token, "PRIMARY KEY"))
        return false;
    iso_parser_expect(parser, "PRIMARY KEY");
    if (table->primary_key.count)
        iso_token_fail(token, "the table already has a primary key");
    if (column)
        ISO_APPEND(table->primary_key, column);
    else
        table->primary_key = iso_parser_names(parser);
    if (!iso_parser_accept(parser, "NOT ENFORCED"))
        iso_token_fail(token, "a primary key needs NOT ENFORCED, since nothing checks it");
    return true;
}

static void add_column(TableDefinition *table, ColumnDefinition column)
{
    if (table->columns.count == TYPE_MAX_FIELDS)
        iso_token_fail(column.name, "the table has more than %d columns", TYPE_MAX_FIELDS);
    if (iso_table_find_column(table, column.name->text) >= 0)
        iso_token_fail(column.name, "the table already has a column \"%s\"", column.name->text);
    ISO_APPEND(table->columns, column);
}

static void parse_column(Parser *parser, TableDefinition *table)
{
    ColumnDefinition column = {.name = iso_parser_identifier(parser, "a column's name")};

    if (iso_parser_accept(parser, "AS")) {
        column.computed = iso_parser_expression(parser);
    } else {
        column.type = iso_parser_type(parser);
        if (iso_parser_accept(parser, "METADATA")) {
            column.metadata = iso_parser_accept(parser, "FROM")
                                  ? iso_parser_text(parser, "a key in single quotes")
                                  : column.name->text;
            column.is_virtual = iso_parser_accept(parser, "VIRTUAL");
        }
        accept_constraint(parser, table, column.name);
    }
    iso_parser_comment(parser);
    add_column(table, column);
}

static void parse_elements(Parser *parser, TableDefinition *table)
{
    do {
        if (iso_parser_accept(parser, "WATERMARK FOR")) {
            if (table->time)
                iso_token_fail(parser->token - 2, "the table already has a watermark");
            table->time = iso_parser_identifier(parser, "a column's name");
            if (iso_parser_sees(parser->token, "."))
                iso_token_fail(table->time, "a watermark on a nested field needs a computed column for it");
            iso_parser_expect(parser, "AS");
            table->watermark = iso_parser_expression(parser);
        } else if (!accept_constraint(parser, table, NULL)) {
            parse_column(parser, table);
        }
    } while (iso_parser_accept(parser, ","));
    if (!iso_parser_accept(parser, ")"))
        iso_parser_fail(parser, "a comma or )");
}

static int parse_choice(Parser *parser, const char *const *words, size_t count, const char *what)
{
    for (size_t i = 0; i < count; i++)
        if (iso_parser_accept(parser, words[i]))
            return (int)i;
    iso_parser_fail(parser, what);
}

/* What is said of one feature outranks what is said of all. */
static void parse_mergings(Parser *parser, Merging *mergings)
{
    static const char *const ways[] = {"INCLUDING", "EXCLUDING", "OVERWRITING"};
    static const char *const features[] = {"CONSTRAINTS", "DISTRIBUTION", "PARTITIONS", "GENERATED",
                                           "METADATA",    "OPTIONS",      "WATERMARKS", "ALL"};
    bool named[LIKE_ALL + 1] = {0};

    while (!iso_parser_accept(parser, ")")) {
        Merging way = parse_choice(parser, ways, ISO_LENGTH(ways), "INCLUDING, EXCLUDING or OVERWRITING");
        Feature feature =
            parse_choice(parser, features, ISO_LENGTH(features), "a feature, such as OPTIONS or ALL");

        for (Feature f = 0; f < LIKE_ALL; f++)
            mergings[f] = f == feature || (feature == LIKE_ALL && !named[f]) ? way : mergings[f];
        named[feature] = true;
        iso_parser_accept(parser, ",");
    }
}

/* Whether the table takes over the other's. */
static bool inherits(const Token *like, Merging way, bool other_has, bool has_own, const char *what)
{
    if (way == INCLUDING && other_has && has_own)
        iso_token_fail(like, "both tables have %s; say which to keep with EXCLUDING or OVERWRITING", what);
    return way != EXCLUDING && other_has && !has_own;
}

static void merge_columns(TableDefinition *table, const TableDefinition *other, const Merging *mergings)
{
    TableDefinition merged = {0};

    for (size_t c = 0; c < other->columns.count; c++) {
        ColumnDefinition column = other->columns.items[c];

        if ((!column.computed && !column.metadata) ||
            mergings[column.computed ? LIKE_GENERATED : LIKE_METADATA] != EXCLUDING)
            ISO_APPEND(merged.columns, column);
    }
    for (size_t c = 0; c < table->columns.count; c++) {
        ColumnDefinition column = table->columns.items[c];
        int at = iso_table_find_column(&merged, column.name->text);

        assert(at < 0 || merged.columns.items);
        if (at >= 0 && ((column.computed && merged.columns.items[at].computed &&
                         mergings[LIKE_GENERATED] == OVERWRITING) ||
                        (column.metadata && merged.columns.items[at].metadata &&
                         mergings[LIKE_METADATA] == OVERWRITING)))
            merged.columns.items[at] = column;
        else
            add_column(&merged, column);
    }
    table->columns = merged.columns;
}

static void merge_options(const Token *like, TableDefinition *table, const TableDefinition *other,
                          Merging way)
{
    size_t own = table->options.count;

    for (size_t i = 0; i < other->options.count; i++) {
        TableOption option = other->options.items[i];
        bool has_own = false;

        for (size_t j = 0; j < own; j++)
            has_own |= strcmp(table->options.items[j].key, option.key) == 0;
        if (inherits(like, way, true, has_own, iso_format("the option '%s'", option.key)))
            ISO_APPEND(table->options, option);
    }
}

static void parse_like(Parser *parser, Catalog *catalog, TableDefinition *table)
{
    const Token *like = parser->token;
    const TableDefinition *other =
        iso_catalog_find(catalog, catalog->current, iso_parser_path(parser, "a table"))->table;
    Merging mergings[LIKE_ALL] = {[LIKE_OPTIONS] = OVERWRITING};

    if (!other)
        iso_token_fail(like, "LIKE takes a table, not a view");
    if (iso_parser_accept(parser, "("))
        parse_mergings(parser, mergings);
    merge_columns(table, other, mergings);
    merge_options(like, table, other, mergings[LIKE_OPTIONS]);
    if (inherits(like, mergings[LIKE_CONSTRAINTS], other->primary_key.count, table->primary_key.count,
                 "a primary key"))
        table->primary_key = other->primary_key;
    if (inherits(like, mergings[LIKE_PARTITIONS], other->partition_key.count, table->partition_key.count,
                 "partitions"))
        table->partition_key = other->partition_key;
    if (inherits(like, mergings[LIKE_WATERMARKS], other->time, table->time, "a watermark")) {
        table->time = other->time;
        table->watermark = other->watermark;
    }
}

TableDefinition *iso_parser_table(Parser *parser, Catalog *catalog)
{
    TableDefinition *table = ISO_NEW(TableDefinition);

    if (iso_parser_accept(parser, "("))
        parse_elements(parser, table);
    iso_parser_comment(parser);
    if (iso_parser_sees(parser->token, "DISTRIBUTED"))
        iso_token_fail(parser->token, "DISTRIBUTED is not supported");
    if (iso_parser_accept(parser, "PARTITIONED BY"))
        table->partition_key = iso_parser_names(parser);
    if (iso_parser_accept(parser, "WITH"))
        table->options = iso_parser_options(parser);
    if (iso_parser_accept(parser, "LIKE"))
        parse_like(parser, catalog, table);
    return table;
}

static void check_key(TableDefinition *table, NameList key, bool is_primary)
{
    bool *seen = ISO_NEW_ARRAY(bool, table->columns.count);

    for (size_t k = 0; k < key.count; k++) {
        int c = iso_table_column(table, key.items[k]);
        ColumnDefinition *column = &table->columns.items[c];

        if (column->computed || column->metadata || seen[c])
            iso_token_fail(key.items[k], "\"%s\" %s", column->name->text,
                           seen[c] ? "is in the key twice"
                                   : "is computed or metadata, so it cannot be in a key");
        seen[c] = true;
        column->type.not_null |= is_primary;
    }
}

void iso_table_finish(TableDefinition *table)
{
    check_key(table, table->primary_key, true);
    check_key(table, table->partition_key, false);
    if (table->time)
        iso_table_column(table, table->time);
}
