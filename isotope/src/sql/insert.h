/* Leads a query's rows to a table, or to standard output. */
#pragma once

#include "sql/scope.h"

typedef struct {
    const Token *token;
    const CatalogEntry *target;
    OptionList hints;
    bool overwrite;
    NameList columns;  /* that the query fills; without any, all but the fixed ones */
    NameList fixed;    /* columns of the partition that have... */
    SyntaxList values; /* ...these values */
    const Query *query;
} Insert;

/* From the word INSERT on. */
Insert iso_parser_insert(Parser *parser, Catalog *catalog);

/* Both return a sink. */
const Node *iso_insert_bind(const Context *context, const Insert *insert);
const Node *iso_result_bind(const Context *context, const Query *query);
