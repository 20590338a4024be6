/* Binds ORDER BY, LIMIT and OFFSET. */
#pragma once

#include "plan/node.h"

typedef struct {
    int column;
    bool descending, nulls_first;
} OrderKey;

typedef ISO_LIST(OrderKey) OrderKeys;

/* The same columns. A limit of -1 is none. Only with `shows` does the order itself matter, and then no more
 * than projections stand between the result and its sink. */
const Node *iso_order_bind(const char *place, const Node *input, OrderKeys keys, int64_t offset,
                           int64_t limit, bool shows);

/* For batch mode: the rows that stand when an updating input has ended, as inserts. */
const Node *iso_final_rows(const char *place, const Node *input);
