/* What a front end makes of a pipeline or a script. */
#pragma once

#include "expr/session.h"
#include "plan/node.h"

typedef struct {
    NodeList sinks;
    uint64_t fingerprint;   /* of a pipeline's text, which is all that a checkpoint of format 1 knows of it */
    const Session *session; /* as it was at a script's statement, for the rewrites and the lowering */
} LogicalJob;

typedef struct {
    const char *name;
    int parallelism;       /* 0: not given */
    int64_t checkpoint_ms; /* 0: not given */
    ISO_LIST(IsoParam) params;
    ISO_LIST(LogicalJob) jobs; /* each runs when the one before it has ended */
    const char *script;        /* a SQL script, with its parameters applied; NULL for a pipeline */
} LogicalPlan;
