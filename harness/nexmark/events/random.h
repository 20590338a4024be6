/* SplitMix64: small, fast, and the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t assay_random_next(Random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* A sequence of its own for each pair of a seed and a number. */
static inline Random assay_random_for(uint64_t seed, uint64_t number)
{
    Random mixer = {assay_random_next(&(Random){seed}) + number};
    return (Random){assay_random_next(&mixer)};
}

/* From 0 up to, but not including, `limit`. */
static inline int64_t assay_random_below(Random *random, int64_t limit)
{
    return (int64_t)((unsigned __int128)assay_random_next(random) * (uint64_t)limit >> 64);
}
