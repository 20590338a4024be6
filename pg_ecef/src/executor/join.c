/*
 * The join on the CPU. A segment's rows are sorted by key, so that for each key one row of one side meets a
 * whole list of the other. The single row is then uniform, and the list is gathered once for all of them.
 */
#include "executor/join.h"

#include "utils/memutils.h"

#include "executor/rowwise.h"

/* Shorter lists are not worth a batch each. Their pairs are spelled out, many keys to a batch. */
#define SHORTEST_LIST 48

/* Sets the group of each row's key, or 0 if the row fails its side's filters or has no partner. */
static void find_groups(EcefRun *run, int side, uint32 rows, uint32 *groups)
{
    EcefJoin *join = run->join;
    EcefMachine *machine = join->machines[side];
    uint32 found[ECEF_LANES];

    memset(groups, 0, rows * sizeof *groups);
    for (uint32 first = 0; first < rows && !run->problem; first += ECEF_LANES) {
        EcefBatch batch = {Min(ECEF_LANES, rows - first), {{.repeated = true}, {.repeated = true}}};

        batch.sides[side] = (EcefRows){.first = first};
        ecef_run_machine(run, machine, &batch);
        if (machine->alive > 0) {
            const uint32 *survivors = machine->batch.sides[side].list;

            ecef_groups_find_lanes(join->keys, machine, &run->code.join_keys[side], side == 1,
                                   survivors ? found : groups + first);
            for (int lane = 0; survivors && lane < machine->batch.count; lane++)
                groups[survivors[lane]] = found[lane];
        }
        for (int i = 0; i < machine->deferred_count; i++) {
            uint32 row = machine->deferred[i][side];
            int64 key[2] = {0};

            if (ecef_rowwise_join_key(run, side, row, key))
                groups[row] = ecef_groups_find(join->keys, key, side == 1);
        }
    }
}

static void *allocate_rows(MemoryContext memory, size_t count)
{
    return MemoryContextAllocHuge(memory, count * sizeof(uint32));
}

/* A counting sort, which keeps each group's rows in order. */
static EcefPartition partition(const uint32 *groups, uint32 rows, uint32 group_count, MemoryContext memory)
{
    EcefPartition sorted = {allocate_rows(memory, rows), allocate_rows(memory, group_count + 2)};
    uint32 *next = sorted.starts + 1;

    memset(sorted.starts, 0, (group_count + 2) * sizeof(uint32));
    for (uint32 row = 0; row < rows; row++)
        next[groups[row] + 1]++;
    for (uint32 group = 1; group < group_count; group++)
        next[group] += next[group - 1];
    for (uint32 row = 0; row < rows; row++)
        sorted.rows[next[groups[row]]++] = row;
    return sorted;
}

static size_t copy_rows(EcefRun *run, int input, const uint32 *rows, uint32 count)
{
    EcefBuilder *builder = &run->join->builders[input];
    Datum *values = palloc(count * sizeof *values);
    bool *nulls = palloc(count * sizeof *nulls);

    for (uint32 i = 0; i < count; i++)
        values[i] = ecef_column_datum(&run->columns[input], rows[i], run->dictionary, &nulls[i]);
    if (!ecef_builder_append(builder, values, nulls, count))
        run->problem = ECEF_VALUES_TOO_LARGE;
    return (size_t)builder->capacity * ecef_column_width(builder->shape.type) * sizeof(EcefWord) +
           builder->extra.len;
}

static void hold_segment(EcefRun *run, uint32 rows)
{
    EcefJoin *join = run->join;
    uint32 *passing = allocate_rows(join->scratch, rows), count = 0;

    join->held_groups = repalloc_huge(join->held_groups, ((size_t)join->rows + rows) * sizeof(uint32));
    uint32 *groups = join->held_groups + join->rows;
    find_groups(run, 1, rows, groups);
    for (uint32 row = 0; row < rows; row++) {
        if (groups[row] != 0) {
            passing[count] = row;
            groups[count++] = groups[row];
        }
    }
    join->rows += count;
    join->bytes = ecef_groups_bytes(join->keys) + 2 * sizeof(uint32) * join->rows;

    MemoryContext caller = MemoryContextSwitchTo(join->scratch);
    for (int input = 0; input < list_length(run->query->inputs); input++)
        if (ecef_input_side(run->query, input) == 1)
            join->bytes += copy_rows(run, input, passing, count);
    MemoryContextSwitchTo(caller);
    MemoryContextReset(join->scratch);
    ecef_run_check_memory(run, join->bytes);
}

void ecef_join_build(EcefRun *run)
{
    const EcefQuery *query = run->query;
    EcefJoin *join = run->join = palloc0(sizeof *join);

    join->keys = ecef_groups_create(1, NULL, 0);
    join->held_groups = palloc(0);
    join->scratch = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef join", ALLOCSET_DEFAULT_SIZES);
    for (int side = 0; side < ECEF_SIDES; side++)
        join->machines[side] = ecef_machine_create(&run->code.sides[side], query, run->columns);
    for (int input = 0; input < list_length(query->inputs); input++) {
        const Var *column = list_nth(query->inputs, input);
        if (ecef_input_side(query, input) == 1) {
            ecef_builder_init(&join->builders[input], ecef_type_of(column->vartype, column->vartypmod));
            ecef_builder_start(&join->builders[input], CurrentMemoryContext);
        }
    }

    ecef_run_scan(run, 1, hold_segment);
    if (run->problem)
        return;
    for (int input = 0; input < list_length(query->inputs); input++) {
        if (ecef_input_side(query, input) == 1) {
            ecef_builder_finish(&join->builders[input], &run->columns[input]);
            ecef_column_adopt_texts(&run->columns[input], run->dictionary);
        }
    }
    join->held = partition(join->held_groups, join->rows, join->keys->count, CurrentMemoryContext);
}

static void run_pairs(EcefRun *run, const EcefBatch *batch)
{
    run->statistics->pairs += batch->count;
    ecef_run_batch(run, batch);
}

static void flush_pending(EcefRun *run)
{
    EcefJoin *join = run->join;

    if (join->pending_count > 0)
        run_pairs(
            run, &(EcefBatch){join->pending_count, {{.list = join->pending[0]}, {.list = join->pending[1]}}});
    join->pending_count = 0;
}

/* The rows of each side that have one key. */
typedef struct Match {
    const uint32 *rows[ECEF_SIDES];
    uint32 count[ECEF_SIDES];
} Match;

static void spell_out(EcefRun *run, const Match *match)
{
    EcefJoin *join = run->join;

    for (uint32 i = 0; i < match->count[0]; i++) {
        for (uint32 j = 0; j < match->count[1]; j++) {
            join->pending[0][join->pending_count] = match->rows[0][i];
            join->pending[1][join->pending_count] = match->rows[1][j];
            if (++join->pending_count == ECEF_LANES)
                flush_pending(run);
        }
    }
}

static void sweep(EcefRun *run, const Match *match, int wide)
{
    int narrow = 1 - wide;

    for (uint32 start = 0; start < match->count[wide]; start += ECEF_LANES) {
        const uint32 *list = match->rows[wide] + start;
        EcefBatch batch = {.count = Min(ECEF_LANES, match->count[wide] - start)};
        bool consecutive = list[batch.count - 1] - list[0] == (uint32)batch.count - 1;

        batch.sides[wide] =
            (EcefRows){.list = consecutive ? NULL : list, .first = list[0], .name = ++run->join->names};
        for (uint32 i = 0; i < match->count[narrow] && !run->problem; i++) {
            batch.sides[narrow] = (EcefRows){.first = match->rows[narrow][i], .repeated = true};
            run_pairs(run, &batch);
        }
    }
}

static void pair_up(EcefRun *run, uint32 group, const uint32 *rows, uint32 count)
{
    const EcefPartition *held = &run->join->held;
    Match match = {{rows, held->rows + held->starts[group]},
                   {count, held->starts[group + 1] - held->starts[group]}};
    int wide = match.count[1] > match.count[0];

    if (match.count[wide] >= SHORTEST_LIST)
        sweep(run, &match, wide);
    else
        spell_out(run, &match);
}

void ecef_join_probe(EcefRun *run, uint32 rows)
{
    EcefJoin *join = run->join;
    uint32 *groups = allocate_rows(join->scratch, rows);

    find_groups(run, 0, rows, groups);

    /* Sorting visits every key, which does not pay when there are more keys than rows. */
    if (join->keys->count > rows) {
        for (uint32 row = 0; row < rows && !run->problem; row++)
            pair_up(run, groups[row], &row, 1);
    } else {
        EcefPartition sorted = partition(groups, rows, join->keys->count, join->scratch);
        for (uint32 group = 1; group < join->keys->count && !run->problem; group++)
            pair_up(run, group, sorted.rows + sorted.starts[group],
                    sorted.starts[group + 1] - sorted.starts[group]);
    }
    flush_pending(run);
    MemoryContextReset(join->scratch);
}

void ecef_join_probe_row(EcefRun *run, uint32 row)
{
    int64 key[2] = {0};

    if (ecef_rowwise_join_key(run, 0, row, key)) {
        pair_up(run, ecef_groups_find(run->join->keys, key, false), &row, 1);
        flush_pending(run);
    }
}
