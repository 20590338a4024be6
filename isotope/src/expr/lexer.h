/* Splits SQL into tokens: a pipeline's expression, or a whole script. */
#pragma once

#include "base/heap.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,   /* a keyword or a name */
    TOKEN_QUOTED, /* a name in backticks */
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SYMBOL, /* the two ends of a hint too */
} TokenKind;

/* Turns a position in a script into its file, line and column. */
typedef struct Locator Locator;
struct Locator {
    const char *(*name)(const Locator *locator, int position);
};

typedef struct {
    TokenKind kind;
    int position;           /* from 1 */
    const char *text;       /* without quotes */
    const Locator *locator; /* NULL outside a script */
} Token;

/* The tokens, ending in TOKEN_END. Only a script has a locator. */
const Token *iso_lex(const char *text, const Locator *locator);

/* Such as "job.sql:3:14", or NULL outside a script. */
const char *iso_token_place(const Token *token);

/* Makes messages start with the token's place, if it has one. */
void iso_token_point(const Token *token);

/* Points at the token, and returns what a message must add to find it: " at position 7", or nothing. */
const char *iso_token_at(const Token *token);
