/* The byte-level loops of the JSON decoder, one set per instruction set. */
#pragma once

#include "value/type.h"

/* A segment's tokens fit 16 bits, and it stays in the first-level cache together with them. */
#define JSON_SEGMENT_BYTES 16384

/* Input must have this many readable bytes before and after it. */
#define JSON_PADDING 320

/* Where the tokens of a run of whole lines are. A token is an unescaped quote or a control character. */
typedef struct {
    uint16_t tokens[JSON_SEGMENT_BYTES + 64];
    uint16_t controls[JSON_SEGMENT_BYTES + 1]; /* for each control character, its place in `tokens` */
    int token_count, control_count;
    bool has_escapes, has_bad_escape, has_non_ascii;
} JsonIndex;

typedef struct {
    const char *name;
    bool (*supported)(void);
    void (*index)(const char *bytes, size_t length, JsonIndex *index);
    /* Resolves valid escapes and returns the new length. May write 64 bytes more than `text` has. */
    size_t (*unescape)(Text text, char *out);
} JsonScanner;

extern const JsonScanner iso_scanner_portable, iso_scanner_avx2, iso_scanner_avx512;

/* The best first, then NULL. */
extern const JsonScanner *const iso_scanners[];

/* By name, or the best one for NULL. Raises if this CPU cannot run it. */
const JsonScanner *iso_scanner_choose(const char *name);
