/* Tries stock with and without JIT and parallel workers, since either can cost more than it gains. */
#include "harness/spatial/tuning.h"

#include <math.h>

/* One execution of a short query is too noisy to choose by, so the trials repeat while they are cheap. */
#define ROUNDS 3
#define BUDGET_MS 1500

static const struct {
    const char *jit;
    bool serial;
    double below_ms; /* tried only on a query that is faster than this */
} CANDIDATES[] = {
    {"off", false, INFINITY},
    {"on", false, INFINITY},
    {"off", true, 300}, /* Starting workers takes tens of milliseconds. */
};

static bool apply(PGconn *db, size_t candidate, const char *workers, Error *error)
{
    return assay_db_set(db, "jit", CANDIDATES[candidate].jit, error) &&
           assay_db_set(db, "max_parallel_workers_per_gather", CANDIDATES[candidate].serial ? "0" : workers,
                        error);
}

bool assay_tuning_choose(PGconn *db, const Statement *statement, Plan *best, Error *error)
{
    OWNED char *workers = assay_db_value(db, "SHOW max_parallel_workers_per_gather", NULL, error);
    if (!workers)
        return false;
    size_t chosen = 0;
    double spent_ms = 0;
    for (int round = 0; round < ROUNDS && spent_ms < BUDGET_MS; round++) {
        for (size_t i = 0; i < COUNT_OF(CANDIDATES); i++) {
            if (best->execution_ms >= CANDIDATES[i].below_ms)
                continue;
            Plan plan = assay_plan_none();
            if (!apply(db, i, workers, error) || !assay_session_explain(db, statement, false, &plan, error))
                return false;
            spent_ms += plan.execution_ms;
            if (plan.execution_ms >= best->execution_ms) {
                assay_plan_free(&plan);
                continue;
            }
            assay_plan_free(best);
            *best = plan;
            chosen = i;
        }
    }
    return apply(db, chosen, workers, error) && assay_session_prepare(db, statement, error);
}
