/* Splits a SQL expression into tokens. */
#include "expr/lexer.h"

#include <string.h>

#define DIGITS "0123456789"

static bool is_word_byte(char c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
           c & 0x80;
}

/* Inside quotes, two of them stand for one. */
static const char *lex_quoted(const char *at, Token *token)
{
    char quote = *at;
    const char *end = at + 1;
    while (*end != quote || end[1] == quote) {
        if (!*end)
            iso_raise(ISO_ERROR_PLAN, "the %c at position %d is never closed", quote, token->position);
        end += *end == quote ? 2 : 1;
    }
    char *text = iso_alloc_zero(end - at);
    token->text = text;
    token->kind = quote == '`' ? TOKEN_QUOTED : TOKEN_STRING;
    for (at++; at < end; at += *at == quote ? 2 : 1)
        *text++ = *at;
    return end + 1;
}

static const char *skip_number(const char *at)
{
    at += strspn(at, DIGITS);
    if (*at == '.')
        at += 1 + strspn(at + 1, DIGITS);
    if ((*at | 0x20) != 'e')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return strspn(exponent, DIGITS) ? exponent + strspn(exponent, DIGITS) : at;
}

static const char *skip_symbol(const char *at, int position)
{
    static const char *const pairs[] = {"<=", ">=", "<>", "!=", "||"};
    for (size_t i = 0; i < ISO_LENGTH(pairs); i++)
        if (strncmp(at, pairs[i], 2) == 0)
            return at + 2;
    if (strncmp(at, "==", 2) == 0)
        iso_raise(ISO_ERROR_PLAN, "unexpected == at position %d; SQL compares with one =", position);
    if (*at == '"')
        iso_raise(ISO_ERROR_PLAN, "unexpected \" at position %d; write text as 'text' and a name as `name`",
                  position);
    if (!strchr("+-*/%=<>(),.", *at))
        iso_raise(ISO_ERROR_PLAN, "unexpected %c at position %d%s", *at, position,
                  *at == '&' || *at == '|' || *at == '!' ? "; SQL has AND, OR and NOT" : "");
    return at + 1;
}

static const char *skip_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, "--", 2) != 0)
            return at;
        at += strcspn(at, "\n");
    }
}

const Token *iso_lex(const char *text)
{
    ISO_LIST(Token) tokens = {0};
    for (const char *at = skip_space(text); *at; at = skip_space(at)) {
        Token token = {.position = (int)(at - text) + 1};
        const char *start = at;
        if (*at == '\'' || *at == '`') {
            at = lex_quoted(at, &token);
        } else if (strspn(at + (*at == '.'), DIGITS)) {
            token.kind = TOKEN_NUMBER;
            at = skip_number(at);
        } else if (is_word_byte(*at)) {
            token.kind = TOKEN_WORD;
            while (is_word_byte(*at))
                at++;
        } else {
            token.kind = TOKEN_SYMBOL;
            at = skip_symbol(at, token.position);
        }
        if (!token.text)
            token.text = iso_format("%.*s", (int)(at - start), start);
        ISO_APPEND(tokens, token);
    }
    ISO_APPEND(tokens, (Token){TOKEN_END, "", (int)strlen(text) + 1});
    return tokens.items;
}
