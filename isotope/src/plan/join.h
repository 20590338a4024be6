/* Joins two streams. Its columns from FIRST_COLUMN on are the left input's, then the right's; a semi or an
 * anti join has the right's only for its condition.
 *
 * Every row has a key and a span of time, and meets the rows of the other side whose key is equal and whose
 * span overlaps. That covers plain joins (an endless span), joins on windows, interval joins, and a time to
 * live. */
#pragma once

#include "plan/node.h"

typedef enum {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_RIGHT,
    JOIN_FULL,
    JOIN_SEMI,
    JOIN_ANTI
} JoinKind;

enum {
    LEFT,
    RIGHT
};

/* When a row is emitted with nulls for the other side. */
typedef enum {
    ALONE_NEVER,
    ALONE_IF_UNMATCHED,
    ALONE_IF_MATCHED
} Alone;

/* Expressions here read the side's own input. */
typedef struct {
    int first_output;
    Alone alone;
    ExprList keys;
    Expr *low, *high; /* the ends of a row's span, or NULL */
    Timing horizon;   /* a row is freed once this has passed its `high` */
    int64_t slack;    /* in an interval join: how late a row may be before its results would be late too */
    int family;       /* of the result's times that come from this side */
} JoinInput;

typedef struct {
    Node base;
    JoinKind kind;
    Expr *condition; /* may be NULL */
    Expr *from,
        *to; /* a pipeline's interval: times of the left row, between which the right's event time lies */
    Expr *right_time;
    bool finds_spans; /* as in Flink, bounds on times in the condition make it an interval join */

    JoinInput sides[2];
    size_t strict_keys; /* so many come first, and match no null */
    Expr *rest;         /* of the condition, or NULL */
    int time_key;       /* the key that is also the span, or -1 */
    bool is_interval;
    bool waits; /* an unmatched row is emitted when it is freed, so that nothing is ever retracted */
} JoinNode;

extern const NodeType iso_join_node;

/* Unfinished. */
JoinNode *iso_join_begin(const char *place, JoinKind kind, const Node *left, const Node *right);
const Node *iso_join_new(const char *place, JoinKind kind, const Node *left, const Node *right,
                         Expr *condition);

static inline bool iso_join_emits_pairs(JoinKind kind)
{
    return kind < JOIN_SEMI;
}

/* The side that all of an expression's columns are on, or -1. */
int iso_join_side_of(const JoinNode *join, const Expr *expr);

/* An expression over one side's columns of the join, as one over that input. */
Expr *iso_join_move_down(const JoinNode *join, int port, Expr *expr);

/* For `derive`: lays out the columns and finds the keys. Returns the other conjuncts of the condition. */
ExprList iso_join_derive_keys(JoinNode *join);

/* For the end of `derive`. The rest of the condition is only a filter, unless state counts what has met it.
 */
void iso_join_derive_meaning(JoinNode *join, bool counts_matches);

/* NULL for none. */
Expr *iso_join_conjunction(ExprList conjuncts);

/* join_time.c: finds the spans, takes the conditions that they stand for out of `conjuncts`, and works out
 * what remains known of the result's times. */
void iso_join_derive_time(JoinNode *join, ExprList *conjuncts);
