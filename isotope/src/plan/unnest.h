/* Repeats each row for each element of an ARRAY or a MULTISET, or each entry of a MAP. Its columns are its
 * input's; then the element, or the key and the value; then the position, from 1. */
#pragma once

#include "plan/node.h"

typedef struct {
    Node base;
    Expr *collection; /* or a BIGINT, which only says how many copies there are */
    bool keeps_empty; /* a row without elements is emitted once, with nulls */
} UnnestNode;

extern const NodeType iso_unnest_node;

const Node *iso_unnest_new(const char *place, const Node *input, Expr *collection, bool keeps_empty);
