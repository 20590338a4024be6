/* Keeps the first n rows of each partition, in an order. Its columns are its input's, and then perhaps the
 * row's number. */
#pragma once

#include "plan/node.h"

typedef struct {
    int column;
    bool descending;
    bool nulls_high; /* or else a null is the lowest value */
} SortKey;

typedef ISO_LIST(SortKey) SortKeys;

typedef enum {
    RANK_ROWS,
    RANK_WITH_TIES,
    RANK_FIRST, /* a deduplication, by one column, and then n is 1; or else by arrival */
    RANK_LAST,
    RANK_DENSE, /* the rows that have the first n values */
} RankRule;

/* How rows that the sort keys do not tell apart are ordered. */
typedef enum {
    TIES_BY_VALUE, /* by their columns, ascending: arrival would depend on the threads */
    TIES_EARLIER_FIRST,
    TIES_LATER_FIRST,
    TIES_KEPT,
} Ties;

typedef struct {
    Node base;
    ColumnList partition;
    SortKeys order;
    int64_t n;
    RankRule rule;
    bool numbered;
    bool final; /* only what stands at the end of the input counts */

    Ties ties;
    bool emits_first;    /* a key's first row is emitted for good, and only the key is kept */
    bool waits;          /* a partition is emitted once, when it closes or the input ends */
    int closing_column;  /* a partition key whose passing ends the partition, or -1 */
    int settling_column; /* for updating input: one whose passing means that a row is final, or -1 */
} RankNode;

extern const NodeType iso_rank_node;

/* For `derive`, where only the columns of one family of times are emitted before the watermark passes them.
 */
void iso_node_keep_family(Node *node, Timing awaited);
