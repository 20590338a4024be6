/*
 * Numbers the distinct keys of a query from 1, in order of appearance, and holds a state for each. Group 0
 * stands for none: it takes in the lanes that are not alive, and nobody reads it.
 */
#pragma once

#include "executor/machine.h"

/* The words of a key, then one whose bit i says that word i is NULL. A NULL word is 0. */
typedef int64 EcefKeyWords[ECEF_MAX_KEYS + 1];

/* The values that one key has shown so far, and the low bits that tell them apart. */
typedef struct EcefKeyRange {
    int64 min, max;
    int bits;
} EcefKeyRange;

typedef struct EcefGroups {
    int key_count;
    int word_count;
    const EcefAccumulator *accumulators;

    uint32 count; /* with group 0 */
    uint32 capacity;
    int64 *keys;                             /* key_count + 1 words for each group */
    EcefWord *states[ECEF_MAX_ACCUMULATORS]; /* by word, then by group */
    uint32 *slots;                           /* 2 * capacity groups, by hash with linear probing */

    /* While the keys lie close together, their low bits index a directory that spares the hashing. */
    EcefKeyRange ranges[ECEF_MAX_KEYS];
    uint32 *directory;
} EcefGroups;

EcefGroups *ecef_groups_create(int key_count, const EcefAccumulator *accumulators, int word_count);
size_t ecef_groups_bytes(const EcefGroups *groups);

static inline const int64 *ecef_group_key(const EcefGroups *groups, uint32 group)
{
    return groups->keys + (size_t)group * (groups->key_count + 1);
}

/* The key's group. If it has none, it gets one if `add` is set. */
uint32 ecef_groups_find(EcefGroups *groups, const int64 *key, bool add);

/* The same for each lane of a finished run. */
void ecef_groups_find_lanes(EcefGroups *groups, EcefMachine *machine, const EcefKey *keys, bool add,
                            uint32 *found);

void ecef_groups_fold_lanes(EcefGroups *groups, EcefMachine *machine, const uint32 *found);

/* Folds in the state of some other rows of the group. */
void ecef_groups_merge(EcefGroups *groups, uint32 group, const EcefWord *state);
