/* Groups rows. Its columns from FIRST_COLUMN on are its keys, then its measures. No rows give no group. */
#pragma once

#include "plan/measure.h"

typedef enum {
    GROUPS_UPDATE,  /* each change is emitted */
    GROUPS_WINDOW,  /* a group is emitted once, when the watermark passes `time_key` */
    GROUPS_SESSION, /* the first two keys are the bounds of sessions, which merge */
} GroupMode;

typedef struct {
    Node base;
    ExprList keys;
    MeasureCalls measures;

    GroupMode mode;
    int time_key;  /* whose passing ends a group, or -1. If its timing trails, late rows are left out */
    Timing timing; /* of that key */
} AggregateNode;

extern const NodeType iso_aggregate_node;

/* The distinct rows of the columns from FIRST_COLUMN on. */
const Node *iso_distinct_new(const char *place, const Node *input);

/* Whether a key follows from the end of its window: by a constant, or as its last instant. */
bool iso_aggregate_derives_key(const AggregateNode *node, size_t key);
