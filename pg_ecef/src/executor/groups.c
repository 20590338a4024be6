/* The table of groups: a hash table of keys, a directory in front of it, and the states by column. */
#include "executor/groups.h"

#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "executor/folds.h"

#define FIRST_CAPACITY 64
#define MAX_DIRECTORY_BITS 20

/* Bounds that are known to be this close are used as they are, though a filter may leave a narrower range. */
#define NARROW_RANGE 1024

static void add_group(EcefGroups *groups, const int64 *key)
{
    uint32 group = groups->count++;

    memcpy(groups->keys + (size_t)group * (groups->key_count + 1), key,
           (groups->key_count + 1) * sizeof *key);
    for (int word = 0; word < groups->word_count; word++)
        groups->states[word][group].i = ecef_fold_identity(groups->accumulators[word].fold);
}

EcefGroups *ecef_groups_create(int key_count, const EcefAccumulator *accumulators, int word_count)
{
    EcefGroups *groups = palloc(sizeof *groups);

    *groups = (EcefGroups){
        .key_count = key_count,
        .word_count = word_count,
        .accumulators = accumulators,
        .capacity = FIRST_CAPACITY,
        .keys = palloc(FIRST_CAPACITY * (key_count + 1) * sizeof(int64)),
        .slots = palloc0(2 * FIRST_CAPACITY * sizeof(uint32)),
        .directory = palloc0(sizeof(uint32)),
    };
    for (int word = 0; word < word_count; word++)
        groups->states[word] = palloc(FIRST_CAPACITY * sizeof(EcefWord));
    for (int k = 0; k < key_count; k++)
        groups->ranges[k] = (EcefKeyRange){PG_INT64_MAX, PG_INT64_MIN, 0};
    add_group(groups, (EcefKeyWords){0});
    return groups;
}

size_t ecef_groups_bytes(const EcefGroups *groups)
{
    return (size_t)groups->capacity * (groups->key_count + 1 + groups->word_count + 1) * sizeof(EcefWord);
}

static pg_attribute_always_inline bool has_key(const EcefGroups *groups, uint32 group, const int64 *key,
                                               int key_count)
{
    const int64 *stored = groups->keys + (size_t)group * (key_count + 1);
    int64 difference = 0;

    if (group >= groups->count)
        return false;
    for (int k = 0; k <= key_count; k++)
        difference |= stored[k] ^ key[k];
    return difference == 0;
}

/* The slot that holds the key's group, or the empty one where it would go. */
static pg_attribute_always_inline uint32 *slot_of(const EcefGroups *groups, const int64 *key, int key_count)
{
    uint64 hash = 0, mask = 2 * (uint64)groups->capacity - 1;

    for (int k = 0; k < key_count; k++)
        hash = ecef_hash(hash, key[k]);
    for (;; hash++) {
        uint32 *slot = &groups->slots[hash & mask];

        if (*slot == 0 || has_key(groups, *slot, key, key_count))
            return slot;
    }
}

static void grow(EcefGroups *groups)
{
    size_t capacity = groups->capacity *= 2;
    MemoryContext memory = GetMemoryChunkContext(groups);

    groups->keys = repalloc_huge(groups->keys, capacity * (groups->key_count + 1) * sizeof(int64));
    for (int word = 0; word < groups->word_count; word++)
        groups->states[word] = repalloc_huge(groups->states[word], capacity * sizeof(EcefWord));
    pfree(groups->slots);
    groups->slots =
        MemoryContextAllocExtended(memory, 2 * capacity * sizeof(uint32), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
    for (uint32 group = 1; group < groups->count; group++)
        *slot_of(groups, ecef_group_key(groups, group), groups->key_count) = group;
}

static pg_attribute_always_inline uint32 find(EcefGroups *groups, const int64 *key, int key_count, bool add)
{
    uint32 *slot = slot_of(groups, key, key_count);

    if (*slot != 0 || !add)
        return *slot;

    uint32 group = *slot = groups->count;
    add_group(groups, key);
    if (groups->count == groups->capacity)
        grow(groups);
    return group;
}

uint32 ecef_groups_find(EcefGroups *groups, const int64 *key, bool add)
{
    return find(groups, key, groups->key_count, add);
}

/* Takes in the batch's keys. If one needs more bits, the directory starts again empty, or goes for good. */
static void widen_directory(EcefGroups *groups, EcefMachine *machine, const EcefKey *keys)
{
    int total_bits = 0;
    bool widened = false;

    for (int k = 0; k < groups->key_count; k++) {
        EcefKeyRange *range = &groups->ranges[k];
        const EcefRegister *ordinals = &machine->registers[keys[k].ordinal];

        if (keys[k].type == ECEF_TYPE_BOOL) {
            *range = (EcefKeyRange){0, 1, range->bits};
        } else if ((uint64)ordinals->max - (uint64)ordinals->min < NARROW_RANGE) {
            range->min = Min(range->min, ordinals->min);
            range->max = Max(range->max, ordinals->max);
        } else {
            ecef_lanes_range(machine->batch.count, ordinals->values, machine->fates, &range->min,
                             &range->max);
        }

        uint64 span = (uint64)range->max - (uint64)range->min;
        int bits = span == 0 ? 0 : pg_leftmost_one_pos64(span) + 1;
        widened |= bits != range->bits;
        range->bits = bits;
        total_bits += bits;
    }
    if (!widened)
        return;
    pfree(groups->directory);
    groups->directory =
        total_bits > MAX_DIRECTORY_BITS
            ? NULL
            : MemoryContextAllocZero(GetMemoryChunkContext(groups), sizeof(uint32) << total_bits);
}

/* Returns whether any live lane is left without a group. */
static bool look_up_cells(EcefGroups *groups, EcefMachine *machine, const EcefKey *keys, uint32 *cells,
                          uint32 *found)
{
    int count = machine->batch.count, shifts[ECEF_MAX_KEYS];
    uint32 shared = 0;
    bool first = true;

    for (int k = groups->key_count - 1, shift = 0; k >= 0; shift += groups->ranges[k--].bits) {
        const EcefRegister *ordinals = &machine->registers[keys[k].ordinal];

        shifts[k] = shift;
        if (ordinals->uniform)
            shared |= ((uint32)ordinals->values[0].i & ((1U << groups->ranges[k].bits) - 1)) << shift;
    }
    for (int k = 0; k < groups->key_count; k++) {
        const EcefRegister *ordinals = &machine->registers[keys[k].ordinal];

        if (!ordinals->uniform) {
            ecef_lanes_add_to_cells(count, cells, first, shared,
                                    ecef_machine_values(machine, keys[k].ordinal), groups->ranges[k].bits,
                                    shifts[k]);
            first = false;
        }
    }
    for (int lane = 0; first && lane < count; lane++)
        cells[lane] = shared;
    ecef_machine_fetch_ahead(machine);
    return ecef_lanes_look_up(count, found, cells, groups->directory,
                              machine->alive < count ? machine->fates : NULL);
}

/* Finds the groups of the live lanes that have none yet. Keys tend to repeat, or to come again in the same
 * order. */
static pg_attribute_always_inline void hash_lanes(EcefGroups *groups, const EcefMachine *machine,
                                                  const EcefWord **values, int key_count, bool add,
                                                  uint32 *found)
{
    EcefKeyWords key = {0};
    uint32 group = 0;
    bool first = true;

    for (int lane = 0; lane < machine->batch.count; lane++) {
        int64 difference = first;

        if (found[lane] != 0 || machine->fates[lane] != ECEF_LANE_ALIVE)
            continue;
        for (int k = 0; k < key_count; k++) {
            difference |= key[k] ^ values[k][lane].i;
            key[k] = values[k][lane].i;
        }
        if (difference != 0)
            group =
                has_key(groups, group + 1, key, key_count) ? group + 1 : find(groups, key, key_count, add);
        found[lane] = group;
        first = false;
    }
}

void ecef_groups_find_lanes(EcefGroups *groups, EcefMachine *machine, const EcefKey *keys, bool add,
                            uint32 *found)
{
    const EcefWord *values[ECEF_MAX_KEYS];
    uint32 cells[ECEF_LANES];
    int key_count = groups->key_count;

    if (groups->directory)
        widen_directory(groups, machine, keys);
    ecef_machine_fetch_ahead(machine);

    bool direct = groups->directory != NULL;
    if (direct && !look_up_cells(groups, machine, keys, cells, found))
        return;
    if (!direct)
        memset(found, 0, machine->batch.count * sizeof *found);
    for (int k = 0; k < key_count; k++)
        values[k] = ecef_machine_values(machine, keys[k].value);
    if (key_count == 1)
        hash_lanes(groups, machine, values, 1, add, found);
    else
        hash_lanes(groups, machine, values, key_count, add, found);
    for (int lane = 0; direct && lane < machine->batch.count; lane++)
        if (found[lane] != 0)
            groups->directory[cells[lane]] = found[lane];
}

void ecef_groups_fold_lanes(EcefGroups *groups, EcefMachine *machine, const uint32 *found)
{
    EcefFoldTarget targets[ECEF_MAX_ACCUMULATORS];
    int count = 0;

    for (int word = 0; word < groups->word_count; word++) {
        EcefAccumulator accumulator = groups->accumulators[word];

        if (accumulator.fold == ECEF_FOLD_COUNT || accumulator.source >= 0)
            targets[count++] = (EcefFoldTarget){
                .fold = accumulator.fold,
                .states = groups->states[word],
                .errors = accumulator.fold == ECEF_FOLD_SUM_F ? groups->states[word + 1] : NULL,
                .values = accumulator.source >= 0 ? ecef_machine_values(machine, accumulator.source) : NULL,
            };
    }
    ecef_machine_fetch_ahead(machine);
    ecef_fold_lanes(machine->batch.count, found, groups->count, targets, count);
    ecef_machine_fetch_ahead(machine);
}

void ecef_groups_merge(EcefGroups *groups, uint32 group, const EcefWord *state)
{
    for (int word = 0; word < groups->word_count; word++) {
        EcefFold fold = groups->accumulators[word].fold;
        EcefWord *target = &groups->states[word][group];

        if (fold == ECEF_FOLD_SUM_F)
            ecef_sum_add(target, &groups->states[word + 1][group], state[word].f);
        else if (fold == ECEF_FOLD_ERROR)
            target->f += state[word].f;
        else
            target->i = ecef_fold_integer(fold, target->i, state[word].i);
    }
}
