/* A checked pipeline: the operators that will run. */
#pragma once

#include "ops/operator.h"

typedef struct {
    const char *name, *value;
} Param;

struct IsoPlan {
    Heap heap;
    const char *name;
    int parallelism;       /* 0: not given */
    int64_t checkpoint_ms; /* 0: not given */
    uint64_t fingerprint;  /* of the nodes: equal plans can restore each other's checkpoints */
    ISO_LIST(Param) params;
    ISO_LIST(Operator *) operators; /* by id */
    int stages;                     /* the highest `stage` */
    const char *explanation;
    const char *nodes;   /* as JSON text, for an export */
    Operator **elements; /* the last operator of each node */
};

/* prune.c: lists the operators that lead to the sinks, and works out which columns each must produce. */
void iso_plan_prune(IsoPlan *plan, Operator *const *sinks, size_t count);

/* updates.c: after pruning. */
void iso_plan_track_updates(IsoPlan *plan);

/* late_rows.c: after that. */
void iso_plan_admit_late_rows(IsoPlan *plan);

/* limits.c: after pruning. */
void iso_plan_push_limits(IsoPlan *plan);

/* routes.c: once every operator with state is known. It also counts the stages. */
void iso_plan_choose_routes(IsoPlan *plan);

/* Whether the input has at most one live row for each key, which one thread retracts before it replaces it.
 */
bool iso_key_is_unique(const Input *input);

/* explain.c */
const char *iso_plan_describe(const IsoPlan *plan);
