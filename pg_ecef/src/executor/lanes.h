/* The SIMD loops: plain C over arrays of words. None of them touches PostgreSQL. */
#pragma once

#include <stdbool.h>

#include "kernels/steps.h"
#include "simd.h"

/* Enough rows to spread a step's overhead, and few enough to keep a program's registers in the L1 cache. */
#define ECEF_LANES 512

/* What has become of each row of a batch. */
enum {
    ECEF_LANE_DROPPED = 0,
    ECEF_LANE_ALIVE = 1,
    ECEF_LANE_DEFERRED = 2
};

typedef struct EcefLaneOp {
    int operands;
    /* Returns whether it may have deferred a lane. */
    bool (*run)(int count, EcefWord *out, const EcefWord *const *in, int64_t *fates);
} EcefLaneOp;

extern const EcefLaneOp ecef_lane_ops[ECEF_OPS];

void ecef_lanes_fill(int count, int64_t *out, int64_t value);
void ecef_lanes_gather(int count, EcefWord *out, const EcefWord *column, const uint32_t *rows);
void ecef_lanes_recode(int count, EcefWord *out, const EcefWord *codes, const int64_t *recode);

/* Drops the lanes where `condition` is false, and returns how many are alive. */
int ecef_lanes_keep(int count, int64_t *fates, const EcefWord *condition);

/* Returns how many lanes are alive, and sets how many are deferred. */
int ecef_lanes_tally(int count, const int64_t *fates, int *deferred);

void ecef_lanes_list_alive(int count, const int64_t *fates, uint32_t *lanes);

/* Widens [*min, *max] to take in the live lanes. */
void ecef_lanes_range(int count, const EcefWord *values, const int64_t *fates, int64_t *min, int64_t *max);

/* SQUARED or DISTANCE, from the points in[0..2] to one point. */
void ecef_lanes_measure(int count, EcefWord *out, const EcefWord *const *in, EcefVector to, bool squared);

/* Converts lanes [first, end) of in[0..4] (x, y, z, epoch, extra turns), taking all to lie in one day. */
void ecef_lanes_spin(int first, int end, EcefWord *const *out, const EcefWord *const *in, const EcefDay *day,
                     int64_t midnight, int way);

/* A stretch of lanes whose numbers are all the same, or go up by one, or neither. */
typedef enum EcefPattern {
    ECEF_PATTERN_SAME,
    ECEF_PATTERN_CONSECUTIVE,
    ECEF_PATTERN_SCATTERED,
    ECEF_PATTERNS
} EcefPattern;

/* The pattern of all the lanes together. Stored rows have order, so runs are common. */
ECEF_INLINE EcefPattern ecef_pattern_of(int count, const uint32_t *numbers)
{
    uint32_t next = numbers[0], stride = numbers[count - 1] != next, difference = 0;

    if (numbers[count - 1] != next + (count - 1) * stride)
        return ECEF_PATTERN_SCATTERED;
    for (int i = 0; i < count; i++, next += stride)
        difference |= numbers[i] ^ next;
    return difference ? ECEF_PATTERN_SCATTERED : stride ? ECEF_PATTERN_CONSECUTIVE : ECEF_PATTERN_SAME;
}

/* Puts the low `bits` of each value into its cell number. The first call starts each number as `shared`. */
void ecef_lanes_add_to_cells(int count, uint32_t *cells, bool first, uint32_t shared, const EcefWord *values,
                             int bits, int shift);

/*
 * Looks up the live lanes' cells, and gives the others group 0. Returns whether a live lane got 0 too.
 * `fates` may be NULL if all are alive.
 */
bool ecef_lanes_look_up(int count, uint32_t *groups, const uint32_t *cells, const uint32_t *directory,
                        const int64_t *fates);
