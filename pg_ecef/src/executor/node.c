/* The nodes' entry points. A run that gives up before its first row hands the query to PostgreSQL's plan. */
#include "executor/state.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

List *ecef_plan_children(const Plan *plan)
{
    return IsA(plan, CustomScan) && !plan->lefttree ? ((const CustomScan *)plan)->custom_plans
                                                    : list_make2(plan->lefttree, plan->righttree);
}

static void begin(CustomScanState *state, EState *estate, int flags)
{
    EcefNode *node = (EcefNode *)state;

    node->query = ecef_query_unpack(ecef_node_private(node, ECEF_PRIVATE_QUERY));
    node->role = linitial_int(ecef_node_private(node, ECEF_PRIVATE_FLAGS));
    node->flags = flags;
    node->constant_memory =
        AllocSetContextCreate(estate->es_query_cxt, "pg_ecef constants", ALLOCSET_SMALL_SIZES);
    node->run_memory = AllocSetContextCreate(estate->es_query_cxt, "pg_ecef run", ALLOCSET_DEFAULT_SIZES);
    ecef_drive_open_plans(node);
}

/* PostgreSQL's plan has the same subqueries as the sources, and expects to find them unread. */
static bool rewind_subqueries(PlanState *state, void *context)
{
    ListCell *cell;

    foreach (cell, state->initPlan)
        if (lfirst_node(SubPlanState, cell)->subplan->subLinkType != CTE_SUBLINK)
            ExecReScan(lfirst_node(SubPlanState, cell)->planstate);
    return planstate_tree_walker(state, rewind_subqueries, context);
}

static void hand_back(EcefNode *node)
{
    EState *estate = node->base.ss.ps.state;
    ListCell *cell;

    if (node->context.committed)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("pg_ecef cannot go on: %s", node->run->problem),
                errhint("Set pg_ecef.enable to off for this query."));
    ecef_run_report_problem(node->run);

    MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
    ecef_drive_close(node);
    foreach (cell, node->base.custom_ps) {
        ExecShutdownNode(lfirst(cell));
        rewind_subqueries(lfirst(cell), NULL);
    }
    node->stock = ExecInitNode(linitial(ecef_node_plan(node)->custom_plans), estate, node->flags);
    node->base.custom_ps = list_make1(node->stock);
    MemoryContextSwitchTo(caller);
}

/* Not ExecScan: while a concurrent update is rechecked, that would look for a test tuple of ours. */
static TupleTableSlot *next_result(EcefNode *node)
{
    PlanState *state = &node->base.ss.ps;
    ExprContext *context = state->ps_ExprContext;

    for (;;) {
        CHECK_FOR_INTERRUPTS();
        ResetExprContext(context);

        TupleTableSlot *row = ecef_output_next(node);
        if (!row || node->role == ECEF_ROLE_HELPER)
            return row;
        context->ecxt_scantuple = row;
        if (ExecQual(state->qual, context))
            return state->ps_ProjInfo ? ExecProject(state->ps_ProjInfo) : row;
        InstrCountFiltered1(node, 1);
    }
}

static TupleTableSlot *execute(CustomScanState *state)
{
    EcefNode *node = (EcefNode *)state;
    TupleTableSlot *row = node->stock ? NULL : next_result(node);

    /* The helper of an aggregation has told its leader. */
    if (!row && node->run && node->run->problem && (node->role != ECEF_ROLE_HELPER || node->query->selects))
        hand_back(node);
    if (!node->stock)
        return row;
    row = ExecProcNode(node->stock);
    return TupIsNull(row) ? NULL : ExecCopySlot(state->ss.ps.ps_ResultTupleSlot, row);
}

static void rescan(CustomScanState *state)
{
    EcefNode *node = (EcefNode *)state;
    ListCell *cell;

    if (state->ss.ps.chgParam || !ecef_output_rewind(node))
        ecef_drive_close(node);
    if (state->ss.ps.chgParam)
        foreach (cell, state->custom_ps)
            UpdateChangedParamSet(lfirst(cell), state->ss.ps.chgParam);
    if (node->stock && !node->stock->chgParam)
        ExecReScan(node->stock);
}

static void end(CustomScanState *state)
{
    EcefNode *node = (EcefNode *)state;
    ListCell *cell;

    ecef_drive_close(node);
    if (node->stock)
        ExecEndNode(node->stock);
    foreach (cell, node->context.plans)
        ExecEndNode(((EcefPlanInput *)lfirst(cell))->state);
    MemoryContextDelete(node->run_memory);
    MemoryContextDelete(node->constant_memory);
}

static const CustomExecMethods exec_methods = {
    .CustomName = "Ecef",
    .BeginCustomScan = begin,
    .ExecCustomScan = execute,
    .ReScanCustomScan = rescan,
    .EndCustomScan = end,
    .EstimateDSMCustomScan = ecef_share_estimate,
    .InitializeDSMCustomScan = ecef_share_create,
    .ReInitializeDSMCustomScan = ecef_share_create,
    .InitializeWorkerCustomScan = ecef_share_attach,
    .ShutdownCustomScan = ecef_share_detach,
    .ExplainCustomScan = ecef_explain,
};

static Node *create_state(CustomScan *plan pg_attribute_unused())
{
    EcefNode *node = (EcefNode *)newNode(sizeof(EcefNode), T_CustomScanState);

    node->base.methods = &exec_methods;
    return (Node *)node;
}

const CustomScanMethods ecef_scan_methods = {"EcefScan", create_state},
                        ecef_join_methods = {"EcefJoin", create_state},
                        ecef_aggregate_methods = {"EcefAggregate", create_state},
                        ecef_helper_methods = {"EcefHelper", create_state};
