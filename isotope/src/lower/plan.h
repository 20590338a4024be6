/* A checked pipeline or script: the operators that will run. */
#pragma once

#include "ops/operator.h"
#include "plan/plan.h"

/* One job of the logical plan. */
struct IsoPlan {
    Heap heap; /* of the first job, for all of them */
    const LogicalPlan *logical;
    const IsoPlan *next;
    uint64_t fingerprint;

    NodeList nodes;                 /* each after its inputs */
    NodeMap lowered;                /* the last operator of each, by its address */
    ISO_LIST(Operator *) operators; /* by id */
    int stages;                     /* the highest `stage` */
    bool fans_out; /* rows may be multiplied before they first reach an operator with state */

    /* Only in the first job. */
    const char *explanation, *warnings, *json;
};

/* lower.c: makes the operators, and runs the passes below in their order. */
void iso_plan_lower(IsoPlan *plan, NodeList sinks);

/* prune.c: lists the operators that lead to the sinks, and works out which columns each must produce. */
void iso_plan_prune(IsoPlan *plan, Operator *const *sinks, size_t count);

/* updates.c */
void iso_plan_track_updates(IsoPlan *plan);

/* late_rows.c */
void iso_plan_admit_late_rows(IsoPlan *plan);

/* limits.c */
void iso_plan_push_limits(IsoPlan *plan);

/* routes.c: once every operator with state is known. It also counts the stages. */
void iso_plan_choose_routes(IsoPlan *plan);

/* Whether the input has at most one live row for each key, which one thread retracts before it replaces it.
 */
bool iso_key_is_unique(const Input *input);

/* explain.c */
void iso_plan_describe(IsoPlan *plan, Buffer *out);
