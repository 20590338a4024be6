/*
 * The node's entry points. It returns nothing until it has read everything, so a run that gives up can hand
 * the whole query to PostgreSQL's plan, which is not even initialized otherwise.
 */
#include "executor/node.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "executor/selection.h"
#include "executor/sorting.h"

typedef struct NodeState {
    CustomScanState base;
    const EcefQuery *query;
    int flags;
    MemoryContext constant_memory, run_memory;
    EcefRun *run;
    uint32 next_group;
    EcefSorting *sorting;
    EcefStatistics statistics;
} NodeState;

static CustomScan *plan_of(const NodeState *state)
{
    return (CustomScan *)state->base.ss.ps.plan;
}

static List *private_item(const NodeState *state, int item)
{
    return list_nth(plan_of(state)->custom_private, item);
}

static PlanState *stock_plan(const NodeState *state)
{
    return state->base.custom_ps ? linitial(state->base.custom_ps) : NULL;
}

static void begin(CustomScanState *node, EState *estate, int flags)
{
    NodeState *state = (NodeState *)node;

    state->query = ecef_query_unpack(private_item(state, ECEF_PRIVATE_QUERY));
    state->flags = flags;
    state->constant_memory =
        AllocSetContextCreate(estate->es_query_cxt, "pg_ecef constants", ALLOCSET_SMALL_SIZES);
    state->run_memory = AllocSetContextCreate(estate->es_query_cxt, "pg_ecef run", ALLOCSET_DEFAULT_SIZES);
}

static void drop_run(NodeState *state)
{
    if (state->run && state->run->selection)
        ecef_selection_end(state->run);
    if (state->sorting)
        ecef_sorting_end(state->sorting);
    MemoryContextReset(state->run_memory);
    state->sorting = NULL;
    state->run = NULL;
}

static void give_up(NodeState *state, const char *reason)
{
    EState *estate = state->base.ss.ps.state;
    MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);

    state->statistics.gave_up = true;
    strlcpy(state->statistics.fallback_reason, reason, sizeof state->statistics.fallback_reason);
    state->base.custom_ps =
        list_make1(ExecInitNode(linitial(plan_of(state)->custom_plans), estate, state->flags));
    MemoryContextSwitchTo(caller);
    drop_run(state);
}

static TupleTableSlot *next_group(NodeState *state)
{
    TupleTableSlot *slot = ExecClearTuple(state->base.ss.ss_ScanTupleSlot);

    if (state->next_group == state->run->groups->count)
        return slot;

    MemoryContext caller = MemoryContextSwitchTo(state->base.ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
    ecef_results_row(state->run, state->next_group++, slot->tts_values, slot->tts_isnull);
    MemoryContextSwitchTo(caller);
    return ExecStoreVirtualTuple(slot);
}

static void sort_groups(NodeState *state, List *order)
{
    state->sorting = ecef_sorting_start(state->base.ss.ss_ScanTupleSlot->tts_tupleDescriptor, order);
    while (state->next_group < state->run->groups->count) {
        CHECK_FOR_INTERRUPTS();
        ecef_sorting_add(state->sorting, next_group(state));
        ResetExprContext(state->base.ss.ps.ps_ExprContext);
    }
    ecef_sorting_finish(state->sorting);
}

static void start_run(NodeState *state)
{
    PlanState *node = &state->base.ss.ps;
    const EcefStatistics before = state->statistics;
    List *order = private_item(state, ECEF_PRIVATE_ORDER);

    MemoryContextReset(state->constant_memory);
    MemoryContext caller = MemoryContextSwitchTo(state->constant_memory);
    EcefConstants *constants = ecef_constants_create(
        state->query, node->ps_ExprContext, private_item(state, ECEF_PRIVATE_HARMLESS), order != NIL);

    MemoryContextSwitchTo(state->run_memory);
    do {
        drop_run(state);
        state->statistics = before;
        state->run = ecef_run(constants, node->state->es_snapshot, &state->statistics);
    } while (constants->learned && !constants->rejected);
    state->next_group = 1;
    if (order && !state->run->problem)
        sort_groups(state, order);
    MemoryContextSwitchTo(caller);
    if (state->run->problem)
        give_up(state, state->run->problem);
}

static TupleTableSlot *next_row(ScanState *node)
{
    NodeState *state = (NodeState *)node;
    TupleTableSlot *slot = ExecClearTuple(node->ss_ScanTupleSlot);

    if (state->run->selection)
        ecef_selection_next(state->run, slot);
    else if (state->sorting)
        ecef_sorting_next(state->sorting, slot);
    else
        next_group(state);
    return slot;
}

/* Not ExecScan: while a concurrent update is rechecked, that would look for a test tuple of ours. */
static TupleTableSlot *next_result(ScanState *node)
{
    ExprContext *context = node->ps.ps_ExprContext;

    for (;;) {
        CHECK_FOR_INTERRUPTS();
        ResetExprContext(context);
        context->ecxt_scantuple = next_row(node);
        if (TupIsNull(context->ecxt_scantuple))
            return NULL;
        if (ExecQual(node->ps.qual, context))
            return node->ps.ps_ProjInfo ? ExecProject(node->ps.ps_ProjInfo) : context->ecxt_scantuple;
        InstrCountFiltered1(node, 1);
    }
}

static TupleTableSlot *execute(CustomScanState *node)
{
    NodeState *state = (NodeState *)node;

    if (!state->run && !stock_plan(state))
        start_run(state);
    if (state->run)
        return next_result(&node->ss);

    TupleTableSlot *slot = ExecProcNode(stock_plan(state));
    return TupIsNull(slot) ? NULL : ExecCopySlot(node->ss.ps.ps_ResultTupleSlot, slot);
}

static void rescan(CustomScanState *node)
{
    NodeState *state = (NodeState *)node;
    PlanState *stock = stock_plan(state);

    state->next_group = 1;
    if (node->ss.ps.chgParam) {
        drop_run(state);
        if (stock)
            UpdateChangedParamSet(stock, node->ss.ps.chgParam);
    }
    if (state->run && state->run->selection)
        ecef_selection_rewind(state->run);
    if (state->sorting)
        ecef_sorting_rewind(state->sorting);
    if (stock && !stock->chgParam)
        ExecReScan(stock);
}

static void end(CustomScanState *node)
{
    NodeState *state = (NodeState *)node;

    drop_run(state);
    MemoryContextDelete(state->run_memory);
    MemoryContextDelete(state->constant_memory);
    if (stock_plan(state))
        ExecEndNode(stock_plan(state));
}

static void explain(CustomScanState *node, List *ancestors pg_attribute_unused(), ExplainState *output)
{
    const NodeState *state = (NodeState *)node;

    ecef_explain_query(state->query, output);
    if (output->analyze)
        ecef_explain_statistics(&state->statistics, ecef_query_is_join(state->query), output);
}

static const CustomExecMethods exec_methods = {
    .CustomName = "Ecef",
    .BeginCustomScan = begin,
    .ExecCustomScan = execute,
    .ReScanCustomScan = rescan,
    .EndCustomScan = end,
    .ExplainCustomScan = explain,
};

static Node *create_state(CustomScan *plan pg_attribute_unused())
{
    NodeState *state = (NodeState *)newNode(sizeof(NodeState), T_CustomScanState);

    state->base.methods = &exec_methods;
    return (Node *)state;
}

const CustomScanMethods ecef_aggregate_methods = {.CustomName = "EcefAggregate",
                                                  .CreateCustomScanState = create_state};
const CustomScanMethods ecef_scan_methods = {.CustomName = "EcefScan", .CreateCustomScanState = create_state};
