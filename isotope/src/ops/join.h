/* A symmetric hash join. Every row has a span of time, and meets the rows of the other side whose key is
 * equal and whose span overlaps. That covers plain joins (an endless span), joins on windows, interval joins,
 * and stateTtl (a span of processing time). The span of a late row starts where its own watermark has put it,
 * so it meets just the rows that are sure to be there still, whenever the threads freed the others. */
#pragma once

#include "ops/filter.h"

/* When a row is emitted with nulls for the other side. */
typedef enum {
    ALONE_NEVER,
    ALONE_IF_UNMATCHED,
    ALONE_IF_MATCHED
} Alone;

typedef struct {
    Alone alone;
    int low_column, high_column;    /* of the input, or -1 */
    Timing horizon;                 /* a row is freed once this has passed its `high` */
    Timing low;                     /* of `low_column`, before `guard` */
    FilterOperator *guard;          /* if rows may be late: drops those whose results would be late too */
    int family;                     /* of the result's times that `guard` is there for */
    int first_output, output_count; /* where the input's columns from FIRST_COLUMN on are in the output */
    Layout stored, output;          /* the same fields, as columns of the input and of the output */
} JoinSide;

typedef struct {
    Operator base;
    JoinSide sides[2];
    Expr *condition; /* beyond the keys, over the output's columns; may be NULL */
    bool emits_pairs;
    bool waits; /* an unmatched row is emitted when it is freed, so that nothing is ever retracted */
    int64_t ttl;
} JoinOperator;

extern const OperatorType iso_join_operator;
