/* A value never becomes SQL. */
#include "harness/nexmark/sql/literal.h"

#include "common/duration.h"
#include "harness/core/sql_tokens.h"

#include <inttypes.h>
#include <string.h>

static void put_literal(const char *text, Dialect dialect, Buffer *out)
{
    int64_t ms;
    const char *digits = text + (*text == '-');
    size_t whole = strspn(digits, "0123456789"),
           fraction = digits[whole] == '.' ? strspn(digits + whole + 1, "0123456789") : 0;
    if (whole && !digits[whole + fraction + (fraction > 0)])
        assay_buffer_print(out, *text == '-' ? "(%s)" : "%s", text);
    else if (!common_duration_parse(text, &ms) || ms < 0)
        assay_sql_quote(text, '\'', out);
    else if (dialect == DIALECT_STANDARD)
        assay_buffer_print(out, "INTERVAL '%.15g' SECOND", (double)ms / 1000);
    else
        assay_buffer_print(out, "INTERVAL '%" PRId64 " %02d:%02d:%02d.%03d' DAY(3) TO SECOND(3)",
                           ms / 86400000, (int)(ms / 3600000 % 24), (int)(ms / 60000 % 60),
                           (int)(ms / 1000 % 60), (int)(ms % 1000));
}

/* The next ${name} in the token, which it stretches over one that stands alone; or NULL. The caller frees it.
 */
static char *next_variable(Token *token, const char **at)
{
    bool is_quoted = *token->start == '\'';
    const char *start = is_quoted ? memmem(*at, token->start + token->length - *at, "${", 2)
                        : *at == token->start && strncmp(*at, "${", 2) == 0 ? *at
                                                                            : NULL;
    size_t length = start ? strcspn(start, "}'\n ") : 0;
    if (!start || start[length] != '}')
        return NULL;
    *at = start;
    token->length = is_quoted ? token->length : length + 1;
    return assay_format("%.*s", (int)length - 2, start + 2);
}

void assay_sql_variables(const char *sql, Strings *names)
{
    for (Token token = assay_sql_token(sql); token.length; token = assay_sql_token_after(token)) {
        for (const char *at = token.start;; at++) {
            OWNED char *name = next_variable(&token, &at);
            if (!name)
                break;
            assay_strings_add(names, "%s", name);
        }
    }
}

bool assay_sql_expand(const char *sql, json_object *values, Dialect dialect, Buffer *out, Error *error)
{
    for (Token token = assay_sql_token(sql); token.length; token = assay_sql_token_after(token)) {
        for (const char *at = token.start;; at = sql) {
            OWNED char *name = *token.start == '`' && dialect == DIALECT_STANDARD && at == token.start
                                   ? assay_sql_unquote(token)
                                   : next_variable(&token, &at);
            if (!name)
                break;
            const char *value = assay_json_text(values, name);
            assay_buffer_append(out, sql, at - sql);
            sql = *token.start == '\'' ? at + strlen(name) + strlen("${}") : token.start + token.length;
            if (*token.start == '`')
                assay_sql_quote(name, '"', out);
            else if (!value)
                return assay_fail(
                    error, "${%s} has no value; add \"-- @param %s = VALUE\", or give --param %s=VALUE", name,
                    name, name);
            else if (*token.start != '\'')
                put_literal(value, dialect, out);
            for (; *token.start == '\'' && *value; value++)
                assay_buffer_append(out, *value == '\'' ? "''" : value, *value == '\'' ? 2 : 1);
        }
    }
    assay_buffer_print(out, "%s", sql);
    return true;
}

void assay_sql_options(json_object *options, Buffer *out)
{
    const char *separator = " WITH (";
    json_object_object_foreach (options, key, value) {
        assay_buffer_print(out, "%s", separator);
        assay_sql_quote(key, '\'', out);
        assay_buffer_print(out, " = ");
        assay_sql_quote(json_object_get_string(value), '\'', out);
        separator = ", ";
    }
    assay_buffer_print(out, ")");
}
