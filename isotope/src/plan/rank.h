/* Keeps the first n rows of each partition, in an order. Its columns are its input's. */
#pragma once

#include "plan/node.h"

/* Null sorts lowest. */
typedef struct {
    int column;
    bool descending;
} SortKey;

typedef ISO_LIST(SortKey) SortKeys;

typedef enum {
    RANK_ROWS,
    RANK_WITH_TIES,
    RANK_FIRST, /* a deduplication, by one column or else by arrival; n is 1 */
    RANK_LAST,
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

    Ties ties;
    bool emits_first;    /* a key's first row is emitted for good, and only the key is kept */
    int closing_column;  /* a partition key whose passing ends the partition, or -1 */
    int settling_column; /* for updating input: one whose passing means that a row is final, or -1 */
} RankNode;

extern const NodeType iso_rank_node;
