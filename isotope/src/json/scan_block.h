/* The part of indexing that every instruction set shares: from the bit masks of a 64-byte block to tokens. */
#pragma once

#include "value/escape.h"
#include "json/scan.h"

#define ODD_BITS UINT64_C(0xaaaaaaaaaaaaaaaa)
#define ALWAYS_INLINE static inline __attribute__((always_inline))

typedef struct {
    uint64_t quotes, backslashes, controls;
} BlockMasks;

/* The backslashes that start an escape: within each run, those at an even distance from its start. The
 * subtraction leaves ones over a run that starts at an even position, and zeros over the others. A macro,
 * since it also serves vectors of masks. The trick is simdjson's. */
#define ESCAPE_STARTS(backslashes)                                                                           \
    (((((backslashes) << 1 | ODD_BITS) - (backslashes)) ^ ODD_BITS) & (backslashes))

/* A block's tokens. `carry` says whether its first byte is escaped, and then whether the next block's is. */
ALWAYS_INLINE uint64_t find_tokens(BlockMasks masks, const char *block, uint64_t *carry, JsonIndex *index)
{
    uint64_t starts = ESCAPE_STARTS(masks.backslashes), escaped = starts << 1;
    /* As a branch, the carry does not make each block wait for the one before. */
    if (__builtin_expect(*carry != 0, 0)) {
        starts = ESCAPE_STARTS(masks.backslashes & ~UINT64_C(1));
        escaped = starts << 1 | 1;
    }
    *carry = starts >> 63;
    for (uint64_t rare = escaped & ~(masks.quotes | masks.backslashes); __builtin_expect(rare != 0, 0);
         rare &= rare - 1)
        index->has_bad_escape |= json_escape_length(block + __builtin_ctzll(rare) - 1) == 0;
    return (masks.quotes & ~escaped) | masks.controls;
}

/* `classify` also ORs the block's bytes into `seen`, whose form is its own. */
typedef BlockMasks Classify(const char *block, void *seen);

/* Writes `base` plus the position of each bit, and may write up to 16 more. */
typedef void ListBits(uint64_t bits, size_t base, uint16_t *out);

typedef struct {
    uint64_t carry, any_backslash, *backslashes;
    uint16_t *tokens;
} BlockScan;

ALWAYS_INLINE void index_block(BlockScan *scan, BlockMasks masks, uint64_t inside, const char *bytes,
                               ptrdiff_t at, JsonIndex *index, ListBits *list)
{
    masks = (BlockMasks){masks.quotes & inside, masks.backslashes & inside, masks.controls & inside};
    scan->any_backslash |= *scan->backslashes++ = masks.backslashes;
    uint64_t found = find_tokens(masks, bytes + at, &scan->carry, index);
    list(found, at, scan->tokens);
    scan->tokens += __builtin_popcountll(found);
}

/* Blocks are whole cache lines, so the first and the last reach outside the bytes. */
ALWAYS_INLINE void index_blocks(const char *bytes, size_t length, JsonIndex *index, void *seen,
                                Classify *classify, ListBits *list)
{
    BlockScan scan = {.backslashes = index->backslashes, .tokens = index->tokens};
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
