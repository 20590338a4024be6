/* Just enough of PostgreSQL's lexical rules to tell a placeholder from text that looks like one. */
#include "harness/spatial/query/placeholder.h"

#include <ctype.h>
#include <string.h>

#define KEPT_SCHEMA "assay."
#define KEPT_TABLE "positions"

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

size_t assay_placeholder_name_length(const char *text)
{
    size_t length = 0;
    while (is_word_byte(text[length]))
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

static const char *past_quoted(const char *at, bool backslash_escapes)
{
    char quote = *at++;
    for (; *at; at++) {
        if ((backslash_escapes && *at == '\\' && at[1]) || (*at == quote && at[1] == quote))
            at++;
        else if (*at == quote)
            return at + 1;
    }
    return at;
}

static const char *past_block_comment(const char *at)
{
    int depth = 0;
    do {
        int change = strncmp(at, "/*", 2) == 0 ? 1 : strncmp(at, "*/", 2) == 0 ? -1 : 0;
        depth += change;
        at += change ? 2 : 1;
    } while (*at && depth > 0);
    return at;
}

static const char *past_dollar_quoted(const char *at)
{
    size_t tag_length = 1 + assay_placeholder_name_length(at + 1);
    if (at[tag_length++] != '$')
        return at + 1;
    const char *body = at + tag_length, *end = memmem(body, strlen(body), at, tag_length);
    return end ? end + tag_length : body + strlen(body);
}

static const char *past_token(const char *at)
{
    if (strncmp(at, "--", 2) == 0)
        return at + strcspn(at, "\n");
    if (strncmp(at, "/*", 2) == 0)
        return past_block_comment(at);
    if (strncmp(at, "::", 2) == 0)
        return at + 2;
    if (strncasecmp(at, "E'", 2) == 0)
        return past_quoted(at + 1, true);
    if (*at == '\'' || *at == '"')
        return past_quoted(at, false);
    if (*at == '$')
        return past_dollar_quoted(at);
    if (!is_word_byte(*at))
        return at + 1;
    while (is_word_byte(*at) || *at == '$')
        at++;
    return at;
}

static bool match_parameter(const char *sql, const char *at, Placeholder *found)
{
    bool in_array_slice = at > sql && (is_word_byte(at[-1]) || at[-1] == ')' || at[-1] == ']');
    if (*at != ':' || in_array_slice)
        return false;
    bool quoted = at[1] == '\'';
    const char *name = at + 1 + quoted;
    size_t length = assay_placeholder_name_length(name);
    if (length == 0 || (quoted && name[length] != '\''))
        return false;
    *found = (Placeholder){quoted ? PLACEHOLDER_LITERAL : PLACEHOLDER_NUMBER, at, name + length + quoted,
                           name, length};
    return true;
}

static bool match_schema(const char *at, Placeholder *found)
{
    size_t length = strlen(KEPT_SCHEMA KEPT_TABLE);
    if (strncasecmp(at, KEPT_SCHEMA KEPT_TABLE, length) != 0 || is_word_byte(at[length]))
        return false;
    *found = (Placeholder){PLACEHOLDER_SCHEMA, at, at + strlen(KEPT_SCHEMA), at, 0};
    return true;
}

bool assay_placeholder_next(const char *sql, const char *from, Placeholder *found)
{
    for (const char *at = from; *at; at = past_token(at))
        if (match_parameter(sql, at, found) || match_schema(at, found))
            return true;
    return false;
}
