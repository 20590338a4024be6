/* The tables and views that a script has declared. They are kept as parsed, and bound when they are used. */
#pragma once

#include "sql/tree.h"

typedef struct {
    const Token *name;
    Type type;
    Syntax *computed;     /* or else it has a type */
    const char *metadata; /* its key, or NULL */
    bool is_virtual;
} ColumnDefinition;

typedef struct {
    ISO_LIST(ColumnDefinition) columns;
    const Token *time; /* the column that has the watermark */
    Syntax *watermark;
    NameList primary_key, partition_key;
    OptionList options;
} TableDefinition;

typedef struct {
    const char *catalog, *database;
} Namespace;

typedef struct {
    const Token *name;
    const TableDefinition *table; /* or else it is a view */
    const Query *query;
    NameList columns;
    Namespace space; /* in which the view's names are looked up */

    const Node *node; /* as it was last bound */
    unsigned version;
} CatalogEntry;

typedef struct {
    Namespace current;
    NodeMap entries, namespaces;
    NameList names;   /* for suggestions */
    unsigned version; /* changes with whatever a view may depend on */
} Catalog;

void iso_catalog_open(Catalog *catalog);

/* A temporary entry hides a permanent one of its name. The address holds until the next call. */
CatalogEntry **iso_catalog_slot(Catalog *catalog, Namespace space, NameList path, bool temporary);

/* Raises if there is none. */
CatalogEntry *iso_catalog_find(Catalog *catalog, Namespace space, NameList path);

/* What the first parts of a path leave out is taken from `space`. */
Namespace iso_namespace_of(Namespace space, const Token *const *parts, size_t count);

/* Not NULL if it exists. A NULL database stands for the catalog itself. */
const void **iso_catalog_namespace(Catalog *catalog, Namespace space);

/* The position of a table's column, or -1. */
int iso_table_find_column(const TableDefinition *table, const char *name);

/* The same, but raises if there is none. */
int iso_table_column(const TableDefinition *table, const Token *name);
