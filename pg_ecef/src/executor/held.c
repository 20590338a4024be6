/* Builds the held side of a join: copies the rows that pass, and orders them by key and by band. */
#include "executor/join.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "executor/census.h"
#include "executor/parts.h"
#include "executor/source.h"
#include "settings.h"

/* Keys with fewer rows are not worth sorting by x. */
#define LEAST_SORTED_ROWS 128

typedef struct Holder {
    EcefBuilder builders[ECEF_MAX_INPUTS];
    uint32 *groups;
    int64 *lows;
} Holder;

typedef struct Placed {
    int64 low;
    uint32 row;
} Placed;

static bool is_held(const EcefRun *run, int input)
{
    return ecef_input_side(run->query, input) == 1;
}

static void note_bands(EcefJoin *join, Holder *holder, const EcefPlaces *places, const uint32 *rows,
                       uint32 count)
{
    holder->lows = repalloc_huge(holder->lows, ((size_t)join->rows + count) * sizeof(int64));
    for (uint32 i = 0; i < count; i++) {
        int64 low = holder->lows[join->rows + i] = places->bounds[0][rows[i]];
        int64 high = places->bounds[1] ? places->bounds[1][rows[i]] : low;

        join->widest = Max(join->widest, high > low ? (uint64)high - (uint64)low : 0);
    }
}

static void hold_segment(EcefRun *run, Holder *holder, uint32 rows)
{
    EcefJoin *join = run->join;
    if (rows == 0)
        return;

    EcefPlaces places = ecef_join_locate(run, 1, rows);
    uint32 *passing = MemoryContextAlloc(join->scratch, rows * sizeof *passing), count = 0;
    uint32 first = join->parts ? join->parts->first : 1, end = join->parts ? join->parts->end : PG_UINT32_MAX;

    for (uint32 row = 0; row < rows; row++) {
        passing[count] = row;
        count += places.groups[row] - first < end - first;
    }
    holder->groups = repalloc_huge(holder->groups, ((size_t)join->rows + count) * sizeof(uint32));
    for (uint32 i = 0; i < count; i++)
        holder->groups[join->rows + i] = places.groups[passing[i]];
    if (places.bounds[0])
        note_bands(join, holder, &places, passing, count);
    join->rows += count;
    join->bytes = ecef_groups_bytes(join->keys) +
                  (size_t)join->rows * (places.bounds[0] ? 2 * sizeof(Placed) : 2 * sizeof(uint32));
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        if (!is_held(run, input))
            continue;
        ecef_builder_gather(&holder->builders[input], &run->columns[input], passing, count);
        join->bytes += ecef_builder_bytes(&holder->builders[input]);
        if (holder->builders[input].overflowed)
            run->problem = ECEF_VALUES_TOO_LARGE;
    }
    MemoryContextReset(join->scratch);
}

static uint32 end_of_rise(const Placed *items, uint32 first, uint32 count)
{
    while (++first < count && items[first - 1].low <= items[first].low)
        continue;
    return Min(first, count);
}

static void reverse_falls(Placed *items, uint32 count)
{
    for (uint32 first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && items[end - 1].low > items[end].low;)
            end++;
        for (uint32 left = first, right = end - 1; left < right; left++, right--) {
            Placed swapped = items[left];
            items[left] = items[right];
            items[right] = swapped;
        }
    }
}

/* A merge sort of the runs that are there, since tracks are stored by time, rising or falling. */
static const Placed *sort_items(Placed *items, Placed *spare, uint32 count)
{
    reverse_falls(items, count);
    while (end_of_rise(items, 0, count) < count) {
        Placed *merged = spare;

        CHECK_FOR_INTERRUPTS();
        for (uint32 at = 0; at < count;) {
            uint32 left = at, middle = end_of_rise(items, at, count), right = middle;

            for (uint32 end = end_of_rise(items, middle, count); at < end; at++)
                merged[at] =
                    items[right == end || (left < middle && items[left].low <= items[right].low) ? left++
                                                                                                 : right++];
        }
        spare = items;
        items = merged;
    }
    return items;
}

static void sort_by_band(EcefJoin *join, const int64 *lows)
{
    const EcefPartition *held = &join->held;
    size_t most = 0;

    for (uint32 group = 1; group < join->keys->count; group++)
        most = Max(most, held->starts[group + 1] - held->starts[group]);

    Placed *items = MemoryContextAllocHuge(join->scratch, 2 * most * sizeof *items);
    join->lows = MemoryContextAllocHuge(join->held_memory, join->rows * sizeof(int64));
    for (uint32 group = 1; group < join->keys->count; group++) {
        uint32 first = held->starts[group], count = held->starts[group + 1] - first;

        for (uint32 i = 0; i < count; i++)
            items[i] = (Placed){lows[held->rows[first + i]], held->rows[first + i]};

        const Placed *sorted = sort_items(items, items + most, count);
        for (uint32 i = 0; i < count; i++) {
            join->lows[first + i] = sorted[i].low;
            held->rows[first + i] = sorted[i].row;
        }
    }
    MemoryContextReset(join->scratch);
}

static void find_neighbours(EcefJoin *join, int offset)
{
    const EcefPartition *held = &join->held;

    join->neighbours = MemoryContextAllocHuge(join->held_memory, join->rows * sizeof(uint32));
    for (uint32 group = 1; group < join->keys->count; group++) {
        int64 first = held->starts[group], end = held->starts[group + 1];

        for (int64 at = first; at < end; at++)
            join->neighbours[at] = at + offset >= first && at + offset < end ? at + offset : join->rows;
    }
}

/* A distance that is bounded is a band too. A join that only counts has tiles instead, which keep the order
 * of its rows. */
static bool sort_by_x(EcefRun *run, Holder *holder)
{
    EcefJoin *join = run->join;
    const EcefPairDistance *distance = &run->code.distance;
    const EcefCoordinate *point = distance->points[1];
    uint32 groups = join->parts ? join->parts->end - join->parts->first : join->keys->count - 1;

    if (distance->reach == INFINITY || distance->counts || join->rows == 0 ||
        join->rows / groups < LEAST_SORTED_ROWS)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (point[axis].input >= 0 && !holder->builders[point[axis].input].shape.all_ordinary)
            return false;
    holder->lows = repalloc_huge(holder->lows, join->rows * sizeof(int64));
    for (uint32 row = 0; row < join->rows; row++)
        holder->lows[row] = ecef_sortable(holder->builders[point->input].words[point->word][row].i);
    sort_by_band(join, holder->lows);
    pfree(join->lows);
    join->lows = NULL;
    return true;
}

/* The columns are put in the order of the index, so that a key's rows are read without gathering. */
static void finish(EcefRun *run, Holder *holder)
{
    EcefJoin *join = run->join;
    bool of_neighbours = run->query->pairing == ECEF_PAIR_NEIGHBOURS;

    join->held = ecef_join_partition(holder->groups, join->rows, join->keys->count, join->held_memory);
    if (run->query->bands[1])
        sort_by_band(join, holder->lows);
    join->is_by_x = !run->query->bands[1] && sort_by_x(run, holder);
    pfree(holder->groups);
    pfree(holder->lows);
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        if (!is_held(run, input))
            continue;
        CHECK_FOR_INTERRUPTS();
        ecef_builder_reorder(&holder->builders[input], join->held.rows);
        ecef_builder_repeat(&holder->builders[input], 0, true, of_neighbours);
        ecef_builder_finish(&holder->builders[input], &run->columns[input]);
    }
    for (uint32 row = 0; row < join->rows; row++)
        join->held.rows[row] = row;
    if (of_neighbours)
        find_neighbours(join, run->query->offset);
    if (run->code.distance.counts)
        ecef_census_start(run);
}

static void start_holding(EcefRun *run, Holder *holder)
{
    EcefJoin *join = run->join;

    MemoryContextReset(join->held_memory);

    MemoryContext caller = MemoryContextSwitchTo(join->held_memory);

    *holder = (Holder){.groups = palloc(0), .lows = palloc(0)};
    join->rows = join->bytes = join->widest = 0;
    join->census = NULL;
    for (int input = 0; input < list_length(run->query->inputs); input++) {
        const Var *column = list_nth(run->query->inputs, input);
        EcefBuilder *builder = &holder->builders[input];

        if (!is_held(run, input))
            continue;
        ecef_builder_init(builder, ecef_type_of(column->vartype, column->vartypmod));
        ecef_builder_start_in(builder, run->dictionary);
        builder->limit = join->parts ? MaxAllocSize / 2 : builder->limit;
    }
    MemoryContextSwitchTo(caller);
}

bool ecef_join_hold_next_part(EcefRun *run)
{
    EcefJoin *join = run->join;
    Holder holder;
    uint32 rows;

    if (run->problem || !join->parts || !ecef_parts_advance(join->parts, join->keys->count))
        return false;
    run->statistics->parts++;
    start_holding(run, &holder);
    ecef_source_rewind(join->source);
    while (!run->problem && ecef_source_next(run, join->source, &rows))
        hold_segment(run, &holder, rows);
    if (!run->problem)
        finish(run, &holder);
    return !run->problem;
}

/* Counts the rest of the rows. A part gets two thirds of the memory, and the groups above it the rest. */
static void hold_in_parts(EcefRun *run, Holder *holder)
{
    EcefJoin *join = run->join;
    uint32 rows;

    join->parts = ecef_parts_create(
        run, (size_t)((double)ecef_work_bytes() * 2 / 3 * join->rows / (double)join->bytes));
    ecef_parts_count(join->parts, holder->groups, join->rows, join->keys->count);
    MemoryContextReset(join->held_memory);
    while (!run->problem && ecef_source_next(run, join->source, &rows)) {
        const uint32 *groups = ecef_join_locate(run, 1, rows).groups;

        ecef_parts_count(join->parts, groups, rows, join->keys->count);
        MemoryContextReset(join->scratch);
        join->bytes = 3 * ecef_groups_bytes(join->keys);
        ecef_run_check_memory(run, 0);
    }
    if (!run->problem && !ecef_parts_are_worthwhile(join->parts, join->keys->count, !run->query->bands[1]))
        run->problem = ECEF_OUT_OF_WORK_MEM;
    ecef_join_hold_next_part(run);
}

void ecef_join_build(EcefRun *run)
{
    EcefJoin *join = run->join = palloc0(sizeof *join);
    Holder holder;
    uint32 rows;

    join->keys = ecef_groups_create(run->code.join_key_count, NULL, 0);
    join->scratch = AllocSetContextCreate(CurrentMemoryContext, "pg_ecef join", ALLOCSET_DEFAULT_SIZES);
    join->held_memory =
        AllocSetContextCreate(CurrentMemoryContext, "pg_ecef held side", ALLOCSET_DEFAULT_SIZES);
    for (int side = 0; side < ECEF_SIDES; side++)
        join->machines[side] =
            ecef_machine_create(&run->code.sides[side], run->query, run->columns, run->memos);
    join->source = ecef_source_open(run, 1);
    start_holding(run, &holder);
    while (!run->problem && ecef_source_next(run, join->source, &rows)) {
        hold_segment(run, &holder, rows);
        if (join->bytes > ecef_work_bytes() / 8 * 7 && join->rows > 0 && ecef_parts_are_possible(run)) {
            hold_in_parts(run, &holder);
            return;
        }
        ecef_run_check_memory(run, 0);
    }
    if (!run->problem)
        finish(run, &holder);
}
