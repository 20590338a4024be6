/* Takes a node's run from its constants to its end, and starts it again where it must. */
#include "executor/state.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "clock.h"
#include "executor/selection.h"

/* A selection drops the texts of rows that have left once they take this much. */
#define PASSING_TEXT_BYTES ((size_t)16 * 1024 * 1024)

static Plan *follow(Plan *plan, List *route)
{
    ListCell *cell;

    foreach (cell, route)
        plan = list_nth(ecef_plan_children(plan), lfirst_int(cell));
    return plan;
}

void ecef_drive_open_plans(EcefNode *node)
{
    EState *estate = node->base.ss.ps.state;
    MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
    ListCell *cell;

    foreach (cell, ecef_node_private(node, ECEF_PRIVATE_PLANS)) {
        EcefPlanInput *input = palloc(sizeof *input);

        input->state = ExecInitNode(follow(node->base.ss.ps.plan, linitial(lfirst(cell))), estate,
                                    node->flags & ~EXEC_FLAG_REWIND);
        input->columns = lsecond(lfirst(cell));
        node->context.plans = lappend(node->context.plans, input);
        node->base.custom_ps = lappend(node->base.custom_ps, input->state);
    }
    MemoryContextSwitchTo(caller);
}

void ecef_drive_close(EcefNode *node)
{
    ListCell *cell;

    if (!node->run)
        return;
    ecef_workers_stop(node);
    if (node->sorting)
        ecef_sorting_end(node->sorting);
    MemoryContextReset(node->run_memory);
    node->run = NULL;
    node->sorting = NULL;
    node->has_groups = false;
    node->blocks = node->selected_rows = node->wanted_workers = 0;
    foreach (cell, node->context.plans)
        ((EcefPlanInput *)lfirst(cell))->is_used = true;
}

static void rewind_plans(EcefNode *node)
{
    MemoryContext caller = MemoryContextSwitchTo(node->base.ss.ps.state->es_query_cxt);
    ListCell *cell;

    foreach (cell, node->context.plans) {
        const EcefPlanInput *input = lfirst(cell);

        if (input->is_used && !input->state->chgParam)
            ExecReScan(input->state);
    }
    MemoryContextSwitchTo(caller);
}

static bool is_beaten_by_index(const EcefNode *node)
{
    const EcefScan *scan = ecef_run_scan(node->run);

    return lsecond_int(ecef_node_private(node, ECEF_PRIVATE_FLAGS)) && node->context.constants->expressions &&
           scan && ecef_scan_is_beaten_by_index(scan);
}

static void create_run(EcefNode *node)
{
    MemoryContext caller = MemoryContextSwitchTo(node->run_memory);
    EcefContext *context = &node->context;
    EcefQuery *query = ecef_constants_bind(context->constants);

    context->committed = node->role == ECEF_ROLE_PARTIAL;
    context->stays_alone = false;
    context->constants->guarding.rejected &= !context->committed;
    context->dictionary = ecef_dictionary_create(node->run_memory);
    rewind_plans(node);

    EcefRun *run = node->run = ecef_run_create(context, query);
    if (!ecef_query_is_permitted(node->query) && context->committed)
        ExecInitExprList(node->query->filters, NULL);
    else if (!ecef_query_is_permitted(node->query))
        run->problem = "the user may not execute one of its functions";
    if (!run->problem && is_beaten_by_index(node))
        ecef_run_give_up(run, "an index serves these values better");

    double start = ecef_clock_ms(), reading = node->statistics.read_time;
    ecef_run_start(run);
    node->start_time = ecef_clock_ms() - start;
    node->work_time = 0;
    node->statistics.kernel_time += node->start_time - (node->statistics.read_time - reading);
    node->lasting_texts = context->dictionary->count;
    node->lasting_bytes = context->dictionary->bytes;
    context->committed |= node->role == ECEF_ROLE_HELPER && query->selects;
    MemoryContextSwitchTo(caller);
}

/* Starts again for each pending constant that has become known. Returns whether it did. */
static bool restart_if_learned(EcefNode *node)
{
    const EcefConstants *constants = node->context.constants;
    bool restarted = false;

    for (; constants->learned && !constants->guarding.rejected && !node->context.committed;
         restarted = true) {
        ecef_drive_close(node);
        node->statistics = node->statistics_before;
        create_run(node);
    }
    return restarted;
}

void ecef_drive_open(EcefNode *node)
{
    if (node->run)
        return;
    MemoryContextReset(node->constant_memory);

    MemoryContext caller = MemoryContextSwitchTo(node->constant_memory);
    node->context.constants = ecef_constants_create(node->query, node->base.ss.ps.ps_ExprContext,
                                                    ecef_node_private(node, ECEF_PRIVATE_HARMLESS),
                                                    ecef_node_private(node, ECEF_PRIVATE_ORDER) != NIL);
    MemoryContextSwitchTo(caller);
    node->context.snapshot = node->base.ss.ps.state->es_snapshot;
    node->context.statistics = &node->statistics;
    node->statistics_before = node->statistics;
    create_run(node);
    restart_if_learned(node);
}

static bool advance(EcefNode *node)
{
    EcefStatistics *statistics = &node->statistics;
    MemoryContext caller = MemoryContextSwitchTo(node->run_memory);
    double start = ecef_clock_ms(), others = statistics->read_time + statistics->transfer_time;
    bool more = ecef_run_advance(node->run);
    double time = ecef_clock_ms() - start;

    MemoryContextSwitchTo(caller);
    node->work_time += time;
    statistics->kernel_time += Max(0, time - (statistics->read_time + statistics->transfer_time - others));
    return restart_if_learned(node) ? !node->run->problem : more;
}

static bool has_passing_texts(const EcefNode *node)
{
    return node->context.dictionary->bytes > node->lasting_bytes + PASSING_TEXT_BYTES;
}

/* Between two segments. Below a Gather, the leader must keep reading what the workers send. */
static bool should_return_block(const EcefNode *node)
{
    return has_passing_texts(node) ||
           (node->context.committed && !node->run->code.ranks && ecef_selection_rows(node->run) > 0);
}

void ecef_drive_work(EcefNode *node)
{
    while (advance(node)) {
        EcefRun *run = node->run;

        if (run->selection && ecef_selection_is_full(run))
            return;
        if (node->work_time > 0 && ecef_run_is_between_segments(run) &&
            ((node->wanted_workers = ecef_workers_wanted(node)) ||
             (run->selection && should_return_block(node))))
            return;
    }
    ecef_workers_report(node);
}

void ecef_drive_forget_texts(EcefNode *node)
{
    if (!has_passing_texts(node) || !ecef_run_is_between_segments(node->run))
        return;
    ecef_dictionary_truncate(node->context.dictionary, node->lasting_texts);
    for (EcefRun *run = node->run; run; run = run->feeder) {
        ecef_memos_forget(run->memos);
        ecef_selection_forget(run);
    }
}
