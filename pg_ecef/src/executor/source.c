/* Each kind of source is one function that fills the run's columns. */
#include "executor/source.h"

#include "executor/executor.h"
#include "utils/memutils.h"

#include "clock.h"
#include "executor/join.h"
#include "executor/selection.h"
#include "settings.h"

#define PLAN_SEGMENT_ROWS 32768

/* A run that has returned rows cannot give up over large values, so it takes nearly all that one block holds.
 */
#define COMMITTED_VALUE_LIMIT (MaxAllocSize / 2)

struct EcefSource {
    int side;
    bool ended, gathers;
    EcefScan *scan;

    PlanState *plan;
    EcefBuilder *builders[ECEF_MAX_INPUTS]; /* NULL for an input of the other side */
    int positions[ECEF_MAX_INPUTS];         /* in the plan's rows */
    MemoryContext row_memory;
};

static void open_table(EcefRun *run, EcefSource *source)
{
    const EcefContext *context = run->context;
    bool has_new_values = context->constants->expressions != NIL;
    EcefScan *scan = source->scan = palloc0(sizeof *scan);

    scan->query = run->query;
    scan->side = source->side;
    scan->snapshot = context->snapshot;
    scan->segments = source->side == 0 && context->segments
                         ? context->segments
                         : ecef_segments_survey(run->query, source->side, context->snapshot, has_new_values);
    scan->pins = run->pins;
    scan->dictionary = run->dictionary;
    scan->columns = run->columns;
    scan->cannot_fail = ecef_cannot_fail;
    ecef_scan_begin(scan);
}

static bool next_of_table(EcefRun *run, EcefSource *source, uint32 *rows)
{
    EcefStatistics *statistics = run->statistics;
    EcefScan *scan = source->scan;

    scan->value_limit = run->context->committed ? COMMITTED_VALUE_LIMIT : ECEF_MAX_EXTRA_BYTES;
    scan->cache_hits = scan->cache_misses = scan->skipped_rows = 0;

    bool more = ecef_scan_next(scan);
    statistics->cache_hits += scan->cache_hits;
    statistics->cache_misses += scan->cache_misses;
    statistics->skipped_rows += scan->skipped_rows;
    run->problem = scan->problem;
    *rows = scan->rows;
    return more;
}

static void open_builders(EcefRun *run, EcefSource *source)
{
    ListCell *cell;

    foreach (cell, run->query->inputs) {
        const Var *input = lfirst(cell);

        if (input->varno - 1 != source->side)
            continue;
        source->builders[foreach_current_index(cell)] = palloc(sizeof(EcefBuilder));
        ecef_builder_init(source->builders[foreach_current_index(cell)],
                          ecef_type_of(input->vartype, input->vartypmod));
    }
}

static void start_builders(EcefRun *run, EcefSource *source)
{
    for (int input = 0; input < ECEF_MAX_INPUTS; input++)
        if (source->builders[input])
            ecef_builder_start_in(source->builders[input], run->dictionary);
}

static void finish_builders(EcefRun *run, EcefSource *source)
{
    for (int input = 0; input < ECEF_MAX_INPUTS; input++)
        if (source->builders[input])
            ecef_builder_finish(source->builders[input], &run->columns[input]);
}

static void open_plan(EcefRun *run, EcefSource *source)
{
    const EcefQuery *query = run->query;
    const EcefPlanInput *plan = list_nth(run->context->plans, query->plans[source->side]);
    ListCell *column;

    source->plan = plan->state;
    source->row_memory = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef row", ALLOCSET_SMALL_SIZES);
    open_builders(run, source);
    for (int number = 0; number < list_length(query->inputs); number++) {
        if (!source->builders[number])
            continue;
        source->positions[number] = -1;
        foreach (column, plan->columns)
            if (lfirst_int(column) == list_nth_int(query->input_columns, number))
                source->positions[number] = foreach_current_index(column);
        if (source->positions[number] < 0)
            run->problem = "PostgreSQL's plan for one of the relations lacks a column";
    }
}

static void append_row(EcefRun *run, EcefSource *source, TupleTableSlot *row)
{
    MemoryContext caller = MemoryContextSwitchTo(source->row_memory);

    slot_getallattrs(row);
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        EcefBuilder *builder = source->builders[input];
        int position = source->positions[input];

        if (builder)
            ecef_builder_append(builder, &row->tts_values[position], &row->tts_isnull[position], 1);
        if (builder && builder->overflowed)
            run->problem = ECEF_VALUES_TOO_LARGE;
    }
    MemoryContextSwitchTo(caller);
    MemoryContextReset(source->row_memory);
}

/* A segment ends early where its shapes are large. */
static bool is_bulky(const EcefSource *source)
{
    for (int input = 0; input < ECEF_MAX_INPUTS; input++)
        if (source->builders[input] && ecef_builder_bytes(source->builders[input]) > ECEF_MAX_EXTRA_BYTES / 4)
            return true;
    return false;
}

static bool next_of_plan(EcefRun *run, EcefSource *source, uint32 *rows)
{
    start_builders(run, source);
    for (*rows = 0; *rows < PLAN_SEGMENT_ROWS && !source->ended && !run->problem && !is_bulky(source);
         ++*rows) {
        /* A plan allocates in the current context what must last as long as the query. */
        MemoryContext caller = MemoryContextSwitchTo(source->plan->state->es_query_cxt);
        TupleTableSlot *row = ExecProcNode(source->plan);

        MemoryContextSwitchTo(caller);
        source->ended = TupIsNull(row);
        if (source->ended)
            break;
        append_row(run, source, row);
    }
    finish_builders(run, source);
    return *rows > 0 && !run->problem;
}

/* The device's copies of columns that are not a scan's, or are no longer wanted. */
static void release_copies(EcefRun *run, int side)
{
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        if (ecef_input_side(run->query, input) == side && run->columns[input].entry) {
            ecef_pins_release(run->pins, run->columns[input].entry);
            run->columns[input].entry = NULL;
        }
    }
}

/* Returns how many bytes it has added. */
static size_t append_segment(EcefRun *run, EcefSource *source, uint32 rows)
{
    uint32 *all = palloc(rows * sizeof *all);
    size_t bytes = 0;

    for (uint32 row = 0; row < rows; row++)
        all[row] = row;
    for (int input = 0; input < ECEF_MAX_INPUTS && rows > 0; input++) {
        if (!source->builders[input])
            continue;
        ecef_builder_gather(source->builders[input], &run->columns[input], all, rows);
        bytes += ecef_column_layout(&run->columns[input].shape).size;
        if (source->builders[input]->overflowed)
            run->problem = ECEF_VALUES_TOO_LARGE;
    }
    pfree(all);
    return bytes;
}

static bool next_gathered(EcefRun *run, EcefSource *source, uint32 *rows)
{
    size_t bytes = 0;
    bool more;

    start_builders(run, source);
    *rows = 0;
    do {
        uint32 added;

        more = next_of_table(run, source, &added);
        if (more) {
            bytes += append_segment(run, source, added);
            *rows += added;
        }
    } while (more && !run->problem && !source->scan->ends_relation && bytes < ecef_work_bytes() / 4);
    release_copies(run, source->side);
    finish_builders(run, source);
    return (more || *rows > 0) && !run->problem;
}

void ecef_source_gather(EcefRun *run, EcefSource *source)
{
    if (source->scan && !source->gathers)
        open_builders(run, source);
    source->gathers = source->scan != NULL;
}

/* Each input of side 0 is another name for one of these columns. */
static void borrow_columns(EcefRun *run, const EcefColumn *columns)
{
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        if (ecef_input_side(run->query, input) != 0)
            continue;
        run->columns[input] = columns[list_nth_int(run->query->input_columns, input)];
        run->columns[input].entry = NULL;
    }
}

static bool next_of_feeder(EcefRun *run, uint32 *rows)
{
    EcefRun *feeder = run->feeder;

    ecef_selection_clear(feeder);

    bool more = ecef_run_advance(feeder);
    run->problem = feeder->problem;
    borrow_columns(run, ecef_selection_seal(feeder, rows));
    return more;
}

static bool next_of_held(EcefRun *run, EcefSource *source, uint32 *rows)
{
    borrow_columns(run, run->columns);
    *rows = source->ended ? 0 : run->join->rows;
    source->ended = true;
    return *rows > 0;
}

EcefSource *ecef_source_open(EcefRun *run, int side)
{
    EcefSource *source = palloc0(sizeof *source);

    source->side = side;
    if (run->query->sources[side] == ECEF_SOURCE_TABLE)
        open_table(run, source);
    else if (run->query->sources[side] == ECEF_SOURCE_PLAN)
        open_plan(run, source);
    return source;
}

bool ecef_source_next(EcefRun *run, EcefSource *source, uint32 *rows)
{
    EcefSourceKind kind = run->query->sources[source->side];
    double start = ecef_clock_ms();

    if (kind != ECEF_SOURCE_TABLE)
        release_copies(run, source->side);
    if (kind == ECEF_SOURCE_FEEDER)
        return next_of_feeder(run, rows);
    if (kind == ECEF_SOURCE_HELD)
        return next_of_held(run, source, rows);

    bool more = source->gathers             ? next_gathered(run, source, rows)
                : kind == ECEF_SOURCE_TABLE ? next_of_table(run, source, rows)
                                            : next_of_plan(run, source, rows);
    run->statistics->rows += *rows;
    run->statistics->read_time += ecef_clock_ms() - start;
    return more;
}

void ecef_source_rewind(EcefSource *source)
{
    source->ended = false;
    if (source->scan)
        ecef_segments_rewind(source->scan->segments);
}

EcefScan *ecef_source_scan(EcefSource *source)
{
    return source->scan;
}
