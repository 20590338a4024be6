/* The SIMD loops that evaluate steps and find groups. */
#include "executor/lanes.h"

#include <string.h>

#define I(n) in##n[lane].i
#define F(n) in##n[lane].f

/* A live lane is 1, so adding its own bit defers it and leaves the other fates as they are. */
#define DEFINE_LOOP(name, operands, member, value, defers)                                                   \
    ECEF_SIMD static bool run_##name(int count, EcefWord *restrict out, const EcefWord *const *in,           \
                                     int64_t *restrict fates)                                                \
    {                                                                                                        \
        __attribute__((unused)) const EcefWord *in0 = in[0], *in1 = in[1], *in2 = in[2], *in3 = in[3],       \
                                               *in4 = in[4], *in5 = in[5];                                   \
        int64_t deferring = 0;                                                                               \
        for (int lane = 0; lane < count; lane++) {                                                           \
            __typeof__(out->member) r = (value);                                                             \
            int64_t unsure = (defers);                                                                       \
            out[lane].member = r;                                                                            \
            fates[lane] += fates[lane] & unsure;                                                             \
            deferring |= unsure;                                                                             \
        }                                                                                                    \
        return deferring != 0;                                                                               \
    }

ECEF_LANE_OPS(DEFINE_LOOP)
ECEF_HOST_OPS(DEFINE_LOOP)

#define LIST_LOOP(name, operands, member, value, defers) [ECEF_OP_##name] = {operands, run_##name},

const EcefLaneOp ecef_lane_ops[ECEF_OPS] = {ECEF_LANE_OPS(LIST_LOOP) ECEF_HOST_OPS(LIST_LOOP)};

ECEF_SIMD void ecef_lanes_fill(int count, int64_t *out, int64_t value)
{
    for (int lane = 0; lane < count; lane++)
        out[lane] = value;
}

ECEF_SIMD void ecef_lanes_gather(int count, EcefWord *restrict out, const EcefWord *column,
                                 const uint32_t *rows)
{
    for (int lane = 0; lane < count; lane++)
        out[lane].i = column[rows[lane]].i;
}

ECEF_SIMD void ecef_lanes_recode(int count, EcefWord *out, const EcefWord *codes,
                                 const int64_t *restrict recode)
{
    for (int lane = 0; lane < count; lane++)
        out[lane].i = recode[codes[lane].i];
}

ECEF_SIMD int ecef_lanes_keep(int count, int64_t *restrict fates, const EcefWord *condition)
{
    int64_t alive = 0;

    for (int lane = 0; lane < count; lane++) {
        fates[lane] &= condition[lane].i | ECEF_LANE_DEFERRED;
        alive += fates[lane] & ECEF_LANE_ALIVE;
    }
    return (int)alive;
}

ECEF_SIMD int ecef_lanes_tally(int count, const int64_t *fates, int *deferred)
{
    int64_t alive = 0, total = 0;

    for (int lane = 0; lane < count; lane++) {
        alive += fates[lane] & ECEF_LANE_ALIVE;
        total += fates[lane];
    }
    *deferred = (int)((total - alive) / ECEF_LANE_DEFERRED);
    return (int)alive;
}

ECEF_SIMD void ecef_lanes_list_alive(int count, const int64_t *fates, uint32_t *lanes)
{
    for (int first = 0; first < count; first += 64) {
        const int64_t *block = fates + first;
        int64_t length = count - first < 64 ? count - first : 64;
        uint64_t alive = 0;

        for (int64_t i = 0; i < length; i++)
            alive |= (uint64_t)(block[i] & ECEF_LANE_ALIVE) << i;
        for (; alive != 0; alive &= alive - 1)
            *lanes++ = first + __builtin_ctzll(alive);
    }
}

ECEF_SIMD void ecef_lanes_range(int count, const EcefWord *values, const int64_t *fates, int64_t *min,
                                int64_t *max)
{
    int64_t low = *min, high = *max;

    for (int lane = 0; lane < count; lane++) {
        int64_t alive = -(fates[lane] & ECEF_LANE_ALIVE), value = values[lane].i & alive;
        int64_t for_low = value | (ECEF_LARGEST & ~alive), for_high = value | (~ECEF_LARGEST & ~alive);

        low = for_low < low ? for_low : low;
        high = for_high > high ? for_high : high;
    }
    *min = low;
    *max = high;
}

ECEF_SIMD void ecef_lanes_measure(int count, EcefWord *restrict out, const EcefWord *const *in, EcefVector to,
                                  bool squared)
{
    const EcefWord *in0 = in[0], *in1 = in[1], *in2 = in[2];

    for (int lane = 0; lane < count; lane++) {
        double square = ecef_squared_length(F(0) - to.x, F(1) - to.y, F(2) - to.z);
        out[lane].f = squared ? square : sqrt(square);
    }
}

ECEF_INLINE void spin(int first, int end, EcefWord *restrict x, EcefWord *restrict y, EcefWord *restrict z,
                      const EcefWord *const *in, EcefDay day, int64_t midnight, int way)
{
    const EcefWord *in0 = in[0], *in1 = in[1], *in2 = in[2], *in3 = in[3], *in4 = in[4];

    for (int lane = first; lane < end; lane++) {
        EcefVector v = ecef_spin((EcefVector){F(0), F(1), F(2)}, day, I(3) - midnight, F(4), way);
        x[lane].f = v.x;
        y[lane].f = v.y;
        z[lane].f = v.z;
    }
}

ECEF_SIMD void ecef_lanes_spin(int first, int end, EcefWord *const *out, const EcefWord *const *in,
                               const EcefDay *day, int64_t midnight, int way)
{
    bool inverse = way & ECEF_SPIN_INVERSE, wobbles = way & ECEF_SPIN_WOBBLES;

    /* Each call becomes a loop of its own, without branches. */
    if (inverse && wobbles)
        spin(first, end, out[0], out[1], out[2], in, *day, midnight, ECEF_SPIN_INVERSE | ECEF_SPIN_WOBBLES);
    else if (inverse)
        spin(first, end, out[0], out[1], out[2], in, *day, midnight, ECEF_SPIN_INVERSE);
    else if (wobbles)
        spin(first, end, out[0], out[1], out[2], in, *day, midnight, ECEF_SPIN_WOBBLES);
    else
        spin(first, end, out[0], out[1], out[2], in, *day, midnight, 0);
}

ECEF_SIMD void ecef_lanes_add_to_cells(int count, uint32_t *restrict cells, bool first, uint32_t shared,
                                       const EcefWord *restrict values, int bits, int shift)
{
    uint32_t mask = (1U << bits) - 1;

    for (int lane = 0; lane < count; lane++)
        cells[lane] = (first ? shared : cells[lane]) | ((uint32_t)values[lane].i & mask) << shift;
}

/* Vectorized, this would move every cell out of a vector and every group into one, which is slower. */
static void look_up_each(int count, uint32_t *groups, const uint32_t *cells,
                         const volatile uint32_t *directory)
{
#pragma GCC unroll 8
    for (int lane = 0; lane < count; lane++)
        groups[lane] = directory[cells[lane]];
}

ECEF_SIMD bool ecef_lanes_look_up(int count, uint32_t *restrict groups, const uint32_t *cells,
                                  const uint32_t *directory, const int64_t *fates)
{
    const uint32_t *entry = directory + cells[0];
    EcefPattern pattern = ecef_pattern_of(count, cells);
    uint32_t missing = 0;

    if (pattern == ECEF_PATTERN_CONSECUTIVE) {
        memcpy(groups, entry, count * sizeof *groups);
    } else if (pattern == ECEF_PATTERN_SAME) {
        for (int lane = 0; lane < count; lane++)
            groups[lane] = *entry;
    } else {
        look_up_each(count, groups, cells, directory);
    }
    for (int lane = 0; lane < count; lane++) {
        uint32_t alive = fates ? (uint32_t)fates[lane] & ECEF_LANE_ALIVE : 1;
        groups[lane] &= -alive;
        missing |= alive & (groups[lane] == 0);
    }
    return missing != 0;
}
