/* What the rest of a pipeline makes of each node's rows. */
#pragma once

#include "plan/node.h"

typedef struct {
    bool *columns;  /* that anything reads: a ranking breaks its ties by these */
    bool order;     /* a ranking depends on the order of the rows */
    bool session;   /* their event time is that of a session */
    bool ungrouped; /* they reach something other than an aggregation */
} Usage;

typedef struct {
    NodeList nodes; /* each after its inputs */
    NodeMap usages;
} PlanUsage;

/* An input of an interval join that leaves out the rows that are too late for what follows the join. */
typedef struct {
    const char *place;
    int port;
} GuardedInput;

typedef ISO_LIST(GuardedInput) GuardedInputs;

PlanUsage iso_usage_find(NodeList sinks);
Usage *iso_usage_of(PlanUsage *plan, const Node *node);
