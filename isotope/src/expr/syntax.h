/* A parsed SQL expression, before names and types are known. */
#pragma once

#include "value/type.h"

#define SYNTAX_MAX_NESTING 200
#define SYNTAX_MAX_HEIGHT 2000

typedef enum {
    SYNTAX_COLUMN,
    SYNTAX_LITERAL,
    SYNTAX_CALL, /* operators too, and special forms such as CASE */
    SYNTAX_CAST,
} SyntaxKind;

typedef struct Syntax Syntax;

/* Shorthands such as BETWEEN share an operand between several calls, so this is a graph, not a tree. */
struct Syntax {
    SyntaxKind kind;
    const char *name; /* a column's as written, a function's in upper case */
    const char *qualifier;
    Type type; /* of a literal or a cast */
    Value value;
    ISO_LIST(Syntax *) args;
    bool distinct, star; /* COUNT(DISTINCT x), COUNT(*) */
    Syntax *filter;      /* FILTER (WHERE ...) */
    int height;
    struct Expr *bound; /* so that a shared operand is bound once */
};

Syntax *iso_parse_expression(const char *text);
Type iso_parse_type(const char *text);
