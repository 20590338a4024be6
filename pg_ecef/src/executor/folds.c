/*
 * Folds lanes into groups. Stored rows have order, so a batch is often a few runs: of one group, which
 * reduce with SIMD, or of consecutive groups, which update with SIMD. Other batches go a lane at a time.
 */
#include "executor/folds.h"

#include <string.h>

#define SHORTEST_AVERAGE_RUN 16
#define PARTIAL_SUMS 8
#define SUMS_AT_ONCE 3

typedef enum Pattern {
    ONE_GROUP,   /* groups[0] throughout */
    CONSECUTIVE, /* groups[0] + lane */
    SCATTERED
} Pattern;

ECEF_INLINE void fold_integers(EcefFold fold, Pattern pattern, int count, const uint32_t *groups,
                               EcefWord *restrict states, const EcefWord *restrict values)
{
    EcefWord *first = states + groups[0];
    int64_t reduced = first->i;

    for (int lane = 0; lane < count; lane++) {
        int64_t value = fold == ECEF_FOLD_COUNT ? 1 : values[lane].i;

        if (pattern == ONE_GROUP)
            reduced = ecef_fold_integer(fold, reduced, value);
        else if (pattern == CONSECUTIVE)
            first[lane].i = ecef_fold_integer(fold, first[lane].i, value);
        else
            states[groups[lane]].i = ecef_fold_integer(fold, states[groups[lane]].i, value);
    }
    if (pattern == ONE_GROUP)
        first->i = reduced;
}

ECEF_INLINE void sum_one_group(int count, EcefWord *sum, EcefWord *error, const EcefWord *values)
{
    typedef double Partials __attribute__((vector_size(PARTIAL_SUMS * sizeof(double))));
    Partials sums = {0}, errors = {0}, next;
    EcefWord total = *sum, lost = *error;
    int lane = 0;

    for (; lane + PARTIAL_SUMS <= count; lane += PARTIAL_SUMS) {
        memcpy(&next, values + lane, sizeof next);
        Partials after = sums + next, part = after - sums;
        errors += (sums - (after - part)) + (next - part);
        sums = after;
    }
    for (; lane < count; lane++)
        ecef_sum_add(&total, &lost, values[lane].f);
    for (int i = 0; i < PARTIAL_SUMS; i++) {
        ecef_sum_add(&total, &lost, sums[i]);
        lost.f += errors[i];
    }
    *sum = total;
    *error = lost;
}

ECEF_INLINE void sum_consecutive(int count, EcefWord *restrict sums, EcefWord *restrict errors,
                                 const EcefWord *restrict values)
{
    for (int lane = 0; lane < count; lane++)
        ecef_sum_add(&sums[lane], &errors[lane], values[lane].f);
}

/* Scattered sums of floats are left to sum_scattered. */
ECEF_INLINE void fold_run(Pattern pattern, int first, int count, const uint32_t *groups,
                          const EcefFoldTarget *target)
{
    const EcefWord *values = target->values ? target->values + first : NULL;

    groups += first;
    if (!values)
        fold_integers(ECEF_FOLD_COUNT, pattern, count, groups, target->states, NULL);
    else if (target->fold == ECEF_FOLD_SUM_I)
        fold_integers(ECEF_FOLD_SUM_I, pattern, count, groups, target->states, values);
    else if (target->fold == ECEF_FOLD_MIN)
        fold_integers(ECEF_FOLD_MIN, pattern, count, groups, target->states, values);
    else if (target->fold == ECEF_FOLD_MAX)
        fold_integers(ECEF_FOLD_MAX, pattern, count, groups, target->states, values);
    else if (pattern == ONE_GROUP)
        sum_one_group(count, target->states + groups[0], target->errors + groups[0], values);
    else if (pattern == CONSECUTIVE)
        sum_consecutive(count, target->states + groups[0], target->errors + groups[0], values);
}

/* Each addition waits for the one before it in the same group, so several sums go together to overlap. */
ECEF_INLINE void sum_together(int count, const uint32_t *groups, const EcefFoldTarget *const *sums,
                              int sum_count)
{
    EcefFoldTarget local[SUMS_AT_ONCE];

    for (int i = 0; i < sum_count; i++)
        local[i] = *sums[i];
    for (int lane = 0; lane < count; lane++) {
        uint32_t group = groups[lane];
        for (int i = 0; i < sum_count; i++)
            ecef_sum_add(&local[i].states[group], &local[i].errors[group], local[i].values[lane].f);
    }
}

ECEF_INLINE void sum_scattered(int count, const uint32_t *groups, const EcefFoldTarget *targets,
                               int target_count)
{
    const EcefFoldTarget *sums[SUMS_AT_ONCE];
    int waiting = 0;

    for (int t = 0; t < target_count; t++) {
        if (targets[t].fold == ECEF_FOLD_SUM_F)
            sums[waiting++] = &targets[t];
        if (waiting == SUMS_AT_ONCE) {
            sum_together(count, groups, sums, SUMS_AT_ONCE);
            waiting = 0;
        }
    }
    if (waiting == 2)
        sum_together(count, groups, sums, 2);
    else if (waiting == 1)
        sum_together(count, groups, sums, 1);
}

/* Folds the batch if it is made of long runs of the pattern. */
ECEF_INLINE bool fold_runs(Pattern pattern, int count, const uint32_t *groups, const EcefFoldTarget *targets,
                           int target_count)
{
    uint8_t ends[ECEF_LANES];
    uint32_t breaks = 0;

    for (int lane = 0; lane < count - 1; lane++) {
        ends[lane] = groups[lane + 1] != groups[lane] + (pattern == CONSECUTIVE);
        breaks += ends[lane];
    }
    if (breaks * SHORTEST_AVERAGE_RUN > (uint32_t)count)
        return false;

    for (int first = 0, length; first < count; first += length) {
        const uint8_t *last = memchr(ends + first, 1, count - 1 - first);

        length = last ? (int)(last - ends) + 1 - first : count - first;
        for (int t = 0; t < target_count; t++)
            fold_run(pattern, first, length, groups, &targets[t]);
    }
    return true;
}

ECEF_SIMD void ecef_fold_lanes(int count, const uint32_t *groups, const EcefFoldTarget *targets,
                               int target_count)
{
    if (fold_runs(ONE_GROUP, count, groups, targets, target_count) ||
        fold_runs(CONSECUTIVE, count, groups, targets, target_count))
        return;
    for (int t = 0; t < target_count; t++)
        fold_run(SCATTERED, 0, count, groups, &targets[t]);
    sum_scattered(count, groups, targets, target_count);
}
