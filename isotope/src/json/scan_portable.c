/* The scanner for any CPU: eight bytes at a time in ordinary registers. */
#include "base/word.h"
#include "json/scan_block.h"

ALWAYS_INLINE BlockMasks classify(const char *block, void *seen)
{
    BlockMasks masks = {0};
    for (int at = 0; at < 64; at += 8) {
        uint64_t word = iso_word_load(block + at);
        masks.quotes |= iso_word_pack(iso_word_equal(word, '"')) << at;
        masks.backslashes |= iso_word_pack(iso_word_equal(word, '\\')) << at;
        masks.controls |= iso_word_pack(iso_word_below(word, ' ')) << at;
        *(uint64_t *)seen |= word;
    }
    return masks;
}

static void index_portable(const char *bytes, size_t length, JsonIndex *index)
{
    uint64_t seen = 0;
    index_blocks(bytes, length, index, &seen, classify, iso_word_list_bits);
    index->has_bad_utf8 = (seen & EACH_BYTE(0x80)) && has_bad_utf8(bytes, length);
}

static bool supported(void)
{
    return true;
}

const JsonScanner iso_scanner_portable = {"portable", supported, index_portable, iso_json_unescape};
