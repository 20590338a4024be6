/* The part of indexing that every instruction set shares: from the bit masks of a 64-byte block to tokens. */
#pragma once

#include "json/escape.h"
#include "json/scan.h"

#define EVEN_BITS UINT64_C(0x5555555555555555)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
    uint64_t quotes, backslashes, controls;
} BlockMasks;

/* The backslashes that start an escape: within each run, those at an even distance from its start.
 * Adding a run's first bit clears the run, which picks out the runs that start at even positions. */
ALWAYS_INLINE uint64_t escape_starts(uint64_t backslashes)
{
    uint64_t run_starts = backslashes & ~(backslashes << 1);
    uint64_t even_runs = backslashes & ~(backslashes + (run_starts & EVEN_BITS));
    return (even_runs & EVEN_BITS) | (backslashes & ~even_runs & ~EVEN_BITS);
}

/* `classify` also ORs the block's bytes into `seen`, whose form is its own. */
typedef BlockMasks Classify(const char *block, void *seen);

/* Writes `base` plus the position of each bit, and may write up to 16 more. Or it notes the bits in `seen`,
 * to list them all at the end. */
typedef void ListBits(uint64_t bits, size_t base, uint16_t *out, void *seen);

typedef struct {
    uint64_t carry, any_backslash, *backslashes;
    uint16_t *tokens;
    void *seen;
} BlockScan;

ALWAYS_INLINE void index_block(BlockScan *scan, BlockMasks masks, uint64_t inside, const char *bytes,
                               ptrdiff_t at, JsonIndex *index, ListBits *list)
{
    uint64_t quotes = masks.quotes & inside, backslashes = masks.backslashes & inside;
    uint64_t starts = escape_starts(backslashes), escaped = starts << 1;
    /* As a branch, the carry does not make each block wait for the one before. */
    if (__builtin_expect(scan->carry != 0, 0)) {
        starts = escape_starts(backslashes & ~UINT64_C(1));
        escaped = starts << 1 | 1;
    }
    scan->carry = starts >> 63;
    scan->any_backslash |= *scan->backslashes++ = backslashes;
    for (uint64_t rare = escaped & ~(quotes | backslashes); __builtin_expect(rare != 0, 0); rare &= rare - 1)
        index->has_bad_escape |= json_escape_length(bytes + at + __builtin_ctzll(rare) - 1) == 0;
    uint64_t found = (quotes & ~escaped) | (masks.controls & inside);
    list(found, at, scan->tokens, scan->seen);
    scan->tokens += __builtin_popcountll(found);
}

/* Blocks are whole cache lines, so the first and the last reach outside the bytes. */
ALWAYS_INLINE void index_blocks(const char *bytes, size_t length, JsonIndex *index, void *seen,
                                Classify *classify, ListBits *list)
{
    BlockScan scan = {.backslashes = index->backslashes, .tokens = index->tokens, .seen = seen};
    index->has_bad_escape = false;
    index->lead = (uintptr_t)bytes % 64;
    ptrdiff_t at = -(ptrdiff_t)index->lead, end = (ptrdiff_t)length;
    uint64_t inside = ~UINT64_C(0) << index->lead;
    if (at + 64 <= end) {
        index_block(&scan, classify(bytes + at, seen), inside, bytes, at, index, list);
        inside = ~UINT64_C(0);
        for (at += 64; at + 64 <= end; at += 64)
            index_block(&scan, classify(bytes + at, seen), ~UINT64_C(0), bytes, at, index, list);
    }
    index_block(&scan, classify(bytes + at, seen), inside & ((UINT64_C(1) << (end - at)) - 1), bytes, at,
                index, list);
    index->token_count = (int)(scan.tokens - index->tokens);
    index->has_escapes = scan.any_backslash != 0;
}
