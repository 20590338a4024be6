/* The SIMD loops that fold a batch's values into the states of its groups. */
#pragma once

#include "executor/lanes.h"

/* One accumulator: its word of every group's state, and its value in every lane. */
typedef struct EcefFoldTarget {
    EcefFold fold;
    EcefWord *states;
    EcefWord *errors; /* of a SUM_F */
    const EcefWord *values;
} EcefFoldTarget;

/* The first target is the count of rows. */
void ecef_fold_lanes(int count, const uint32_t *groups, uint32_t group_count, const EcefFoldTarget *targets,
                     int target_count);

ECEF_INLINE void ecef_sum_add(EcefWord *sum, EcefWord *error, double value)
{
    double before = sum->f, after = before + value;

    sum->f = after;
    error->f += ecef_sum_error(before, value, after);
}
