/* Finds tables and views by their names. */
#include "sql/catalog.h"

#include <string.h>

#include "common/suggest.h"
#include "sql/grammar.h"

static uint64_t digest_of(Namespace space)
{
    return iso_digest_text(iso_digest_text(!space.database, space.catalog), space.database);
}

const void **iso_catalog_namespace(Catalog *catalog, Namespace space)
{
    return iso_node_map_at(&catalog->namespaces, digest_of(space));
}

void iso_catalog_open(Catalog *catalog)
{
    *catalog = (Catalog){.current = {"default_catalog", "default_database"}};
    *iso_catalog_namespace(catalog, catalog->current) = catalog;
    *iso_catalog_namespace(catalog, (Namespace){catalog->current.catalog, NULL}) = catalog->current.database;
}

Namespace iso_namespace_of(Namespace space, const Token *const *parts, size_t count)
{
    return (Namespace){count > 1 ? parts[count - 2]->text : space.catalog,
                       count > 0 ? parts[count - 1]->text : space.database};
}

CatalogEntry **iso_catalog_slot(Catalog *catalog, Namespace space, NameList path, bool temporary)
{
    uint64_t digest = digest_of(iso_namespace_of(space, path.items, path.count - 1));

    return (CatalogEntry **)iso_node_map_at(
        &catalog->entries, iso_digest_text(digest + temporary, path.items[path.count - 1]->text));
}

CatalogEntry *iso_catalog_find(Catalog *catalog, Namespace space, NameList path)
{
    Suggestion suggestion = {.typed = path.items[path.count - 1]->text};

    for (int temporary = 1; temporary >= 0; temporary--)
        if (*iso_catalog_slot(catalog, space, path, temporary))
            return *iso_catalog_slot(catalog, space, path, temporary);
    for (size_t i = 0; i < catalog->names.count; i++)
        if (strcmp(catalog->names.items[i]->text, suggestion.typed) != 0)
            common_suggest_offer(&suggestion, catalog->names.items[i]->text);
    iso_token_fail(path.items[0], "unknown table \"%s\"%s", suggestion.typed,
                   suggestion.best ? iso_format("; did you mean \"%s\"?", suggestion.best) : "");
}

int iso_table_find_column(const TableDefinition *table, const char *name)
{
    for (size_t c = 0; c < table->columns.count; c++)
        if (strcmp(table->columns.items[c].name->text, name) == 0)
            return (int)c;
    return -1;
}

int iso_table_column(const TableDefinition *table, const Token *name)
{
    Suggestion suggestion = {.typed = name->text};
    int column = iso_table_find_column(table, name->text);

    if (column >= 0)
        return column;
    for (size_t c = 0; c < table->columns.count; c++)
        common_suggest_offer(&suggestion, table->columns.items[c].name->text);
    iso_token_fail(name, "the table has no column \"%s\"%s", name->text,
                   suggestion.best ? iso_format("; did you mean \"%s\"?", suggestion.best) : "");
}
