/* The scanner for any CPU: eight bytes at a time in ordinary registers. */
#include "base/word.h"
#include "json/scan_block.h"

/* The top bit of each byte, packed into one byte. */
static uint64_t pack(uint64_t tops)
{
    return (tops >> 7) * UINT64_C(0x0102040810204080) >> 56;
}

ALWAYS_INLINE BlockMasks classify(const char *block, void *seen)
{
    BlockMasks masks = {0};
    for (int at = 0; at < 64; at += 8) {
        uint64_t word = iso_word_load(block + at);
        masks.quotes |= pack(iso_word_equal(word, '"')) << at;
        masks.backslashes |= pack(iso_word_equal(word, '\\')) << at;
        masks.controls |= pack(iso_word_below(word, ' ')) << at;
        *(uint64_t *)seen |= word;
    }
    return masks;
}

static void index_portable(const char *bytes, size_t length, JsonIndex *index)
{
    uint64_t seen = 0;
    index_blocks(bytes, length, index, &seen, classify, list_bits);
    index->has_bad_utf8 = (seen & EACH_BYTE(0x80)) && has_bad_utf8(bytes, length);
}

static bool supported(void)
{
    return true;
}

const JsonScanner iso_scanner_portable = {"portable", supported, index_portable, iso_json_unescape};
