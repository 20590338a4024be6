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

/* The bytes of a block that are escaped. `carry` says whether its first is, and then whether the next block's
 * is. */
ALWAYS_INLINE uint64_t find_escaped(uint64_t backslashes, uint64_t *carry)
{
    uint64_t starts = ESCAPE_STARTS(backslashes), escaped = starts << 1;

    /* As a branch, the carry does not make each block wait for the one before. */
    if (__builtin_expect(*carry != 0, 0)) {
        starts = ESCAPE_STARTS(backslashes & ~UINT64_C(1));
        escaped = starts << 1 | 1;
    }
    *carry = starts >> 63;
    return escaped;
}

/* A block's tokens. `letters` collects what is escaped, other than quotes and backslashes. */
ALWAYS_INLINE uint64_t find_tokens(BlockMasks masks, uint64_t *carry, uint64_t *letters)
{
    uint64_t escaped = find_escaped(masks.backslashes, carry);

    *letters |= escaped & ~(masks.quotes | masks.backslashes);
    return (masks.quotes & ~escaped) | masks.controls;
}

/* Each byte is judged by the three before it, in a loop that the compiler turns into vectors. */
ALWAYS_INLINE bool has_bad_utf8(const char *text, size_t length)
{
    const uint8_t *bytes = (const uint8_t *)text;
    uint8_t bad = 0;

    for (size_t at = 3; at < length; at++) {
        uint8_t c = bytes[at], before = bytes[at - 1];
        uint8_t continues = (before >= 0xc0) | (bytes[at - 2] >= 0xe0) | (bytes[at - 3] >= 0xf0);

        bad |= (continues ^ ((c & 0xc0) == 0x80)) | ((before & 0xfe) == 0xc0) | (before > 0xf4) |
               ((before == 0xe0) & (c < 0xa0)) | ((before == 0xed) & (c >= 0xa0)) |
               ((before == 0xf0) & (c < 0x90)) | ((before == 0xf4) & (c >= 0x90));
    }
    return bad;
}

/* `classify` also ORs the block's bytes into `seen`, whose form is its own. */
typedef BlockMasks Classify(const char *block, void *seen);

/* Writes `base` plus the position of each bit, and may write up to 16 more. */
typedef void ListBits(uint64_t bits, size_t base, uint16_t *out);

/* Lists the blocks with escapes, and then the escapes, so that no branch depends on where they are. */
ALWAYS_INLINE bool has_bad_escape(const char *bytes, size_t length, const JsonIndex *index, ListBits *list)
{
    uint64_t masks[JSON_MASK_WORDS], carry = 0;
    uint16_t blocks[JSON_MASK_WORDS], letters[JSON_SEGMENT_BYTES / 2 + 64], *end = letters;
    size_t count = 0;
    bool good = true;

    for (size_t block = 0; block <= (index->lead + length) / 64; block++) {
        blocks[count] = (uint16_t)block;
        masks[count] = find_escaped(index->backslashes[block], &carry);
        count += masks[count] != 0;
    }
    for (size_t i = 0; i < count; i++) {
        list(masks[i], 64 * (size_t)blocks[i] - index->lead, end);
        end += __builtin_popcountll(masks[i]);
    }
    for (const uint16_t *letter = letters; letter < end; letter++)
        good &= iso_json_is_escape(bytes + *letter);
    return !good;
}

typedef struct {
    uint64_t carry, letters, any_backslash, *backslashes;
    uint16_t *tokens;
} BlockScan;

ALWAYS_INLINE void index_block(BlockScan *scan, BlockMasks masks, uint64_t inside, ptrdiff_t at,
                               ListBits *list)
{
    masks = (BlockMasks){masks.quotes & inside, masks.backslashes & inside, masks.controls & inside};
    scan->any_backslash |= *scan->backslashes++ = masks.backslashes;
    uint64_t found = find_tokens(masks, &scan->carry, &scan->letters);
    list(found, at, scan->tokens);
    scan->tokens += __builtin_popcountll(found);
}

/* Blocks are whole cache lines, so the first and the last reach outside the bytes. */
ALWAYS_INLINE void index_blocks(const char *bytes, size_t length, JsonIndex *index, void *seen,
                                Classify *classify, ListBits *list)
{
    BlockScan scan = {.backslashes = index->backslashes, .tokens = index->tokens};

    index->lead = (uintptr_t)bytes % 64;
    ptrdiff_t at = -(ptrdiff_t)index->lead, end = (ptrdiff_t)length;
    uint64_t inside = ~UINT64_C(0) << index->lead;
    if (at + 64 <= end) {
        index_block(&scan, classify(bytes + at, seen), inside, at, list);
        inside = ~UINT64_C(0);
        for (at += 64; at + 64 <= end; at += 64)
            index_block(&scan, classify(bytes + at, seen), ~UINT64_C(0), at, list);
    }
    index_block(&scan, classify(bytes + at, seen), inside & ((UINT64_C(1) << (end - at)) - 1), at, list);
    index->token_count = (int)(scan.tokens - index->tokens);
    index->has_escapes = scan.any_backslash != 0;
    index->has_bad_escape = scan.letters && has_bad_escape(bytes, length, index, list);
}
