/* Drives a run: compiles the query, scans its tables, and sends each segment to the device or the CPU. */
#include "executor/run.h"

#include "access/xact.h"
#include "miscadmin.h"

#include "clock.h"
#include "device/offload.h"
#include "executor/join.h"
#include "executor/rowwise.h"
#include "executor/selection.h"
#include "settings.h"

/* Past this many deferred rows, if they are most rows, PostgreSQL's parallel plan is the faster way. */
#define TOLERATED_DEFERRALS 50000

void ecef_run_check_memory(EcefRun *run, size_t other_bytes)
{
    size_t bytes = ecef_groups_bytes(run->groups) + run->dictionary->bytes + other_bytes;

    if (bytes > (size_t)ecef_settings.work_mem_kb * 1024)
        run->problem = "the groups or the smaller side of the join exceed pg_ecef.work_mem";
}

void ecef_run_machine(EcefRun *run, EcefMachine *machine, const EcefBatch *batch)
{
    CHECK_FOR_INTERRUPTS();
    ecef_machine_run(machine, batch);
    run->lanes_run += batch->count;
    run->lanes_deferred += machine->deferred_count;
    if (run->lanes_deferred > TOLERATED_DEFERRALS && run->lanes_deferred > run->lanes_run / 2)
        run->problem = "most rows are NULL or not ordinary points";
}

static void select_lanes(EcefRun *run)
{
    const EcefBatch *batch = &run->machine->batch;
    uint32 lanes[ECEF_LANES];

    ecef_lanes_list_alive(batch->count, run->machine->fates, lanes);
    for (int i = 0; i < run->machine->alive; i++) {
        uint32 rows[ECEF_SIDES] = {ecef_row_in_lane(&batch->sides[0], lanes[i]),
                                   ecef_row_in_lane(&batch->sides[1], lanes[i])};

        if (run->code.partial)
            ecef_rowwise_take(run, rows);
        else
            ecef_selection_add(run, rows);
    }
}

void ecef_run_batch(EcefRun *run, const EcefBatch *batch)
{
    EcefMachine *machine = run->machine;
    uint32 groups[ECEF_LANES];

    ecef_run_machine(run, machine, batch);
    if (machine->alive > 0 && run->selection) {
        select_lanes(run);
    } else if (machine->alive > 0) {
        ecef_groups_find_lanes(run->groups, machine, run->code.keys, true, groups);
        ecef_groups_fold_lanes(run->groups, machine, groups);
    }
    for (int i = 0; i < machine->deferred_count; i++)
        ecef_rowwise_take(run, machine->deferred[i]);
    ecef_run_check_memory(run, run->join ? run->join->bytes : 0);
}

void ecef_run_on_cpu(EcefRun *run, uint32 rows)
{
    if (run->join) {
        ecef_join_probe(run, rows);
        return;
    }
    for (uint32 first = 0; first < rows && !run->problem; first += ECEF_LANES)
        ecef_run_batch(run,
                       &(EcefBatch){Min(ECEF_LANES, rows - first), {{.first = first}, {.repeated = true}}});
}

static void aggregate_segment(EcefRun *run, uint32 rows)
{
    run->statistics->batches++;
    if (!ecef_offload_segment(run, rows))
        ecef_run_on_cpu(run, rows);
}

void ecef_run_scan(EcefRun *run, int side, void (*process)(EcefRun *run, uint32 rows))
{
    EcefStatistics *statistics = run->statistics;
    EcefScan scan = {.query = run->query,
                     .side = side,
                     .snapshot = run->snapshot,
                     .pins = run->pins,
                     .dictionary = run->dictionary,
                     .columns = run->columns};

    ecef_scan_begin(&scan);
    while (!run->problem) {
        double start = ecef_clock_ms();
        bool more = ecef_scan_next(&scan);
        double read = ecef_clock_ms(), transfers = statistics->transfer_time;

        statistics->read_time += read - start;
        run->problem = scan.problem;
        if (!more)
            break;
        statistics->rows += scan.rows;
        process(run, scan.rows);
        statistics->kernel_time += Max(0, ecef_clock_ms() - read - (statistics->transfer_time - transfers));
    }
    ecef_scan_end(&scan);
    statistics->cache_hits += scan.cache_hits;
    statistics->cache_misses += scan.cache_misses;
}

static void compile(EcefRun *run)
{
    const char *refusal = ecef_compile(run->query, run->dictionary, &run->code);

    if (run->constants->problem)
        run->problem = run->constants->problem;
    else if (refusal)
        run->problem = psprintf("pg_ecef does not handle %s", refusal);
    else if (!run->code.spatial && run->query->selects)
        run->problem = "pg_ecef does not handle the spatial filter with these values";
    else if (!ecef_query_is_permitted(run->constants->query))
        run->problem = "the user may not execute one of its functions";
    else if (IsolationIsSerializable())
        run->problem = "a serializable transaction must track what it reads";
}

EcefRun *ecef_run(EcefConstants *constants, Snapshot snapshot, EcefStatistics *statistics)
{
    const EcefQuery *query = ecef_constants_bind(constants);
    EcefRun *run = palloc0(sizeof *run);
    EcefCode *code = &run->code;

    run->query = query;
    run->constants = constants;
    run->snapshot = snapshot;
    run->statistics = statistics;
    run->dictionary = ecef_dictionary_create(CurrentMemoryContext);
    compile(run);
    if (run->problem)
        return run;

    run->pins = ecef_cache_exists() ? ecef_pins_create() : NULL;
    run->machine = ecef_machine_create(&code->main, query, run->columns);
    run->groups =
        ecef_groups_create(list_length(code->key_expressions), code->accumulators, code->accumulator_count);
    if (query->selects)
        ecef_selection_start(run);
    if (ecef_query_is_join(query))
        ecef_join_build(run);
    if (!run->join || run->join->rows > 0)
        ecef_run_scan(run, 0, aggregate_segment);
    ecef_offload_finish(run);
    if (run->pins)
        ecef_pins_release_all(run->pins);
    if (statistics->device_batches > 0)
        ecef_device_wake();
    if (!run->problem)
        ecef_results_prepare(run);
    return run;
}
