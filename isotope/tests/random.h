/* Seeded random numbers for tests. */
#pragma once

#include <stdint.h>

/* From 0 to limit - 1. */
static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*seed >> 32) * limit >> 32);
}
