/*
 * Folds lanes into groups. A run of one group reduces with SIMD, and a run of consecutive groups updates
 * with SIMD. Other lanes go one at a time.
 */
#include "executor/folds.h"

#include <endian.h>
#include <string.h>

#define SUMS_AT_ONCE 3

typedef double Quad __attribute__((vector_size(4 * sizeof(double))));

/* Folds `count` lanes. `states` and `errors` start at the first lane's group, unless the pattern is
 * scattered. */
typedef void (*FoldLoop)(int count, const uint32_t *groups, EcefWord *states, EcefWord *errors,
                         const EcefWord *values);

#define DEFINE_LOOP(name, ...)                                                                               \
    ECEF_SIMD static void name(int count, __attribute__((unused)) const uint32_t *groups,                    \
                               EcefWord *restrict states, __attribute__((unused)) EcefWord *restrict errors, \
                               __attribute__((unused)) const EcefWord *restrict values)                      \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }

/* GCC does not vectorize an update in place of a union's member, hence the plain pointers. */
#define DEFINE_INTEGER_LOOPS(name, fold, value)                                                              \
    DEFINE_LOOP(name##_same, {                                                                               \
        int64_t state = states->i;                                                                           \
        for (int lane = 0; lane < count; lane++)                                                             \
            state = ecef_fold_integer(fold, state, value);                                                   \
        states->i = state;                                                                                   \
    })                                                                                                       \
    DEFINE_LOOP(name##_consecutive, {                                                                        \
        int64_t *integers = &states->i;                                                                      \
        for (int lane = 0; lane < count; lane++)                                                             \
            integers[lane] = ecef_fold_integer(fold, integers[lane], value);                                 \
    })                                                                                                       \
    DEFINE_LOOP(name##_scattered, {                                                                          \
        for (int lane = 0; lane < count; lane++)                                                             \
            states[groups[lane]].i = ecef_fold_integer(fold, states[groups[lane]].i, value);                 \
    })

DEFINE_INTEGER_LOOPS(count, ECEF_FOLD_COUNT, 1)
DEFINE_INTEGER_LOOPS(total, ECEF_FOLD_SUM_I, values[lane].i)
DEFINE_INTEGER_LOOPS(min, ECEF_FOLD_MIN, values[lane].i)
DEFINE_INTEGER_LOOPS(max, ECEF_FOLD_MAX, values[lane].i)

/* ecef_sum_add, four wide. */
ECEF_INLINE void add_quad(Quad *sums, Quad *errors, const Quad *values)
{
    Quad before = *sums, after = before + *values, part = after - before;

    *sums = after;
    *errors += (before - (after - part)) + (*values - part);
}

DEFINE_LOOP(sum_same, {
    Quad sums = {states->f}, lost = {errors->f}, next;
    EcefWord total = {0}, error = {0};
    int lane = 0;

    for (; lane + 4 <= count; lane += 4) {
        memcpy(&next, values + lane, sizeof next);
        add_quad(&sums, &lost, &next);
    }
    for (; lane < count; lane++)
        ecef_sum_add(&total, &error, values[lane].f);
    for (int i = 0; i < 4; i++)
        ecef_sum_add(&total, &error, sums[i]);
    *states = total;
    errors->f = error.f + ((lost[0] + lost[1]) + (lost[2] + lost[3]));
})

DEFINE_LOOP(sum_consecutive, {
    double *sums = &states->f, *lost = &errors->f;

    for (int lane = 0; lane < count; lane++) {
        double before = sums[lane];
        sums[lane] = before + values[lane].f;
        lost[lane] += ecef_sum_error(before, values[lane].f, sums[lane]);
    }
})

DEFINE_LOOP(sum_scattered, {
    for (int lane = 0; lane < count; lane++)
        ecef_sum_add(&states[groups[lane]], &errors[groups[lane]], values[lane].f);
})

static const FoldLoop loops[][ECEF_PATTERNS] = {
    [ECEF_FOLD_COUNT] = {count_same, count_consecutive, count_scattered},
    [ECEF_FOLD_SUM_I] = {total_same, total_consecutive, total_scattered},
    [ECEF_FOLD_SUM_F] = {sum_same, sum_consecutive, sum_scattered},
    [ECEF_FOLD_MIN] = {min_same, min_consecutive, min_scattered},
    [ECEF_FOLD_MAX] = {max_same, max_consecutive, max_scattered},
};

static void fold_stretch(EcefPattern pattern, int first, int count, const uint32_t *groups,
                         const EcefFoldTarget *target)
{
    uint32_t group = pattern == ECEF_PATTERN_SCATTERED ? 0 : groups[first];

    loops[target->fold][pattern](count, groups + first, target->states + group,
                                 target->errors ? target->errors + group : NULL,
                                 target->values ? target->values + first : NULL);
}

/*
 * A count and three sums, as in a mean position, over few groups: each lane is then one addition of quads, in
 * a table that lasts for the batch. Neighbours often share a group, so they take turns among copies of its
 * entry, and none waits for the sum before it.
 */
#define FEW_GROUPS 64
#define COPIES 4

ECEF_SIMD static void fold_means(int count, const uint32_t *groups, uint32_t group_count,
                                 const EcefFoldTarget *counts, const EcefFoldTarget *const *sums)
{
    const EcefWord *x = sums[0]->values, *y = sums[1]->values, *z = sums[2]->values;
    struct {
        Quad sums, errors;
    } table[FEW_GROUPS][COPIES], *entry;

    memset(table, 0, group_count * sizeof *table);
#pragma GCC unroll 4
    for (uint32_t lane = 0; lane < (uint32_t)count; lane++) {
        entry = &table[groups[lane]][lane % COPIES];
        add_quad(&entry->sums, &entry->errors, &(Quad){x[lane].f, y[lane].f, z[lane].f, 1});
    }
    for (uint32_t group = 0; group < group_count; group++) {
        entry = table[group];
        for (int copy = 1; copy < COPIES; copy++) {
            add_quad(&entry->sums, &entry->errors, &entry[copy].sums);
            entry->errors += entry[copy].errors;
        }
        if (entry->sums[SUMS_AT_ONCE] == 0)
            continue;
        counts->states[group].i += (int64_t)entry->sums[SUMS_AT_ONCE];
        for (int i = 0; i < SUMS_AT_ONCE; i++) {
            ecef_sum_add(&sums[i]->states[group], &sums[i]->errors[group], entry->sums[i]);
            sums[i]->errors[group].f += entry->errors[i];
        }
    }
}

/* Returns a bit for each target that it has folded. */
static uint64_t try_means(int count, const uint32_t *groups, uint32_t group_count,
                          const EcefFoldTarget *targets, int target_count)
{
    const EcefFoldTarget *sums[SUMS_AT_ONCE];
    uint64_t folded = 1;
    int found = 0;

    for (int t = 0; t < target_count && found < SUMS_AT_ONCE; t++) {
        if (targets[t].fold == ECEF_FOLD_SUM_F) {
            sums[found++] = &targets[t];
            folded |= (uint64_t)1 << t;
        }
    }
    if (found < SUMS_AT_ONCE || group_count > FEW_GROUPS || (uint32_t)count < group_count)
        return 0;
    fold_means(count, groups, group_count, &targets[0], sums);
    return folded;
}

/*
 * links[i] is the pattern of lanes i and i + 1. They are read eight at a time, and a run needs that many.
 * Returns the length of the stretch at their start.
 */
ECEF_INLINE int next_stretch(int count, const uint8_t *links, EcefPattern *pattern)
{
    const int stride = sizeof(uint64_t);
    uint64_t run = links[0] * 0x0101010101010101UL, word;
    int length = 0;

    for (memcpy(&word, links, stride); word == run && links[0] != ECEF_PATTERN_SCATTERED;
         memcpy(&word, links + length, stride))
        length += stride;
    if (length == 0) {
        *pattern = ECEF_PATTERN_SCATTERED;
        for (length = 1; length < count; length += stride) {
            memcpy(&word, links + length, stride);
            if (word == 0 || word == 0x0101010101010101UL)
                return length;
        }
        return count;
    }
    *pattern = links[0];
    return length + __builtin_ctzll(le64toh(word ^ run)) / 8 + 1;
}

ECEF_SIMD void ecef_fold_lanes(int count, const uint32_t *groups, uint32_t group_count,
                               const EcefFoldTarget *targets, int target_count)
{
    EcefPattern whole = ecef_pattern_of(count, groups), pattern = whole;
    uint64_t folded =
        whole == ECEF_PATTERN_SCATTERED ? try_means(count, groups, group_count, targets, target_count) : 0;
    uint8_t links[ECEF_LANES + sizeof(uint64_t)];

    if (__builtin_popcountll(folded) == target_count)
        return;
    if (whole == ECEF_PATTERN_SCATTERED) {
        for (int lane = 0; lane < count - 1; lane++) {
            uint32_t rise = groups[lane + 1] - groups[lane];
            links[lane] = rise < ECEF_PATTERN_SCATTERED ? rise : ECEF_PATTERN_SCATTERED;
        }
        memset(links + count - 1, ECEF_PATTERN_SCATTERED, sizeof(uint64_t));
    }
    for (int first = 0, length = count; first < count; first += length) {
        if (whole == ECEF_PATTERN_SCATTERED)
            length = next_stretch(count - first, links + first, &pattern);
        for (int t = 0; t < target_count; t++)
            if (!(folded >> t & 1))
                fold_stretch(pattern, first, length, groups, &targets[t]);
    }
}
