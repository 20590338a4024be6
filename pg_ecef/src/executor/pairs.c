/*
 * Forms a join's pairs on the CPU. A segment's rows are ordered by key, so that for each key one row of one
 * side meets a whole list of the other. The single row is then uniform, and the list is gathered once for all
 * of them.
 */
#include "executor/join.h"

#include "utils/memutils.h"

#include "executor/census.h"
#include "executor/rowwise.h"
#include "executor/selection.h"

/* Shorter lists are not worth a batch each. Their pairs are spelled out, many keys to a batch. */
#define SHORTEST_LIST 48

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

static void spell_out(EcefRun *run, const EcefMatch *match)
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

/* Whether only the first partner counts, and the row has had it. */
static bool is_settled(const EcefRun *run, uint32 row)
{
    return run->query->pairing >= ECEF_PAIR_SEMI && run->join->places.marks[row] == ECEF_ROW_PAIRED;
}

static bool is_consecutive(const uint32 *list, int count)
{
    return ecef_pattern_of(count, list) == ECEF_PATTERN_CONSECUTIVE;
}

/* Pairs the next row of the narrow side with a batch of the wide one. */
static void sweep(EcefRun *run, EcefMatch *match)
{
    int wide = match->wide, narrow = 1 - wide;
    const uint32 *list = match->rows[wide] + match->start;
    EcefBatch batch = {.count = Min(ECEF_LANES, match->count[wide] - match->start)};

    if (match->turn == 0)
        match->lanes = (EcefRows){.list = is_consecutive(list, batch.count) ? NULL : list,
                                  .first = list[0],
                                  .name = ++run->join->names};
    batch.sides[wide] = match->lanes;
    batch.sides[narrow] = (EcefRows){.first = match->rows[narrow][match->turn], .repeated = true};
    if (narrow == 1 || !is_settled(run, batch.sides[0].first))
        run_pairs(run, &batch);
    if (++match->turn == match->count[narrow]) {
        match->turn = 0;
        match->start += batch.count;
    }
}

/* The first place in [first, end) whose low bound is above this one. */
static uint32 first_above(const int64 *lows, uint32 first, uint32 end, int64 bound)
{
    for (uint32 count = end - first; count > 0; count /= 2)
        first += lows[first + count / 2] <= bound ? count - count / 2 : 0;
    return first;
}

/* A held band that reaches up to `low` starts no more than the widest below it. */
static void narrow_to_band(const EcefJoin *join, int64 low, int64 high, uint32 *first, uint32 *end)
{
    if ((uint64)low - (uint64)PG_INT64_MIN > join->widest)
        *first = first_above(join->lows, *first, *end, (int64)((uint64)low - join->widest - 1));
    *end = *first == *end || join->lows[*first] > high ? *first : first_above(join->lows, *first, *end, high);
}

static bool have_same_place(const EcefPlaces *places, uint32 a, uint32 b)
{
    return places->groups[a] == places->groups[b] &&
           (!places->bounds[0] ||
            (places->bounds[0][a] == places->bounds[0][b] && places->bounds[1][a] == places->bounds[1][b]));
}

static const EcefWord *xs_of(const EcefRun *run, int side)
{
    EcefCoordinate x = run->code.distance.points[side][0];

    return run->columns[x.input].words[x.word];
}

/* Points in two SRIDs raise an error, however far apart. */
double ecef_join_reach(const EcefRun *run)
{
    const EcefPairDistance *distance = &run->code.distance;
    const EcefColumnShape *streamed = &run->columns[distance->points[0][0].input].shape,
                          *held = &run->columns[distance->points[1][0].input].shape;

    return run->join->is_by_x && (streamed->type != held->type || streamed->srid == held->srid)
               ? distance->reach
               : INFINITY;
}

uint32 ecef_join_most_partners(const EcefRun *run)
{
    const EcefJoin *join = run->join;
    const EcefWord *xs = join->is_by_x ? xs_of(run, 1) : NULL;
    uint32 most = 1;

    for (uint32 group = 1; group < join->keys->count; group++) {
        for (uint32 first = join->held.starts[group], row = first; row < join->held.starts[group + 1];
             row++) {
            while (xs && xs[row].f - xs[first].f > 2 * run->code.distance.reach)
                first++;
            most = Max(most, row + 1 - first);
        }
    }
    return most;
}

static void narrow_to_reach(const EcefRun *run, uint32 row, uint32 *first, uint32 *end)
{
    const EcefCoordinate *point = run->code.distance.points[0];

    for (int axis = 0; axis < 3; axis++)
        if (point[axis].input >= 0 && !ecef_row_is_ordinary(&run->columns[point[axis].input], row))
            return;

    double x = xs_of(run, 0)[row].f, beyond = ecef_out_of_reach(x, ecef_join_reach(run));

    *first = ecef_first_from(xs_of(run, 1), *first, *end, x - beyond);
    *end = ecef_first_from(xs_of(run, 1), *first, *end, x + beyond);
}

static EcefMatch match_of(const EcefRun *run, uint32 group, const uint32 *rows, uint32 count)
{
    const EcefJoin *join = run->join;
    uint32 first = join->held.starts[group], end = join->held.starts[group + 1];

    if (join->lows)
        narrow_to_band(join, join->places.bounds[0][*rows], join->places.bounds[1][*rows], &first, &end);
    else if (join->is_by_x)
        narrow_to_reach(run, *rows, &first, &end);
    return (EcefMatch){{rows, join->held.rows + first}, {count, end - first}, .wide = end - first > count};
}

static bool is_done(const EcefMatch *match)
{
    return match->start == match->count[match->wide];
}

static void start_match(EcefRun *run, EcefMatch match)
{
    bool any_will_do = run->query->pairing >= ECEF_PAIR_SEMI && !run->query->filters;

    if (match.count[1] == 0)
        return;
    if (any_will_do)
        for (uint32 i = 0; i < match.count[0]; i++)
            run->join->places.marks[match.rows[0][i]] = ECEF_ROW_PAIRED;
    else if (match.count[match.wide] < SHORTEST_LIST)
        spell_out(run, &match);
    else
        run->join->match = match;
}

static void take_waiting(EcefRun *run)
{
    EcefJoin *join = run->join;
    const uint32 *rows = join->waiting, group = join->places.groups[*rows];

    if (join->is_by_x)
        join->waiting++;
    else if (join->sorted_starts && !join->lows)
        join->waiting += join->sorted_starts[group + 1] - join->sorted_starts[group];
    else
        while (++join->waiting < join->waiting_end && have_same_place(&join->places, *rows, *join->waiting))
            continue;
    start_match(run, match_of(run, group, rows, join->waiting - rows));
}

void ecef_pairs_begin(EcefRun *run)
{
    EcefJoin *join = run->join;
    uint32 changes = 0, count = 0;

    if (join->neighbours)
        return;
    MemoryContextReset(join->scratch);
    join->places = ecef_join_locate(run, 0, run->rows);
    if (join->census)
        ecef_census_take(run);

    const uint32 *groups = join->places.groups;
    for (uint32 row = 1; row < run->rows; row++)
        changes += groups[row] != groups[row - 1];

    /* Sorting does not pay for rows that come in runs, nor if it must visit more keys than there are rows. */
    if (changes > run->rows / SHORTEST_LIST && join->keys->count <= run->rows) {
        EcefPartition sorted = ecef_join_partition(groups, run->rows, join->keys->count, join->scratch);

        join->waiting = sorted.rows;
        join->sorted_starts = sorted.starts;
        count = sorted.starts[join->keys->count];
    } else {
        uint32 *rows = MemoryContextAlloc(join->scratch, run->rows * sizeof *rows);

        for (uint32 row = 0; row < run->rows; row++) {
            rows[count] = row;
            count += groups[row] != 0;
        }
        join->waiting = rows;
        join->sorted_starts = NULL;
    }
    join->waiting_end = join->waiting + count;
}

/* Selects a batch of the streamed rows that stand in the result without a partner. */
static bool select_marked(EcefRun *run)
{
    EcefRowMark wanted = run->query->pairing == ECEF_PAIR_SEMI ? ECEF_ROW_PAIRED : ECEF_ROW_ALONE;
    uint32 rows[ECEF_LANES], end = Min(run->rows, run->next_row + ECEF_LANES);
    int count = 0;

    for (; run->next_row < end; run->next_row++) {
        rows[count] = run->next_row;
        count += run->join->places.marks[run->next_row] == wanted;
    }
    ecef_selection_add(run, rows, NULL, count);
    return end < run->rows;
}

static bool step_neighbours(EcefRun *run)
{
    const EcefJoin *join = run->join;
    uint32 first = run->next_row, count = Min(ECEF_LANES, run->rows - first);

    run->next_row += count;
    run_pairs(run, &(EcefBatch){(int)count, {{.first = first}, {.list = join->neighbours + first}}});
    return run->next_row < run->rows;
}

bool ecef_pairs_step(EcefRun *run)
{
    EcefJoin *join = run->join;

    if (join->neighbours)
        return step_neighbours(run);
    if (!is_done(&join->match))
        sweep(run, &join->match);
    else if (join->waiting < join->waiting_end)
        take_waiting(run);
    else if (join->pending_count > 0)
        flush_pending(run);
    else
        return join->places.marks && select_marked(run);
    return true;
}

void ecef_pairs_of_row(EcefRun *run, uint32 row)
{
    EcefMatch match = match_of(run, ecef_rowwise_locate(run, 0, row).group, &row, 1);

    spell_out(run, &match);
    flush_pending(run);
}
