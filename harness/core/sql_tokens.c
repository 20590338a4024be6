/* Just enough of the lexical rules of PostgreSQL and Flink to tell code from strings, quoted names and
 * comments. */
#include "harness/core/sql_tokens.h"

#include <ctype.h>
#include <string.h>

bool assay_sql_is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

size_t assay_sql_name_length(const char *text)
{
    size_t length = 0;
    while (assay_sql_is_word_byte(text[length]))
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
    size_t tag_length = 1 + assay_sql_name_length(at + 1);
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
    if (*at == '\'' || *at == '"' || *at == '`')
        return past_quoted(at, false);
    if (*at == '$')
        return past_dollar_quoted(at);
    if (!assay_sql_is_word_byte(*at))
        return at + 1;
    while (assay_sql_is_word_byte(*at) || *at == '$')
        at++;
    return at;
}

Token assay_sql_token(const char *from)
{
    while (isspace((unsigned char)*from) || strncmp(from, "--", 2) == 0 || strncmp(from, "/*", 2) == 0)
        from = past_token(from);
    return (Token){from, *from ? past_token(from) - from : 0};
}

Token assay_sql_token_after(Token token)
{
    return assay_sql_token(token.start + token.length);
}

bool assay_sql_is_keyword(Token token, const char *keyword)
{
    return token.length == strlen(keyword) && strncasecmp(token.start, keyword, token.length) == 0;
}

void assay_sql_quote(const char *text, char quote, Buffer *out)
{
    assay_buffer_append(out, &quote, 1);
    for (; *text; text++) {
        assay_buffer_append(out, &quote, *text == quote);
        assay_buffer_append(out, text, 1);
    }
    assay_buffer_append(out, &quote, 1);
}

char *assay_sql_unquote(Token token)
{
    bool quoted = token.length > 1 && strchr("'\"`", *token.start);
    Buffer text = {0};
    for (const char *at = token.start + quoted; at < token.start + token.length - quoted; at++) {
        assay_buffer_append(&text, at, 1);
        at += quoted && *at == *token.start;
    }
    return assay_buffer_take(&text);
}

int assay_sql_line(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}
