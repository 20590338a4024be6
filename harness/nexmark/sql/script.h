/* A file of Flink SQL as its statements. Only as much is understood as it takes to put the tables elsewhere.
 */
#pragma once

#include "harness/core/sql_tokens.h"
#include "harness/runner/query_files.h"

typedef enum {
    SQL_TABLE,
    SQL_VIEW,
    SQL_FUNCTION,
    SQL_SET,
    SQL_QUERY, /* of an INSERT, what it inserts */
} SqlKind;

/* It lasts as long as the command. */
typedef struct {
    SqlKind kind;
    const char *name; /* of a table, a view or a setting */
    const char *text; /* the whole statement; of a table, what follows its name; of a setting, its value */
    QueryFile file;
    int line;
} SqlStatement;

typedef struct {
    SqlStatement *items;
    size_t count, capacity;
    const char *query; /* NULL if it only defines things */
} Script;

/* Adds the file's statements. A second query is refused. */
bool assay_script_read(Script *script, const QueryFile *file, Error *error);
void assay_script_add(Script *script, SqlStatement statement);

/* The last table or view of that name, or NULL. */
const SqlStatement *assay_script_find(const Script *script, const char *name);

/* Adds each name that stands where a table does. Those that are read FOR SYSTEM_TIME also go to `versioned`.
 */
void assay_sql_tables(const char *sql, Strings *names, Strings *versioned);
