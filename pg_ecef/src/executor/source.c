/* Each kind of source is one function that fills the run's columns. */
#include "executor/source.h"

#include "executor/executor.h"
#include "utils/memutils.h"

#include "clock.h"
#include "executor/join.h"
#include "executor/selection.h"

#define PLAN_SEGMENT_ROWS 32768

/* A run that has returned rows cannot give up over large values, so it takes nearly all that one block holds.
 */
#define COMMITTED_VALUE_LIMIT (MaxAllocSize / 2)

struct EcefSource {
    int side;
    bool ended;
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

static void open_plan(EcefRun *run, EcefSource *source)
{
    const EcefQuery *query = run->query;
    const EcefPlanInput *plan = list_nth(run->context->plans, query->plans[source->side]);
    ListCell *input, *column;

    source->plan = plan->state;
    source->row_memory = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef row", ALLOCSET_SMALL_SIZES);
    foreach (input, query->inputs) {
        const Var *variable = lfirst(input);
        int number = foreach_current_index(input);

        if (ecef_input_side(query, number) != source->side)
            continue;
        source->builders[number] = palloc(sizeof(EcefBuilder));
        ecef_builder_init(source->builders[number], ecef_type_of(variable->vartype, variable->vartypmod));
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
    int input_count = list_length(run->query->inputs);

    for (int input = 0; input < input_count; input++)
        if (source->builders[input])
            ecef_builder_start_in(source->builders[input], run->dictionary);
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
    for (int input = 0; input < input_count; input++)
        if (source->builders[input])
            ecef_builder_finish(source->builders[input], &run->columns[input]);
    return *rows > 0 && !run->problem;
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

/* The device's copies of columns that are not a scan's. */
static void release_copies(EcefRun *run, int side)
{
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        if (ecef_input_side(run->query, input) == side && run->columns[input].entry) {
            ecef_pins_release(run->pins, run->columns[input].entry);
            run->columns[input].entry = NULL;
        }
    }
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

    bool more =
        kind == ECEF_SOURCE_TABLE ? next_of_table(run, source, rows) : next_of_plan(run, source, rows);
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
