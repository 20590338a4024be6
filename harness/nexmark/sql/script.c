/* Splits and sorts statements by their first words. */
#include "harness/nexmark/sql/script.h"

#include <string.h>

#define MAX_NESTING 256

static bool is_any(Token token, const char *const *keywords)
{
    while (*keywords && !assay_sql_is_keyword(token, *keywords))
        keywords++;
    return *keywords != NULL;
}
#define IS_ANY(token, ...) is_any(token, (const char *const[]){__VA_ARGS__, NULL})

static bool starts_query(Token token)
{
    while (*token.start == '(')
        token = assay_sql_token_after(token);
    return IS_ANY(token, "SELECT", "WITH", "VALUES");
}

static const char *text_from(Token token, const char *end)
{
    return KEEP_FORMAT("%.*s", token.start < end ? (int)(end - token.start) : 0, token.start);
}

/* `token` follows CREATE. */
static bool read_definition(SqlStatement *statement, Token token, const char *end)
{
    while (IS_ANY(token, "TEMPORARY", "SYSTEM"))
        token = assay_sql_token_after(token);
    Token name = assay_sql_token_after(token);
    while (IS_ANY(name, "IF", "NOT", "EXISTS"))
        name = assay_sql_token_after(name);
    statement->kind = IS_ANY(token, "TABLE") ? SQL_TABLE : IS_ANY(token, "VIEW") ? SQL_VIEW : SQL_FUNCTION;
    statement->name = assay_keep(assay_sql_unquote(name));
    if (statement->kind == SQL_TABLE)
        statement->text = text_from(assay_sql_token_after(name), end);
    return IS_ANY(token, "TABLE", "VIEW", "FUNCTION");
}

static bool classify(SqlStatement *statement, Token first, const char *end)
{
    Token token = assay_sql_token_after(first);
    statement->text = text_from(first, end);
    if (IS_ANY(first, "CREATE"))
        return read_definition(statement, token, end);
    if (IS_ANY(first, "SET")) {
        Token value = assay_sql_token_after(assay_sql_token_after(token));
        statement->kind = SQL_SET;
        statement->name = assay_keep(assay_sql_unquote(token));
        statement->text = assay_keep(assay_sql_unquote(value));
        return *token.start == '\'' && *value.start == '\'';
    }
    for (token = first; IS_ANY(first, "INSERT") && token.start < end && !starts_query(token);)
        token = assay_sql_token_after(token);
    statement->kind = SQL_QUERY;
    statement->text = text_from(token, end);
    return token.start < end && starts_query(token);
}

void assay_script_add(Script *script, SqlStatement statement)
{
    script->items = assay_keep_growing(script->items, &script->capacity, script->count + 1, sizeof statement);
    script->items[script->count++] = statement;
}

bool assay_script_read(Script *script, const QueryFile *file, Error *error)
{
    int line = 1;
    const char *counted = file->text;
    for (Token token = assay_sql_token(file->text); token.length; token = assay_sql_token_after(token)) {
        Token first = token;
        const char *end = first.start;
        for (; token.length && *token.start != ';'; token = assay_sql_token_after(token))
            end = token.start + token.length;
        line += assay_sql_line(counted, first.start) - 1;
        counted = first.start;
        SqlStatement statement = {.file = *file, .line = line};
        if (end == first.start || IS_ANY(first, "DROP"))
            continue;
        if (!classify(&statement, first, end))
            return assay_fail(
                error,
                "%s:%d: expected a query, an INSERT, SET 'key' = 'value', or CREATE TABLE, VIEW or FUNCTION",
                file->path, line);
        if (statement.kind == SQL_QUERY && script->query)
            return assay_fail(error, "%s:%d: this is a second query; give each one a file of its own",
                              file->path, line);
        if (statement.kind == SQL_QUERY)
            script->query = statement.text;
        else
            assay_script_add(script, statement);
    }
    return true;
}

const SqlStatement *assay_script_find(const Script *script, const char *name)
{
    for (size_t i = script->count; i-- > 0;)
        if (script->items[i].kind <= SQL_VIEW && strcmp(script->items[i].name, name) == 0)
            return &script->items[i];
    return NULL;
}

/* A column may have a table's name, and FROM also stands in EXTRACT and IS DISTINCT FROM. */
void assay_sql_tables(const char *sql, Strings *names, Strings *versioned)
{
    enum {
        OUTSIDE,
        SELECTING,
        LISTING
    } clauses[MAX_NESTING] = {OUTSIDE};
    size_t depth = 0;
    bool is_due = false;
    for (Token token = assay_sql_token(sql), before = {"", 0}; token.length;
         before = token, token = assay_sql_token_after(token)) {
        if (is_due && *token.start != '(' && !IS_ANY(token, "SELECT", "TABLE")) {
            OWNED char *name = assay_sql_unquote(token);
            if (!assay_strings_has(names, name))
                assay_strings_add(names, "%s", name);
            if (IS_ANY(assay_sql_token_after(token), "FOR"))
                assay_strings_add(versioned, "%s", name);
        }
        if (*token.start == '(' && depth + 1 < MAX_NESTING) {
            clauses[++depth] = is_due ? LISTING : OUTSIDE;
            continue;
        }
        depth -= *token.start == ')' && depth > 0;
        bool opens_list = IS_ANY(token, "FROM") && clauses[depth] == SELECTING && !IS_ANY(before, "DISTINCT");
        if (opens_list || IS_ANY(token, "SELECT", "WHERE", "GROUP", "ORDER", "HAVING", "WINDOW", "QUALIFY"))
            clauses[depth] = opens_list ? LISTING : IS_ANY(token, "SELECT") ? SELECTING : OUTSIDE;
        is_due = opens_list || IS_ANY(token, "JOIN", "TABLE") ||
                 (*token.start == ',' && clauses[depth] == LISTING);
    }
}
