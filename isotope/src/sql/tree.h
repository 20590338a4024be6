/* A parsed query, before names and types are known. */
#pragma once

#include "expr/syntax.h"
#include "format/options.h"
#include "plan/join.h"

typedef struct Query Query;
typedef struct From From;

typedef ISO_LIST(Syntax *) SyntaxList;
typedef ISO_LIST(const Token *) NameList;

typedef struct {
    Syntax *value;
    bool descending;
    bool nulls_first; /* unless it is written, a null is lowest */
} OrderItem;

typedef ISO_LIST(OrderItem) OrderItems;

typedef struct {
    enum {
        EDGE_PRECEDING,
        EDGE_CURRENT_ROW,
        EDGE_FOLLOWING
    } side;
    Syntax *distance; /* NULL: unbounded, or the current row */
} FrameEdge;

/* Without a frame, it holds the default: RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW. */
typedef struct OverSpec {
    const Token *token;
    const Token *base; /* the name of a window that it builds on */
    SyntaxList partition;
    OrderItems order;
    bool has_frame, by_rows;
    FrameEdge from, to;
} OverSpec;

/* An argument of a table function. It has one of `table`, `descriptor` and `value`, or is DEFAULT. */
typedef struct {
    const Token *token;
    const Token *parameter; /* the name before =>, or NULL */
    const From *table;
    SyntaxList partition; /* of the table */
    NameList descriptor;
    Syntax *value;
} TableArgument;

typedef struct {
    const Token *name;
    ISO_LIST(TableArgument) arguments;
} TableCall;

typedef enum {
    FROM_TABLE,
    FROM_QUERY,
    FROM_JOIN,
    FROM_UNNEST,
    FROM_FUNCTION,
    FROM_MATCH,
} FromKind;

struct From {
    FromKind kind;
    const Token *token;
    const Token *alias;
    NameList column_aliases;

    NameList name;      /* of a table: up to three parts */
    OptionList options; /* from a hint */
    Syntax *as_of;      /* FOR SYSTEM_TIME AS OF */

    const Query *query;
    bool lateral;

    const From *left, *right; /* of a join; `left` is also what a pattern reads */
    JoinKind join;
    bool natural;
    NameList using;
    Syntax *condition;

    Syntax *collection;
    bool with_ordinality;

    TableCall call;
    const struct MatchSpec *match;
};

typedef struct {
    Syntax *value; /* `star` is set in * and in t.* */
    const Token *alias;
} SelectItem;

typedef struct {
    const Token *name;
    const OverSpec *spec;
} NamedWindow;

typedef ISO_LIST(SyntaxList) GroupingSets;

typedef struct {
    bool distinct;
    ISO_LIST(SelectItem) items;
    const From *from;
    Syntax *where, *having, *qualify;
    GroupingSets groups; /* ROLLUP and CUBE are spelt out. A plain GROUP BY is one set */
    ISO_LIST(NamedWindow) windows;
} Select;

typedef struct {
    const Token *name;
    NameList columns;
    const Query *query;
} NamedQuery;

typedef enum {
    QUERY_SELECT,
    QUERY_VALUES,
    QUERY_UNION,
    QUERY_INTERSECT,
    QUERY_EXCEPT,
    QUERY_NESTED, /* in parentheses, with clauses of its own */
} QueryKind;

struct Query {
    QueryKind kind;
    const Token *token;
    ISO_LIST(NamedQuery) with;

    Select select;
    ISO_LIST(SyntaxList) rows;
    ISO_LIST(const Query *) operands;
    bool all;

    OrderItems order;
    int64_t offset, limit; /* a limit of -1 is none */
};
