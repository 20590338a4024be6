/* Splits SQL into tokens. */
#include "expr/lexer.h"

#include <string.h>

#include "base/arena.h"

#define DIGITS "0123456789"

const char *iso_token_place(const Token *token)
{
    return token && token->locator ? token->locator->name(token->locator, token->position) : NULL;
}

void iso_token_point(const Token *token)
{
    if (token && token->locator)
        iso_error_place(iso_token_place(token));
}

const char *iso_token_at(const Token *token)
{
    iso_token_point(token);
    return token->locator ? "" : iso_format(" at position %d", token->position);
}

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
            iso_raise(ISO_ERROR_PLAN, "the %c%s is never closed", quote, iso_token_at(token));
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

static const char *skip_symbol(const char *at, const Token *token, bool in_hint)
{
    static const char *const longer[] = {"<=", ">=", "<>", "!=", "||", "=>", "/*+"};

    for (size_t i = 0; i < ISO_LENGTH(longer); i++)
        if (strncmp(at, longer[i], strlen(longer[i])) == 0)
            return at + strlen(longer[i]);
    if (in_hint && strncmp(at, "*/", 2) == 0)
        return at + 2;
    if (strncmp(at, "==", 2) == 0)
        iso_raise(ISO_ERROR_PLAN, "unexpected ==%s; SQL compares with one =", iso_token_at(token));
    if (*at == '"')
        iso_raise(ISO_ERROR_PLAN, "unexpected \"%s; write text as 'text' and a name as `name`",
                  iso_token_at(token));
    if (!strchr(token->locator ? "+-*/%=<>(),.[]:;{}?|^" : "+-*/%=<>(),.[]:", *at))
        iso_raise(ISO_ERROR_PLAN, "unexpected %c%s%s", *at, iso_token_at(token),
                  *at == '&' || *at == '|' || *at == '!' ? "; SQL has AND, OR and NOT" : "");
    return at + 1;
}

static const char *skip_space(const char *text, const char *at, const Locator *locator)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        if (strncmp(at, "\xc2\xa0", 2) == 0) { /* a no-break space, as text from a web page has */
            at += 2;
        } else if (strncmp(at, "--", 2) == 0 || (locator && strncmp(at, "//", 2) == 0)) {
            at += strcspn(at, "\r\n");
        } else if (strncmp(at, "/*", 2) == 0 && at[2] != '+') {
            const char *end = strstr(at + 2, "*/");

            if (!end)
                iso_raise(ISO_ERROR_PLAN, "the comment%s is never closed",
                          iso_token_at(&(Token){.position = (int)(at - text) + 1, .locator = locator}));
            at = end + 2;
        } else {
            return at;
        }
    }
}

const Token *iso_lex(const char *text, const Locator *locator)
{
    ISO_LIST(Token) tokens = {0};
    Arena *texts = ISO_NEW(Arena);
    bool in_hint = false;

    for (const char *at = skip_space(text, text, locator); *at; at = skip_space(text, at, locator)) {
        Token token = {.position = (int)(at - text) + 1, .locator = locator};
        const char *start = at;

        if (*at == '\'' || *at == '`') {
            at = lex_quoted(at, &token);
        } else if (strspn(at + (*at == '.'), DIGITS)) {
            token.kind = TOKEN_NUMBER;
            at = skip_number(at);
        } else if (is_word_byte(*at)) {
            token.kind = TOKEN_WORD;
            while (is_word_byte(*at) && strncmp(at, "\xc2\xa0", 2) != 0)
                at++;
            at += (*start | 0x20) == 'u' && strncmp(start + 1, "&'", 2) == 0; /* U&'\0061' */
        } else {
            token.kind = TOKEN_SYMBOL;
            at = skip_symbol(at, &token, in_hint);
            in_hint = in_hint ? strncmp(start, "*/", 2) != 0 : at - start == 3;
        }
        if (!token.text) {
            char *copy = iso_arena_alloc(texts, at - start + 1);

            *(char *)mempcpy(copy, start, at - start) = '\0';
            token.text = copy;
        }
        ISO_APPEND(tokens, token);
    }
    ISO_APPEND(tokens, (Token){TOKEN_END, (int)strlen(text) + 1, "", locator});
    return tokens.items;
}
