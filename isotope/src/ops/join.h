/* A symmetric hash join, of rows with keys and spans as plan/join.h describes them. The span of a late row
 * starts where its own watermark has put it, so it meets just the rows that are sure to be there still,
 * whenever the threads freed the others. */
#pragma once

#include "ops/filter.h"
#include "plan/join.h"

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
    Expr *condition;    /* beyond the keys, over the output's columns; may be NULL */
    size_t strict_keys; /* so many come first, and match no null */
    bool emits_pairs;
    bool waits; /* an unmatched row is emitted when it is freed, so that nothing is ever retracted */

} JoinOperator;

extern const OperatorType iso_join_operator;
