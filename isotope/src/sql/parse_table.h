/* Parses what CREATE TABLE says of a table. */
#pragma once

#include "expr/parser.h"
#include "sql/catalog.h"

/* From after the table's name, up to the end or to AS. A table that it is LIKE is merged in. */
TableDefinition *iso_parser_table(Parser *parser, Catalog *catalog);

/* Raises unless its keys and its watermark name fit columns, and makes the primary key NOT NULL. */
void iso_table_finish(TableDefinition *table);
