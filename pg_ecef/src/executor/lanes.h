/*
 * The SIMD loops. They are plain C over arrays of words, compiled for AVX-512, for AVX2 and for any CPU, and
 * the dynamic loader picks one. None of them touches PostgreSQL.
 */
#pragma once

#include <stdbool.h>

#include "kernels/steps.h"

/* Enough rows to spread a step's overhead, and few enough to keep a program's registers in the L1 cache. */
#define ECEF_LANES 512

#if defined(__x86_64__) && !defined(__clang__) && !defined(ECEF_ONE_TARGET)
#define ECEF_SIMD __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ECEF_SIMD
#endif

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

/* Converts lanes [first, end) of in[0..4] (x, y, z, epoch, extra turns), taking all to lie in one day. */
void ecef_lanes_spin(int first, int end, EcefWord *const *out, const EcefWord *const *in, const EcefDay *day,
                     int64_t midnight, bool inverse);

/* A stretch of lanes whose numbers are all the same, or go up by one, or neither. */
typedef enum EcefPattern {
    ECEF_PATTERN_SAME,
    ECEF_PATTERN_CONSECUTIVE,
    ECEF_PATTERN_SCATTERED,
    ECEF_PATTERNS
} EcefPattern;

#define ECEF_SHORTEST_RUN 16
#define ECEF_SCATTERED_STRETCH 32

ECEF_INLINE bool ecef_run_continues(const uint32_t *numbers, uint32_t first, uint32_t stride)
{
    uint32_t difference = 0;

#pragma GCC unroll 1
    for (uint32_t i = 0; i < ECEF_SHORTEST_RUN; i++)
        difference |= numbers[i] ^ (first + i * stride);
    return difference == 0;
}

/* Returns the length of the stretch at the start of `numbers`. Stored rows have order, so runs are common. */
ECEF_INLINE int ecef_next_stretch(int count, const uint32_t *numbers, EcefPattern *pattern)
{
    uint32_t first = numbers[0], stride = count > 1 && numbers[1] != first;
    int length = 0;

    while (length + ECEF_SHORTEST_RUN <= count &&
           ecef_run_continues(numbers + length, first + length * stride, stride))
        length += ECEF_SHORTEST_RUN;
    if (length == 0) {
        *pattern = ECEF_PATTERN_SCATTERED;
        return count < ECEF_SCATTERED_STRETCH ? count : ECEF_SCATTERED_STRETCH;
    }
    while (length < count && numbers[length] == first + length * stride)
        length++;
    *pattern = stride ? ECEF_PATTERN_CONSECUTIVE : ECEF_PATTERN_SAME;
    return length;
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
