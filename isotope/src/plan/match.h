/* Finds a pattern in the rows of each partition, in order of time: MATCH_RECOGNIZE. Its columns from
 * FIRST_COLUMN on are its keys, the time at which a match became certain, and its measured values. */
#pragma once

#include "plan/measure.h"
#include "plan/rank.h"

#define MATCH_MAX_VARIABLES 200
#define MATCH_UNBOUNDED INT64_MAX
#define MATCH_ANY_VARIABLE (-1)

typedef enum {
    MATCH_FIRST,
    MATCH_LAST,
    MATCH_AGGREGATE,
} MatchValueKind;

/* Something that is read from the rows of one variable, or of all. */
typedef struct {
    MatchValueKind kind;
    int variable;
    Expr *expr;       /* of the row that is `offset` from the first or last. It cannot fail */
    int64_t offset;   /* it is null if there is no such row */
    MeasureCall call; /* of an aggregate. Only the variable's rows can make its argument fail */
} MatchValue;

typedef struct {
    const char *name;
    int64_t least, most; /* rows */
    bool greedy;         /* the next variable cannot start on a row that fits this one */
    Expr *condition;     /* its column c is the node's value c. NULL: any row fits */
    int first_value, end_value;
} MatchVariable;

/* Where the next match may start. */
typedef enum {
    SKIP_TO_NEXT_ROW,
    SKIP_PAST_LAST_ROW,
    SKIP_TO_FIRST,
    SKIP_TO_LAST,
} MatchSkip;

typedef struct {
    Node base;
    ExprList keys;
    Expr *time;     /* in milliseconds. Without a timing, rows wait for the end of the input */
    SortKeys order; /* of the rows of one time */
    ISO_LIST(MatchVariable) variables;
    ISO_LIST(MatchValue) values;
    int measured;   /* how many of the values, from the first, are columns */
    int64_t within; /* a match is shorter than this; 0: no limit */
    MatchSkip skip;
    int skip_variable;

    Timing timing;   /* of `time` */
    bool by_arrival; /* that is processing time, so no row waits */
} MatchNode;

extern const NodeType iso_match_node;

static inline Type iso_match_value_type(const MatchValue *value)
{
    return value->kind == MATCH_AGGREGATE ? value->call.measure.result : iso_type_nullable(value->expr->type);
}

static inline int iso_match_time_column(const MatchNode *node)
{
    return FIRST_COLUMN + (int)node->keys.count;
}

static inline int iso_match_value_column(const MatchNode *node, int value)
{
    return iso_match_time_column(node) + 1 + value;
}
