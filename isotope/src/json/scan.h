/* The byte-level loops of the JSON decoder, one set per instruction set. */
#pragma once

#include "base/word.h"
#include "value/type.h"

/* A segment's tokens fit 16 bits, and it stays in the first-level cache together with them. */
#define JSON_SEGMENT_BYTES 16384

/* For a bit per byte of a segment at any alignment, and a vector beyond. */
#define JSON_MASK_WORDS (JSON_SEGMENT_BYTES / 64 + 8)

/* Input must have this many readable bytes before and after it. */
#define JSON_PADDING 320
#define UNESCAPE_SLACK 128

/* Where the tokens of a run of whole lines are. A token is an unescaped quote or a control character. */
typedef struct {
    uint16_t tokens[JSON_SEGMENT_BYTES + 128];
    int token_count;
    uint64_t backslashes[JSON_MASK_WORDS]; /* a bit for each byte, after `lead` others */
    size_t lead;
    bool has_escapes, has_bad_escape;
    bool has_bad_utf8; /* after the first three bytes, which are no part of any value */
} JsonIndex;

/* Whether `length` bytes from `offset` have a backslash. Up to 112 of them take no branch. */
static inline bool iso_index_has_backslash(const JsonIndex *index, size_t offset, size_t length)
{
    const size_t step = 56;
    const char *bits = (const char *)index->backslashes + (index->lead + offset) / 8;
    const uint64_t mask = (UINT64_C(1) << step) - 1, shift = (index->lead + offset) % 8;
    for (;; bits += 2 * step / 8, length -= 2 * step) {
        uint64_t first = iso_word_load(bits) >> shift & mask,
                 second = iso_word_load(bits + step / 8) >> shift & mask;
        size_t nearest = __builtin_ctzll(first | (mask + 1));
        nearest += first ? 0 : __builtin_ctzll(second | (mask + 1));
        if (__builtin_expect(length <= 2 * step || nearest < 2 * step, 1))
            return nearest < length;
    }
}

typedef struct {
    const char *name;
    bool (*supported)(void);
    void (*index)(const char *bytes, size_t length, JsonIndex *index);
    /* Resolves valid escapes and returns the new length. May read and write UNESCAPE_SLACK bytes more than
     * `text` has. */
    size_t (*unescape)(Text text, char *out);
} JsonScanner;

extern const JsonScanner iso_scanner_portable, iso_scanner_avx2, iso_scanner_avx512, iso_scanner_neon;

/* The best first, then NULL. */
extern const JsonScanner *const iso_scanners[];

/* By name, or the best one for NULL. Raises if this CPU cannot run it. */
const JsonScanner *iso_scanner_choose(const char *name);
