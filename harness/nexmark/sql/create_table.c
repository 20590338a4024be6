/* The engines get the definition as it was written. The harness needs only what is stored, and where time is.
 */
#include "harness/nexmark/sql/create_table.h"

#include "common/duration.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *type;
    ColumnKind kind;
} kinds[] = {
    {"BIGINT", COLUMN_INTEGER},  {"INT", COLUMN_INTEGER},
    {"INTEGER", COLUMN_INTEGER}, {"SMALLINT", COLUMN_INTEGER},
    {"TINYINT", COLUMN_INTEGER}, {"DECIMAL", COLUMN_DECIMAL},
    {"DEC", COLUMN_DECIMAL},     {"NUMERIC", COLUMN_DECIMAL},
    {"DOUBLE", COLUMN_FLOAT},    {"FLOAT", COLUMN_FLOAT},
    {"REAL", COLUMN_FLOAT},      {"BOOLEAN", COLUMN_BOOLEAN},
    {"TIMESTAMP", COLUMN_TIME},  {"TIMESTAMP_LTZ", COLUMN_ZONED_TIME},
    {"ROW", COLUMN_NESTED},      {"ARRAY", COLUMN_NESTED},
    {"MAP", COLUMN_NESTED},      {"MULTISET", COLUMN_NESTED},
};

/* The comma or the parenthesis after an item. Angle brackets nest only in a type. */
static Token item_end(Token token, bool is_type)
{
    for (int depth = 0; token.length && (depth > 0 || !strchr(",)", *token.start));
         token = assay_sql_token_after(token))
        depth += (strchr(is_type ? "(<[" : "([", *token.start) != NULL) -
                 (strchr(is_type ? ")>]" : ")]", *token.start) != NULL);
    return token;
}

static bool add_column(SourceTable *table, Token name, Token type, const char *end, Error *error)
{
    Column column = {assay_keep(assay_sql_unquote(name)), .kind = COLUMN_TEXT};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        column.kind = assay_sql_is_keyword(type, kinds[i].type) ? kinds[i].kind : column.kind;
    const char *type_end = type.start;
    for (Token token = type; token.start < end; token = assay_sql_token_after(token)) {
        if (column.kind != COLUMN_NESTED && assay_sql_is_keyword(token, "METADATA"))
            return assay_fail(error,
                              "the column %s is METADATA, which differs from one engine's input to another's",
                              column.name);
        if (column.kind != COLUMN_NESTED &&
            (assay_sql_is_keyword(token, "NOT") || assay_sql_is_keyword(token, "COMMENT") ||
             assay_sql_is_keyword(token, "PRIMARY")))
            break;
        column.kind = assay_sql_is_keyword(token, "ARRAY")                                 ? COLUMN_NESTED
                      : column.kind == COLUMN_TIME && assay_sql_is_keyword(token, "LOCAL") ? COLUMN_ZONED_TIME
                                                                                           : column.kind;
        type_end = token.start + token.length;
    }
    column.type = KEEP_FORMAT("%.*s", (int)(type_end - type.start), type.start);
    table->columns = assay_keep_growing(table->columns, &table->capacity, table->count + 1, sizeof column);
    table->columns[table->count++] = column;
    return *column.type || assay_fail(error, "the column %s has no type", column.name);
}

/* Known for "t" and "t - INTERVAL '5' SECOND". `token` is AS. */
static int64_t delay_of(Token token, const char *end)
{
    static const char *const units[][2] = {{"SECOND", "s"}, {"MINUTE", "min"}, {"HOUR", "h"}, {"DAY", "d"}};
    Token words[5];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = token = assay_sql_token_after(token);
    OWNED char *number = assay_sql_unquote(words[3]);
    for (size_t i = 0; *words[1].start == '-' && i < COUNT_OF(units); i++) {
        OWNED char *duration = assay_format("%s%s", number, units[i][1]);
        int64_t delay_ms;
        if (strncasecmp(words[4].start, units[i][0], strlen(units[i][0])) == 0 &&
            common_duration_parse(duration, &delay_ms))
            return delay_ms;
    }
    return words[1].start >= end ? 0 : -1;
}

static bool read_options(Token token, json_object *options, Error *error)
{
    if (assay_sql_is_keyword(token, "COMMENT"))
        token = assay_sql_token_after(assay_sql_token_after(token));
    if (assay_sql_is_keyword(token, "WITH")) {
        for (token = assay_sql_token_after(token); token.length && *token.start != ')';
             token = item_end(token, false)) {
            token = assay_sql_token_after(token);
            OWNED char *key = assay_sql_unquote(token);
            OWNED char *value = assay_sql_unquote(assay_sql_token_after(assay_sql_token_after(token)));
            assay_json_set_text(options, key, value);
        }
        token = assay_sql_token_after(token);
    }
    return !token.length ||
           assay_fail(error, "a table that a query reads cannot have %.*s", (int)token.length, token.start);
}

static bool parse(SourceTable *table, const char *text, json_object *options, Error *error)
{
    Token token = assay_sql_token(text);
    if (*token.start != '(' || strchr(table->name, '/'))
        return assay_fail(error, "expected a plain name for the table, and then its columns");
    const char *start = token.start + 1;
    OWNED char *time = NULL;
    while (token.length && *token.start != ')') {
        Token first = assay_sql_token_after(token), second = assay_sql_token_after(first);
        bool is_watermark = assay_sql_is_keyword(first, "WATERMARK") && assay_sql_is_keyword(second, "FOR");
        bool is_stored = !is_watermark && !assay_sql_is_keyword(second, "AS") &&
                         !assay_sql_is_keyword(first, "PRIMARY") &&
                         !assay_sql_is_keyword(first, "CONSTRAINT");
        token = item_end(first, is_stored);
        if (is_stored && !add_column(table, first, second, token.start, error))
            return false;
        if (is_watermark && !time) {
            time = assay_sql_unquote(assay_sql_token_after(second));
            table->delay_ms = delay_of(assay_sql_token_after(assay_sql_token_after(second)), token.start);
        }
    }
    if (!token.length || table->count == 0)
        return assay_fail(error, "the table's list of columns is empty, or has no end");
    table->definition = KEEP_FORMAT("%.*s", (int)(token.start - start), start);
    table->has_watermark = time != NULL;
    for (size_t i = 0; time && i < table->count; i++)
        if (strcmp(table->columns[i].name, time) == 0)
            table->time = &table->columns[i];
    return read_options(assay_sql_token_after(token), options, error);
}

SourceTable *assay_table_parse(const SqlStatement *statement, json_object *options, Error *error)
{
    SourceTable *table = KEEP_NEW(1, SourceTable);
    *table = (SourceTable){statement->name, .delay_ms = -1};
    if (parse(table, statement->text, options, error))
        return table;
    assay_error_prefix(error, "%s:%d", statement->file.path, statement->line);
    return NULL;
}
