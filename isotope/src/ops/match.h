/* MATCH_RECOGNIZE: holds rows until the watermark has put them in order, and looks for the pattern in them.
 */
#pragma once

#include "ops/operator.h"
#include "plan/match.h"

/* Its input has the columns of its node's input first, and then those that are named here. */
typedef struct {
    Operator base;
    int time_column;
    SortKeys order;
    int *value_columns; /* per value of the node that is no aggregate */
    Layout output_key;

    Layout stored;
} MatchOperator;

extern const OperatorType iso_match_operator;

static inline const MatchNode *iso_match_node_of(const MatchOperator *op)
{
    return (const MatchNode *)op->base.node;
}

/* False for a measured value that nobody reads. */
static inline bool iso_match_needs_value(const MatchOperator *op, int value)
{
    const MatchNode *node = iso_match_node_of(op);

    return value >= node->measured || op->base.needed[iso_match_value_column(node, value)];
}
