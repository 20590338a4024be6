/* A percentile's values are listed as they come, sorted into their groups at the end, and selected from. */
#include "executor/keepers.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "frames/geometry.h"

typedef struct Best {
    int64 rank;
    bool is_set;
    bool is_datum; /* it came from a deferred row */
    union {
        EcefWord words[ECEF_MAX_WORDS + 1]; /* a point's SRID is the last */
        NullableDatum datum;
    };
} Best;

typedef struct Keeper {
    const EcefAggregate *aggregate;
    const Aggref *call;
    struct Keeper *owner; /* of the list; percentiles of one expression share one */
    size_t count, room;   /* of `best` or of the list */

    Best *best; /* by group */
    int16 length;
    bool by_value;

    int64 *values; /* sortable */
    uint32 *groups;
    size_t *starts; /* of each group, once the values are in their order */
} Keeper;

typedef struct EcefKeepers {
    MemoryContext memory;
    size_t bytes;
    int count;
    Keeper each[FLEXIBLE_ARRAY_MEMBER]; /* by position; an aggregate that keeps nothing has no owner */
} EcefKeepers;

static bool is_percentile(const Keeper *keeper)
{
    return keeper->aggregate->kind >= ECEF_AGGREGATE_PERCENTILE_CONT;
}

static Keeper *find_owner(Keeper *first, Keeper *keeper)
{
    while (first < keeper && !(is_percentile(keeper) && is_percentile(first) &&
                               first->aggregate->order.value == keeper->aggregate->order.value &&
                               first->aggregate->filter == keeper->aggregate->filter &&
                               equal(first->call->args, keeper->call->args) &&
                               equal(first->call->aggfilter, keeper->call->aggfilter)))
        first++;
    return first;
}

void ecef_keepers_start(EcefRun *run)
{
    int count = list_length(run->query->aggregates);
    EcefKeepers *keepers = run->keepers = palloc0(offsetof(EcefKeepers, each) + count * sizeof(Keeper));

    keepers->memory = CurrentMemoryContext;
    keepers->count = count;
    for (int position = 0; position < count; position++) {
        Keeper *keeper = &keepers->each[position];

        *keeper = (Keeper){.aggregate = &run->code.aggregates[position],
                           .call = list_nth(run->query->aggregates, position),
                           .best = palloc(0),
                           .values = palloc(0),
                           .groups = palloc(0)};
        if (ecef_aggregate_keeps_values(keeper->aggregate->kind))
            keeper->owner = find_owner(keepers->each, keeper);
        get_typlenbyval(keeper->call->aggtype, &keeper->length, &keeper->by_value);
    }
}

size_t ecef_keepers_bytes(const EcefRun *run)
{
    return run->keepers->bytes;
}

/* Makes room for so many more values, or for the best of each group. */
static void reserve(EcefRun *run, Keeper *keeper, size_t more)
{
    size_t needed = is_percentile(keeper) ? keeper->count + more : run->groups->count, before = keeper->room;

    if (needed <= before)
        return;
    keeper->room = needed + needed / 4;
    if (is_percentile(keeper)) {
        keeper->values = repalloc_huge(keeper->values, keeper->room * sizeof(int64));
        keeper->groups = repalloc_huge(keeper->groups, keeper->room * sizeof(uint32));
        run->keepers->bytes += (keeper->room - before) * (2 * sizeof(int64) + sizeof(uint32));
    } else {
        keeper->best = repalloc_huge(keeper->best, keeper->room * sizeof(Best));
        memset(keeper->best + before, 0, (keeper->room - before) * sizeof(Best));
        run->keepers->bytes += (keeper->room - before) * sizeof(Best);
    }
}

/* The group's entry, emptied, if the rank beats it; or NULL. */
static inline Best *improve(EcefKeepers *keepers, Keeper *keeper, uint32 group, int64 rank)
{
    Best *best = &keeper->best[group];

    rank = keeper->aggregate->kind == ECEF_AGGREGATE_LAST ? ~rank : rank;
    if (best->is_set && rank >= best->rank)
        return NULL;
    if (unlikely(best->is_datum) && !best->datum.isnull && !keeper->by_value) {
        keepers->bytes -= datumGetSize(best->datum.value, false, keeper->length);
        pfree(DatumGetPointer(best->datum.value));
    }
    best->rank = rank;
    best->is_set = true;
    best->is_datum = false;
    return best;
}

static void take_lanes(EcefRun *run, Keeper *keeper, const uint32 *groups)
{
    EcefMachine *machine = run->machine;
    const EcefAggregate *aggregate = keeper->aggregate;
    const int registers[] = {aggregate->kept.reg, aggregate->kept.y, aggregate->kept.z, aggregate->kept.srid};
    const EcefWord *ranks = ecef_machine_values(machine, aggregate->order.value), *kept[lengthof(registers)];
    const EcefWord *filter = aggregate->filter >= 0 ? ecef_machine_values(machine, aggregate->filter) : NULL;
    int words = aggregate->kept.type == ECEF_TYPE_GEOMETRY ? lengthof(registers) : 1;
    bool lists = is_percentile(keeper);

    for (int word = 0; word < words; word++)
        kept[word] = ecef_machine_values(machine, registers[word]);
    reserve(run, keeper, machine->batch.count);
    for (int lane = 0; lane < machine->batch.count; lane++) {
        Best *best;

        if (groups[lane] == 0 || (filter && !filter[lane].i))
            continue;
        if (lists) {
            keeper->groups[keeper->count] = groups[lane];
            keeper->values[keeper->count++] = ecef_sortable(kept[0][lane].i);
        } else if ((best = improve(run->keepers, keeper, groups[lane], ranks[lane].i))) {
            for (int word = 0; word < words; word++)
                best->words[word] = kept[word][lane];
        }
    }
}

void ecef_keepers_take_lanes(EcefRun *run, const uint32 *groups)
{
    for (Keeper *keeper = run->keepers->each; keeper < run->keepers->each + run->keepers->count; keeper++)
        if (keeper->owner == keeper)
            take_lanes(run, keeper, groups);
}

void ecef_keepers_take_row(EcefRun *run, int position, uint32 group, NullableDatum kept, NullableDatum order)
{
    Keeper *keeper = &run->keepers->each[position];
    EcefType type = keeper->aggregate->order.type;

    /* TimescaleDB's versions differ in what they make of that. */
    if (order.isnull && !is_percentile(keeper))
        ecef_run_give_up(run, "first() or last() is given NULL to order by");
    if (order.isnull || keeper->owner != keeper)
        return;
    reserve(run, keeper, 1);

    EcefWord word = ecef_word_from_datum(type, order.value, NULL);
    if (is_percentile(keeper)) {
        keeper->groups[keeper->count] = group;
        keeper->values[keeper->count++] = ecef_sortable(word.i);
        return;
    }

    Best *best = improve(run->keepers, keeper, group,
                         ecef_type_is_float(type) ? ecef_sortable((EcefWord){.f = word.f + 0}.i) : word.i);
    if (!best)
        return;
    best->is_datum = true;
    best->datum = kept;
    if (!kept.isnull && !keeper->by_value) {
        MemoryContext caller = MemoryContextSwitchTo(run->keepers->memory);

        best->datum.value = datumCopy(kept.value, false, keeper->length);
        run->keepers->bytes += datumGetSize(best->datum.value, false, keeper->length);
        MemoryContextSwitchTo(caller);
    }
}

static void sort_into_groups(Keeper *keeper, uint32 group_count)
{
    int64 *sorted = MemoryContextAllocHuge(CurrentMemoryContext, keeper->count * sizeof *sorted);
    size_t *next = (keeper->starts = palloc_extended((group_count + 2) * sizeof(size_t),
                                                     MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO)) +
                   1;

    for (size_t i = 0; i < keeper->count; i++)
        next[keeper->groups[i] + 1]++;
    for (uint32 group = 1; group < group_count; group++)
        next[group] += next[group - 1];
    CHECK_FOR_INTERRUPTS();
    for (size_t i = 0; i < keeper->count; i++)
        sorted[next[keeper->groups[i]]++] = keeper->values[i];
    pfree(keeper->groups);
    pfree(keeper->values);
    keeper->values = sorted;
}

void ecef_keepers_finish(EcefRun *run)
{
    for (Keeper *keeper = run->keepers->each; keeper < run->keepers->each + run->keepers->count; keeper++) {
        if (keeper->owner == keeper && is_percentile(keeper))
            sort_into_groups(keeper, run->groups->count);
        else if (keeper->owner == keeper)
            reserve(run, keeper, 0);
    }
}

/* Moves the values below `bound` to the front, without a branch, and returns their number. */
static size_t move_forward(int64 *values, size_t count, int64 bound)
{
    size_t moved = 0;

    for (size_t i = 0; i < count; i++) {
        int64 value = values[i];

        values[i] = values[moved];
        values[moved] = value;
        moved += value < bound;
    }
    return moved;
}

/* The value that a sort would put in this place. It leaves the smaller ones before it, and the larger after.
 */
static double select_value(int64 *values, size_t count, size_t place)
{
    for (uint64 chance = count; count > 1;) {
        int64 pivot = values[(chance = ecef_hash(chance, 1)) % count];
        size_t skipped = move_forward(values, count, pivot);

        CHECK_FOR_INTERRUPTS();
        if (place < skipped) {
            count = skipped;
            continue;
        }
        if (skipped == 0 && place < (skipped = move_forward(values, count, pivot + 1)))
            break;
        values += skipped;
        place -= skipped;
        count -= skipped;
    }
    return (EcefWord){.i = ecef_sortable(values[place])}.f;
}

static double percentile(EcefAggregateKind kind, int64 *values, size_t count, double fraction)
{
    if (kind == ECEF_AGGREGATE_PERCENTILE_DISC)
        return select_value(values, count, (size_t)Max(1, ceil(fraction * (double)count)) - 1);

    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    double low = select_value(values, count, below);

    if (place == (double)below)
        return low;
    return low + (place - (double)below) * (select_value(values + below + 1, count - below - 1, 0) - low);
}

static Datum percentiles_of(const Keeper *keeper, uint32 group, bool *is_null)
{
    const Keeper *owner = keeper->owner;
    size_t first = owner->starts[group], count = owner->starts[group + 1] - first;
    double *fractions;
    int wanted = ecef_fractions_of(keeper->call, &fractions);
    Datum *results = palloc(wanted * sizeof *results);

    *is_null = count == 0;
    if (*is_null)
        return 0;
    for (int i = 0; i < wanted; i++)
        results[i] =
            Float8GetDatum(percentile(keeper->aggregate->kind, owner->values + first, count, fractions[i]));
    return keeper->by_value ? results[0]
                            : PointerGetDatum(construct_array(results, wanted, FLOAT8OID, sizeof(float8),
                                                              true, TYPALIGN_DOUBLE));
}

Datum ecef_keepers_value(const EcefRun *run, int position, uint32 group, bool *is_null)
{
    const Keeper *keeper = &run->keepers->each[position];

    if (is_percentile(keeper))
        return percentiles_of(keeper, group, is_null);

    const Best *best = &keeper->best[group];
    const EcefWord *words = best->words;
    *is_null = !best->is_set || (best->is_datum && best->datum.isnull);
    if (*is_null || best->is_datum)
        return best->datum.value;
    if (keeper->aggregate->kept.type != ECEF_TYPE_GEOMETRY)
        return ecef_word_to_datum(keeper->aggregate->kept.type, words[0], run->dictionary);
    return PointerGetDatum(
        ecef_geometry_make_point((EcefVector){words[0].f, words[1].f, words[2].f}, (int32)words[3].i));
}
