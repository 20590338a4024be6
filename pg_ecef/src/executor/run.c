/* Drives a run: compiles the query, takes its segments, and sends each to the device or the CPU. */
#include "executor/run.h"

#include "miscadmin.h"

#include "device/offload.h"
#include "executor/join.h"
#include "executor/keepers.h"

#include "executor/rowwise.h"
#include "executor/selection.h"
#include "executor/source.h"
#include "settings.h"

/* Past this many deferred rows, or calls for memos, if that is most rows, PostgreSQL's plan is faster. */
#define TOLERATED_DEFERRALS 5000
#define TOLERATED_CALLS 50000

void ecef_run_give_up(EcefRun *run, const char *reason)
{
    if (!run->context->committed && !run->problem)
        run->problem = reason;
}

void ecef_run_report_problem(const EcefRun *run)
{
    run->statistics->gave_up = true;
    strlcpy(run->statistics->fallback_reason, run->problem, sizeof run->statistics->fallback_reason);
}

void ecef_run_check_memory(EcefRun *run, size_t other_bytes)
{
    size_t bytes = ecef_groups_bytes(run->groups) + run->dictionary->bytes + other_bytes +
                   (run->join ? run->join->bytes : 0) + (run->keepers ? ecef_keepers_bytes(run) : 0);

    if (bytes > ecef_work_bytes())
        ecef_run_give_up(run, ECEF_OUT_OF_WORK_MEM);
}

void ecef_run_check_deferrals(EcefRun *run, int64 tolerated)
{
    if (run->lanes_deferred > tolerated && run->lanes_deferred > run->lanes_run / 2)
        ecef_run_give_up(run, "most rows are NULL or not ordinary points");
    if (run->memos->calls > TOLERATED_CALLS && run->memos->calls > run->lanes_run / 2)
        ecef_run_give_up(run, "most rows need a call of their own");
}

void ecef_run_machine(EcefRun *run, EcefMachine *machine, const EcefBatch *batch)
{
    CHECK_FOR_INTERRUPTS();
    ecef_machine_run(machine, batch);
    run->lanes_run += batch->count;
    run->lanes_deferred += machine->deferred_count;
    ecef_run_check_deferrals(run, TOLERATED_DEFERRALS);
}

void ecef_run_batch(EcefRun *run, const EcefBatch *batch)
{
    EcefMachine *machine = run->machine;
    uint32 groups[ECEF_LANES];

    ecef_run_machine(run, machine, batch);
    if (machine->alive > 0 && run->selection) {
        ecef_selection_take_lanes(run);
    } else if (machine->alive > 0) {
        ecef_groups_find_lanes(run->groups, machine, run->code.keys, true, groups);
        ecef_groups_fold_lanes(run->groups, machine, groups);
        if (run->keepers)
            ecef_keepers_take_lanes(run, groups);
    }
    for (int i = 0; i < machine->deferred_count; i++)
        ecef_rowwise_take(run, machine->deferred[i]);
    ecef_run_check_memory(run, 0);
}

static void begin_segment(EcefRun *run, uint32 rows)
{
    run->rows = rows;
    run->next_row = 0;
    if (run->join)
        ecef_pairs_begin(run);
}

/* Runs about one batch. Returns false if the segment had none left. */
static bool step(EcefRun *run)
{
    uint32 first = run->next_row, count = Min(ECEF_LANES, run->rows - first);

    if (run->join)
        return ecef_pairs_step(run);
    run->next_row += count;
    if (count > 0)
        ecef_run_batch(run, &(EcefBatch){(int)count, {{.first = first}, {.repeated = true}}});
    return count > 0;
}

void ecef_run_on_cpu(EcefRun *run, uint32 rows)
{
    begin_segment(run, rows);
    while (!run->problem && step(run))
        continue;
}

static void end(EcefRun *run)
{
    run->ended = true;
    ecef_offload_finish(run);
    if (run->pins)
        ecef_pins_release_all(run->pins);
    if (run->statistics->device_batches > 0)
        ecef_device_wake();
}

static void take_segment(EcefRun *run)
{
    uint32 rows;

    if (!ecef_source_next(run, run->stream, &rows)) {
        if (run->join && ecef_join_hold_next_part(run))
            ecef_source_rewind(run->stream);
        else
            end(run);
    } else if (rows > 0) {
        run->statistics->batches++;
        run->in_segment = (run->join && run->join->census) || !ecef_offload_segment(run, rows);
        if (run->in_segment)
            begin_segment(run, rows);
    }
}

bool ecef_run_advance(EcefRun *run)
{
    if (!run->in_segment && !run->ended && !run->problem)
        take_segment(run);
    while (run->in_segment && !run->problem && !(run->selection && ecef_selection_is_full(run)))
        run->in_segment = step(run);
    return !run->ended && !run->problem;
}

bool ecef_run_is_between_segments(const EcefRun *run)
{
    return !run || (!run->in_segment && ecef_run_is_between_segments(run->feeder));
}

EcefScan *ecef_run_scan(const EcefRun *run)
{
    return run->feeder ? ecef_run_scan(run->feeder) : ecef_source_scan(run->stream);
}

void ecef_run_start(EcefRun *run)
{
    int pairing = run->query->pairing;

    if (ecef_query_is_join(run->query) && !run->problem)
        ecef_join_build(run);
    if (run->join && run->join->rows == 0 && pairing != ECEF_PAIR_LEFT && pairing != ECEF_PAIR_ANTI) {
        end(run);
    } else if (run->feeder && !run->problem) {
        ecef_run_start(run->feeder);
        run->problem = run->feeder->problem;
    }
}

static void compile(EcefRun *run)
{
    const char *refusal = ecef_compile(run->query, run->dictionary, &run->code);

    if (refusal)
        run->problem = psprintf("pg_ecef does not handle %s", refusal);
    else if (run->code.partial && !run->code.spatial)
        ecef_run_give_up(run, "pg_ecef does not handle the filters with these values");
}

EcefRun *ecef_run_create(EcefContext *context, const EcefQuery *query)
{
    EcefRun *run = palloc0(sizeof *run);
    EcefCode *code = &run->code;

    run->query = query;
    run->context = context;
    run->statistics = context->statistics;
    run->dictionary = context->dictionary;
    if (context->constants->problem)
        ecef_run_give_up(run, context->constants->problem);
    if (!run->problem)
        compile(run);
    if (run->problem)
        return run;

    run->pins = ecef_cache_exists() ? ecef_pins_create() : NULL;
    run->memos = ecef_memos_create(code, run->dictionary);
    run->machine = ecef_machine_create(&code->main, query, run->columns, run->memos);
    run->groups =
        ecef_groups_create(list_length(code->key_expressions), code->accumulators, code->accumulator_count);
    if (query->selects)
        ecef_selection_start(run);
    if (code->keeps_values)
        ecef_keepers_start(run);
    if (query->feeder) {
        run->feeder = ecef_run_create(context, query->feeder);
        run->problem = run->feeder->problem;
    }
    run->stream = ecef_source_open(run, 0);
    return run;
}
