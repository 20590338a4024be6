/* Puts parameters into a template. A value becomes a number or a quoted literal, never SQL. */
#include "harness/spatial/query/statement.h"

#include "common/suggest.h"
#include "harness/core/sql_tokens.h"
#include "harness/spatial/query/placeholder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *value_of(const char *name, const Template *template, const PairList *given,
                            json_object *facts)
{
    const char *value = common_pairs_get(given, name);
    value = value ? value : assay_json_text(template->defaults, name);
    if (!value)
        return assay_json_text(facts, name);
    const char *fact = *value == ':' ? assay_json_text(facts, value + 1) : NULL;
    return fact ? fact : value;
}

static bool is_decimal_number(const char *text)
{
    char *end;
    return isfinite(strtod(text, &end)) && end > text && !*end && !text[strspn(text, "0123456789.eE+-")];
}

static bool append_value(Buffer *sql, PlaceholderKind kind, const char *name, const char *value, Error *error)
{
    if (!value)
        return assay_fail(error, "parameter %s has no value; give one with --param %s=VALUE", name, name);
    if (kind == PLACEHOLDER_LITERAL)
        assay_sql_quote(value, '\'', sql); /* Sessions have standard_conforming_strings on. */
    else if (is_decimal_number(
                 value)) /* A bare sign could join the operator before it, or start a comment. */
        assay_buffer_print(sql, strchr("+-", *value) ? "(%s)" : "%s", value);
    else
        return assay_fail(error, "parameter %s must be a number, not \"%s\"", name, value);
    return true;
}

/* Both parts keep their places in the text, so that an error's position gives its line. */
static void split_preparation(Statement *statement)
{
    Token token = assay_sql_token(statement->sql);
    if (!assay_sql_is_keyword(token, "PREPARE"))
        return;
    while (token.length && *token.start != ';')
        token = assay_sql_token_after(token);
    size_t length = token.start + token.length - statement->sql;
    statement->preparation = KEEP_FORMAT("%.*s", (int)length, statement->sql);
    for (size_t i = 0; i < length; i++)
        statement->sql[i] = statement->sql[i] == '\n' ? '\n' : ' ';
}

bool assay_statement_bind(Statement *statement, const Template *template, const PairList *given,
                          json_object *facts, Error *error)
{
    *statement = (Statement){.template = template, .parameters = assay_json_lasting()};
    OWNED_BUFFER sql = {0};
    const char *copied = template->sql;
    for (Placeholder found; assay_placeholder_next(template->sql, copied, &found); copied = found.end) {
        assay_buffer_append(&sql, copied, found.start - copied);
        if (found.kind == PLACEHOLDER_SCHEMA)
            continue;
        OWNED char *name = assay_format("%.*s", (int)found.name_length, found.name);
        const char *value = value_of(name, template, given, facts);
        if (!append_value(&sql, found.kind, name, value, error))
            return assay_fail_within(error, "%s:%d", template->path,
                                     assay_sql_line(template->sql, found.start));
        assay_json_set_text(statement->parameters, name, value);
    }
    assay_buffer_print(&sql, "%s", copied);
    statement->sql = assay_keep(assay_buffer_take(&sql));
    split_preparation(statement);
    return true;
}

void assay_statement_define(Statement *statement, const char *definition)
{
    char **text = statement->preparation ? &statement->preparation : &statement->sql;
    Token first = assay_sql_token(*text);
    for (bool in_head = statement->preparation; in_head && first.length; first = assay_sql_token_after(first))
        in_head = !assay_sql_is_keyword(first, "AS");
    Token next = first;
    bool has_with = assay_sql_is_keyword(first, "WITH");
    if (has_with)
        next = assay_sql_token_after(first);
    if (has_with && assay_sql_is_keyword(next, "RECURSIVE"))
        next = assay_sql_token_after(next);
    const char *before = *text;
    *text = KEEP_FORMAT("%.*s%s%s%s\n%s", (int)(next.start - before), before, has_with ? "" : "WITH ",
                        definition, has_with ? "," : "", next.start);
    statement->added_lines =
        statement->preparation ? 0 : assay_sql_line(definition, definition + strlen(definition));
}

static bool check_read(const char *name, const Strings *read, Error *error)
{
    Suggestion nearest = {.typed = name};
    for (size_t i = 0; i < read->count; i++) {
        if (strcmp(read->items[i], name) == 0)
            return true;
        common_suggest_offer(&nearest, read->items[i]);
    }
    if (nearest.best)
        return assay_fail(error, "--param: no selected query reads \"%s\"; did you mean %s?", name,
                          nearest.best);
    return assay_fail(error, "--param: no selected query reads \"%s\"", name);
}

bool assay_statement_check_given(const Templates *templates, const PairList *given, Error *error)
{
    OWNED_STRINGS read = {0};
    for (size_t i = 0; i < templates->count; i++) {
        const char *sql = templates->items[i].sql;
        for (Placeholder found = {.end = sql}; assay_placeholder_next(sql, found.end, &found);)
            if (found.kind != PLACEHOLDER_SCHEMA)
                assay_strings_add(&read, "%.*s", (int)found.name_length, found.name);
    }
    for (int i = 0; i < given->count; i++)
        if (!check_read(given->items[i].name, &read, error))
            return false;
    return true;
}

int assay_statement_line(const Statement *statement, long character)
{
    const char *at = statement->sql;
    for (; *at && character > 1; at++)
        character -= (at[1] & 0xC0) != 0x80; /* The server counts characters, not bytes of UTF-8. */
    int line = assay_sql_line(statement->sql, at) - statement->added_lines;
    return line > 1 ? line : 1;
}
