/* Where rows leave a plan. It writes its input's columns from FIRST_COLUMN on. */
#pragma once

#include "io/external.h"
#include "plan/node.h"

typedef struct {
    Node base;
    const TableWriter *writer;
} SinkNode;

extern const NodeType iso_sink_node;

const Node *iso_sink_new(const char *place, const Node *input, const TableWriter *writer);
