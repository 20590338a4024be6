/* A parsed SQL expression, before names and types are known. */
#pragma once

#include "expr/lexer.h"
#include "value/type.h"

#define SYNTAX_MAX_NESTING 200
#define SYNTAX_MAX_HEIGHT 2000

typedef enum {
    SYNTAX_COLUMN,
    SYNTAX_LITERAL,
    SYNTAX_CALL, /* operators too, and special forms such as CASE */
    SYNTAX_CAST,
    SYNTAX_SUBQUERY, /* named "VALUE", "EXISTS", or the comparison that its argument has with SOME row */
} SyntaxKind;

/* What an aggregate is told to do with nulls. ABSENT ON NULL ignores them, and NULL ON NULL respects them. */
typedef enum {
    NULLS_UNSAID,
    NULLS_IGNORED,
    NULLS_RESPECTED,
} NullTreatment;

typedef struct Syntax Syntax;

/* Shorthands such as BETWEEN share an operand between several calls, so this is a graph, not a tree. */
struct Syntax {
    SyntaxKind kind;
    const Token *token; /* where it stands; may be NULL */
    const char *name;   /* a column's as written, a function's in upper case */
    const char *qualifier;
    Type type; /* of a literal or a cast */
    Value value;
    ISO_LIST(Syntax *) args;
    bool distinct, star;         /* COUNT(DISTINCT x), COUNT(*) */
    NullTreatment nulls;         /* IGNORE NULLS */
    Syntax *filter;              /* FILTER (WHERE ...) */
    const struct Query *query;   /* of a subquery */
    const struct OverSpec *over; /* OVER (...) */
    int height;

    /* So that a shared operand is bound, or visited, once. */
    struct Expr *bound;
    unsigned bound_in, visited_in;
};

Syntax *iso_parse_expression(const char *text);
Type iso_parse_type(const char *text);

/* The first part, the whole included, for which `test` holds; or NULL. It does not enter subqueries. */
Syntax *iso_syntax_find(Syntax *syntax, bool (*test)(Syntax *part, void *context), void *context);
