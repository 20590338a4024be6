/* Splits a SQL expression into tokens. */
#pragma once

#include "base/heap.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,   /* a keyword or a name */
    TOKEN_QUOTED, /* a name in backticks */
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; /* without quotes */
    int position;     /* from 1 */
} Token;

/* The tokens, ending in TOKEN_END. */
const Token *iso_lex(const char *text);
