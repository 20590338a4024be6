/* Chooses the keys, and takes a few at a time to the device or the cores. What it leaves goes pair by pair.
 */
#include "executor/census.h"

#include "utils/memutils.h"

#include "device/offload.h"
#include "executor/join.h"
#include "executor/source.h"
#include "executor/team.h"
#include "executor/tiling.h"

/* Finding a shell takes as long as the steps take for this many pairs. */
#define PAIRS_PER_SHELL 2048
#define LEAST_SHELLS 128
/* A thread takes this many pairs at a time. Fewer are not worth starting one. */
#define UNIT_PAIRS 500000
#define MOST_BLOCK_POINTS (256 * 1024)
#define MOST_BLOCK_COUNTS (256 * 1024)
/* For the device's counters. */
#define MOST_HELD_POINTS (PG_UINT32_MAX / ECEF_TILE / 2)

typedef struct EcefCensus {
    EcefShells shells;
    double farthest; /* the squared distance up to which they hold; or -1 */
    int most_shells;
    EcefBox held;
    bool *is_tiled; /* by group, as far as its held rows go */
} EcefCensus;

typedef struct Counting {
    const EcefTiling *tiling;
    int64 tiles_per_unit;
    int64 *counts;
} Counting;

static bool reach_to(EcefRun *run, EcefCensus *census, const EcefBox *streamed)
{
    /* Spares a new search for each segment that lies a little farther out. */
    const double headroom = 1.25;
    double farthest = ecef_bounds_of(streamed, &census->held).farthest;

    if (farthest > census->farthest)
        census->farthest = ecef_shells_find(run, farthest * headroom, census->most_shells, &census->shells)
                               ? farthest * headroom
                               : -1;
    return census->farthest >= 0;
}

void ecef_census_start(EcefRun *run)
{
    EcefJoin *join = run->join;
    EcefCensus *census = MemoryContextAlloc(join->held_memory, sizeof *census);
    double pairs = 0;

    *census = (EcefCensus){
        .shells = {.edges = MemoryContextAlloc(join->held_memory, (ECEF_MAX_SHELLS + 1) * sizeof(uint64)),
                   .is_dropped = MemoryContextAlloc(join->held_memory, ECEF_MAX_SHELLS)},
        .farthest = -1,
        .held = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}},
        .is_tiled = MemoryContextAllocZero(join->held_memory, join->keys->count),
    };
    for (uint32 group = 1; group < join->keys->count; group++) {
        uint32 first = join->held.starts[group], count = join->held.starts[group + 1] - first;

        census->is_tiled[group] = count >= ECEF_TILE && count <= MOST_HELD_POINTS &&
                                  ecef_cloud_enclose(run, 1, join->held.rows + first, count, &census->held);
        pairs += census->is_tiled[group] ? (double)count * count : 0;
    }
    census->most_shells = (int)Min(ECEF_MAX_SHELLS, LEAST_SHELLS + pairs / PAIRS_PER_SHELL);
    if (pairs == 0 || !reach_to(run, census, &census->held))
        return;
    join->census = census;
    run->context->stays_alone = true;
    ecef_source_gather(run, run->stream);
}

static void count_unit(void *context, uint32 unit)
{
    const Counting *counting = context;
    int64 first = unit * counting->tiles_per_unit;

    ecef_tiles_count(counting->tiling, first,
                     Min(first + counting->tiles_per_unit, counting->tiling->streamed_tiles),
                     counting->counts);
}

static void count_sets(EcefRun *run, const EcefClouds *sets, int set_count)
{
    const EcefShells *shells = &run->join->census->shells;
    size_t width = shells->count + ECEF_EXTRA_COUNTS, bytes;
    double pairs = 0;
    uint32 most_held = 1;

    for (int set = 0; set < set_count; set++) {
        pairs += (double)sets[set].count[0] * sets[set].count[1];
        most_held = Max(most_held, sets[set].count[1]);
    }

    int threads = (int)Min(ecef_team_size(), 1 + pairs / UNIT_PAIRS);
    Counting counting = {ecef_tiling_create(run, shells, sets, set_count, threads, &bytes),
                         1 + UNIT_PAIRS / ECEF_TILE / most_held, palloc0(set_count * width * sizeof(int64))};

    if (!ecef_offload_tiles(run, counting.tiling, bytes, most_held, counting.counts)) {
        run->statistics->threads = Max(run->statistics->threads, threads);
        ecef_team_run(threads, count_unit, &counting,
                      (counting.tiling->streamed_tiles - 1) / counting.tiles_per_unit + 1);
    }
    for (int set = 0; set < set_count && !run->problem; set++) {
        const int64 *counts = counting.counts + set * width;

        run->statistics->measured_pairs += counts[shells->count + ECEF_COUNT_MEASURED];
        if (ecef_shells_fold(run, shells, counts, (uint32[]){sets[set].rows[0][0], sets[set].rows[1][0]}))
            for (uint32 i = 0; i < sets[set].count[0]; i++)
                run->join->places.groups[sets[set].rows[0][i]] = 0;
        ecef_run_check_memory(run, 0);
    }
}

/* A few streamed rows would fill little of a tile. Returns how many sets there are. */
static int choose_sets(EcefRun *run, EcefClouds *sets, EcefBox *streamed)
{
    const EcefJoin *join = run->join;
    EcefPartition sorted =
        ecef_join_partition(join->places.groups, run->rows, join->keys->count, join->scratch);
    int count = 0;

    for (uint32 group = 1; group < join->keys->count; group++) {
        EcefClouds set = {{sorted.rows + sorted.starts[group], join->held.rows + join->held.starts[group]},
                          {sorted.starts[group + 1] - sorted.starts[group],
                           join->held.starts[group + 1] - join->held.starts[group]}};

        if (join->census->is_tiled[group] && set.count[0] >= ECEF_TILE / 4 &&
            ecef_cloud_enclose(run, 0, set.rows[0], set.count[0], streamed))
            sets[count++] = set;
    }
    return count;
}

void ecef_census_take(EcefRun *run)
{
    EcefJoin *join = run->join;
    EcefCensus *census = join->census;
    EcefClouds *sets = MemoryContextAlloc(join->scratch, (join->rows / ECEF_TILE) * sizeof *sets);
    EcefBox streamed = census->held;
    int count = run->problem ? 0 : choose_sets(run, sets, &streamed);
    MemoryContext block = AllocSetContextCreate(join->scratch, "pg_ecef tiles", ALLOCSET_DEFAULT_SIZES);

    if (count == 0 || !reach_to(run, census, &streamed))
        return;

    MemoryContext caller = MemoryContextSwitchTo(block);

    for (int first = 0, end = 0; first < count && !run->problem; first = end) {
        for (int64 points = 0; end < count && points < MOST_BLOCK_POINTS &&
                               (end - first) * census->shells.count < MOST_BLOCK_COUNTS;
             end++)
            points += sets[end].count[0] + sets[end].count[1];
        count_sets(run, sets + first, end - first);
        MemoryContextReset(block);
    }
    MemoryContextSwitchTo(caller);
}
