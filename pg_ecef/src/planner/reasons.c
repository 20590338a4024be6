/* Says why a query on positions was left to PostgreSQL: in EXPLAIN, and at the log level debug1. */
#include "planner/planner.h"

#include "commands/explain.h"
#include "executor/executor.h"
#include "tcop/tcopprot.h"

/* The outcome for the highest part of one query level. */
typedef struct Reason {
    const PlannerInfo *root;
    const RelOptInfo *rel;
    char *text; /* NULL once a node has taken that part */
} Reason;

typedef struct Explaining {
    ExplainState *state;
    const char *source;
    MemoryContext memory;
    const PlannerGlobal *statement; /* functions plan others */
    List *reasons;
} Explaining;

static Explaining *explaining;
static ExplainOneQuery_hook_type previous_explain_hook;
static ExecutorEnd_hook_type previous_end_hook;

static Reason *find_reason(const PlannerInfo *root)
{
    ListCell *cell;

    foreach (cell, explaining ? explaining->reasons : NIL)
        if (((Reason *)lfirst(cell))->root == root)
            return lfirst(cell);
    return NULL;
}

void ecef_reasons_note(PlannerInfo *root, const RelOptInfo *rel, const char *part, const char *problem)
{
    if (problem)
        ereport(DEBUG1, errmsg_internal("pg_ecef leaves the %s to PostgreSQL: %s", part, problem));
    if (explaining && !explaining->statement)
        explaining->statement = root->glob;
    if (!explaining || explaining->statement != root->glob)
        return;

    MemoryContext caller = MemoryContextSwitchTo(explaining->memory);
    Reason *reason = find_reason(root);

    if (!reason)
        explaining->reasons = lappend(explaining->reasons, reason = palloc(sizeof *reason));
    *reason = (Reason){root, rel,
                       psprintf("the %s (%s)", part, problem ? problem : "another plan has a lower cost")};
    MemoryContextSwitchTo(caller);
}

void ecef_reasons_note_plan(PlannerInfo *root, const RelOptInfo *rel)
{
    Reason *reason = find_reason(root);

    if (reason && reason->rel == rel)
        reason->text = NULL;
}

static void explain_as_usual(Query *query, int options, IntoClause *into, ExplainState *state,
                             const char *source, ParamListInfo parameters, QueryEnvironment *environment)
{
#if PG_VERSION_NUM >= 170000
    standard_ExplainOneQuery(query, options, into, state, source, parameters, environment);
#else
    BufferUsage before = pgBufferUsage, used = {0};
    instr_time start, time;

    INSTR_TIME_SET_CURRENT(start);
    PlannedStmt *plan = pg_plan_query(query, source, options, parameters);
    INSTR_TIME_SET_CURRENT(time);
    INSTR_TIME_SUBTRACT(time, start);
    BufferUsageAccumDiff(&used, &pgBufferUsage, &before);
    ExplainOnePlan(plan, into, state, source, parameters, environment, &time, state->buffers ? &used : NULL);
#endif
}

static void explain_query(Query *query, int options, IntoClause *into, ExplainState *state,
                          const char *source, ParamListInfo parameters, QueryEnvironment *environment)
{
    Explaining *outer = explaining, ours = {state, source, CurrentMemoryContext, NULL, NIL};

    explaining = &ours;
    PG_TRY();
    {
        (previous_explain_hook ? previous_explain_hook : explain_as_usual)(query, options, into, state,
                                                                           source, parameters, environment);
    }
    PG_FINALLY();
    {
        explaining = outer;
    }
    PG_END_TRY();
}

/* EXPLAIN has printed the plan by now, and has not yet closed its group. */
static void end_executor(QueryDesc *query)
{
    List *texts = NIL;
    ListCell *cell;

    foreach (cell, explaining && query->sourceText == explaining->source ? explaining->reasons : NIL)
        if (((Reason *)lfirst(cell))->text)
            texts = lappend(texts, ((Reason *)lfirst(cell))->text);
    if (texts)
        ExplainPropertyList("Left to PostgreSQL", texts, explaining->state);
    (previous_end_hook ? previous_end_hook : standard_ExecutorEnd)(query);
}

void ecef_reasons_install(void)
{
    previous_explain_hook = ExplainOneQuery_hook;
    ExplainOneQuery_hook = explain_query;
    previous_end_hook = ExecutorEnd_hook;
    ExecutorEnd_hook = end_executor;
}
