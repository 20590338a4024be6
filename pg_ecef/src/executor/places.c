/* Runs a side's program, and finds each row's key and band. */
#include "executor/join.h"

#include "executor/rowwise.h"

static void place_lanes(EcefRun *run, int side, EcefPlaces *places)
{
    EcefMachine *machine = run->join->machines[side];
    const EcefRows *rows = &machine->batch.sides[side];
    int count = machine->batch.count;
    uint32 found[ECEF_LANES];

    ecef_groups_find_lanes(run->join->keys, machine, run->code.join_keys[side], side == 1,
                           rows->list ? found : places->groups + rows->first);
    for (int lane = 0; rows->list && lane < count; lane++)
        places->groups[rows->list[lane]] = found[lane];
    for (int b = 0; b < list_length(run->query->bands[side]); b++) {
        const EcefWord *bounds = ecef_machine_values(machine, run->code.bands[side][b].value);

        for (int lane = 0; lane < count; lane++)
            places->bounds[b][ecef_row_in_lane(rows, lane)] = bounds[lane].i;
    }
    for (int lane = 0; places->marks && lane < count; lane++)
        places->marks[ecef_row_in_lane(rows, lane)] = machine->fates[lane] == ECEF_LANE_ALIVE;
}

static void place_deferred(EcefRun *run, int side, uint32 row, EcefPlaces *places)
{
    EcefRowPlace place = ecef_rowwise_locate(run, side, row);

    places->groups[row] = place.group;
    for (int b = 0; b < list_length(run->query->bands[side]); b++)
        places->bounds[b][row] = place.bounds[b];
    if (places->marks)
        places->marks[row] = place.passes ? ECEF_ROW_ALONE : ECEF_ROW_FILTERED;
    if (place.passes && place.group == 0 && run->query->pairing == ECEF_PAIR_NEIGHBOURS)
        ecef_run_give_up(run, "a window has NULL in its partition or its order");
}

EcefPlaces ecef_join_locate(EcefRun *run, int side, uint32 rows)
{
    EcefJoin *join = run->join;
    EcefMachine *machine = join->machines[side];
    EcefPlaces places = {.groups = MemoryContextAllocZero(join->scratch, rows * sizeof(uint32))};

    for (int b = 0; b < list_length(run->query->bands[side]); b++)
        places.bounds[b] = MemoryContextAlloc(join->scratch, rows * sizeof(int64));
    if (side == 0 && run->query->pairing >= ECEF_PAIR_LEFT)
        places.marks = MemoryContextAllocZero(join->scratch, rows);
    for (uint32 first = 0; first < rows && !run->problem; first += ECEF_LANES) {
        EcefBatch batch = {Min(ECEF_LANES, rows - first), {{.repeated = true}, {.repeated = true}}};

        batch.sides[side] = (EcefRows){.first = first};
        ecef_run_machine(run, machine, &batch);
        if (machine->alive > 0)
            place_lanes(run, side, &places);
        for (int i = 0; i < machine->deferred_count; i++)
            place_deferred(run, side, machine->deferred[i][side], &places);
    }
    return places;
}

EcefPartition ecef_join_partition(const uint32 *groups, uint32 rows, uint32 group_count, MemoryContext memory)
{
    EcefPartition sorted = {MemoryContextAllocHuge(memory, rows * sizeof(uint32)),
                            MemoryContextAllocHuge(memory, (group_count + 2) * sizeof(uint32))};
    uint32 *next = sorted.starts + 1;

    memset(sorted.starts, 0, (group_count + 2) * sizeof(uint32));
    for (uint32 row = 0; row < rows; row++)
        if (groups[row] != 0)
            next[groups[row] + 1]++;
    for (uint32 group = 1; group < group_count; group++)
        next[group] += next[group - 1];
    for (uint32 row = 0; row < rows; row++)
        if (groups[row] != 0)
            sorted.rows[next[groups[row]]++] = row;
    return sorted;
}
