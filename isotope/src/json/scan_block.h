/* The part of indexing that every instruction set shares: from the bit masks of a 64-byte block to tokens. */
#pragma once

#include "json/escape.h"
#include "json/scan.h"

#define EVEN_BITS UINT64_C(0x5555555555555555)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
    uint64_t quotes, backslashes, controls, non_ascii;
} BlockMasks;

/* The backslashes that start an escape: within each run, those at an even distance from its start.
 * Adding a run's first bit clears the run, which picks out the runs that start at even positions. */
ALWAYS_INLINE uint64_t escape_starts(uint64_t backslashes)
{
    uint64_t run_starts = backslashes & ~(backslashes << 1);
    uint64_t even_runs = backslashes & ~(backslashes + (run_starts & EVEN_BITS));
    return (even_runs & EVEN_BITS) | (backslashes & ~even_runs & ~EVEN_BITS);
}

/* Writes several positions whether they exist or not: a predictable loop beats an exact one. */
ALWAYS_INLINE void list_bits(uint64_t bits, size_t base, uint16_t *out)
{
    do {
#pragma GCC unroll 10
        for (int i = 0; i < 10; i++, bits &= bits - 1)
            *out++ = (uint16_t)(base + (bits ? __builtin_ctzll(bits) : 64));
    } while (bits);
}

ALWAYS_INLINE void index_blocks(const char *bytes, size_t length, JsonIndex *index,
                                BlockMasks (*classify)(const char *),
                                void (*list)(uint64_t, size_t, uint16_t *))
{
    uint64_t carry = 0, backslashes = 0, non_ascii = 0;
    size_t tokens = 0, controls = 0;
    index->has_bad_escape = false;
    for (size_t at = 0; at < length; at += 64) {
        BlockMasks masks = classify(bytes + at);
        if (__builtin_expect(length - at < 64, 0)) {
            uint64_t inside = (UINT64_C(1) << (length - at)) - 1;
            masks = (BlockMasks){masks.quotes & inside, masks.backslashes & inside, masks.controls & inside,
                                 masks.non_ascii & inside};
        }
        uint64_t starts = escape_starts(masks.backslashes & ~carry), escaped = starts << 1 | carry;
        carry = starts >> 63;
        backslashes |= masks.backslashes;
        non_ascii |= masks.non_ascii;
        for (uint64_t rare = escaped & ~(masks.quotes | masks.backslashes); __builtin_expect(rare != 0, 0);
             rare &= rare - 1)
            index->has_bad_escape |= json_escape_length(bytes + at + __builtin_ctzll(rare) - 1) == 0;

        uint64_t found = (masks.quotes & ~escaped) | masks.controls, rest = masks.controls;
        list(found, at, index->tokens + tokens);
        do {
            index->controls[controls] = (uint16_t)(tokens + __builtin_popcountll(found & ~rest & (rest - 1)));
            controls += rest != 0;
            rest &= rest - 1;
        } while (__builtin_expect(rest != 0, 0));
        tokens += __builtin_popcountll(found);
    }
    index->token_count = (int)tokens;
    index->control_count = (int)controls;
    index->has_escapes = backslashes != 0;
    index->has_non_ascii = non_ascii != 0;
}
