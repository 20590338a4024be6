/* The statements that change the catalog: CREATE, ALTER, DROP and USE. */
#pragma once

#include "sql/insert.h"

/* False, with nothing taken, if the statement is another. CREATE TABLE ... AS also fills in `insert`. */
bool iso_definition_statement(Parser *parser, const Context *context, Insert *insert);
