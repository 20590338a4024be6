/* The scanner for ARM's NEON. scan_portable.c is its twin. */
#include "json/scan_block.h"

#ifdef __aarch64__
#include <arm_neon.h>

/* A bit for each byte that is all ones. The four vectors hold every fourth byte, so their bits interleave. */
ALWAYS_INLINE uint64_t pack(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d)
{
    uint8x16_t nibbles = vsriq_n_u8(vsriq_n_u8(d, c, 1), vsriq_n_u8(b, a, 1), 2);

    nibbles = vsriq_n_u8(nibbles, nibbles, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(nibbles), 4)), 0);
}

#define PACK(compare, bytes, byte)                                                                           \
    pack(compare((bytes).val[0], vdupq_n_u8(byte)), compare((bytes).val[1], vdupq_n_u8(byte)),               \
         compare((bytes).val[2], vdupq_n_u8(byte)), compare((bytes).val[3], vdupq_n_u8(byte)))

ALWAYS_INLINE BlockMasks classify(const char *block, void *seen)
{
    uint8x16x4_t bytes = vld4q_u8((const uint8_t *)block);

    *(uint8x16_t *)seen |= bytes.val[0] | bytes.val[1] | bytes.val[2] | bytes.val[3];
    return (BlockMasks){PACK(vceqq_u8, bytes, '"'), PACK(vceqq_u8, bytes, '\\'), PACK(vcltq_u8, bytes, ' ')};
}

static void index_neon(const char *bytes, size_t length, JsonIndex *index)
{
    uint8x16_t seen = vdupq_n_u8(0);

    index_blocks(bytes, length, index, &seen, classify, iso_word_list_bits);
    index->has_bad_utf8 = vmaxvq_u8(seen) >= 0x80 && has_bad_utf8(bytes, length);
}

static bool supported(void)
{
    return true;
}

const JsonScanner iso_scanner_neon = {"neon", supported, index_neon, iso_json_unescape};
#endif
