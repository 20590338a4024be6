/* The scanner for AVX2. scan_portable.c is its twin. */
#include <immintrin.h>

#include "json/scan_block.h"

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

AVX2 ALWAYS_INLINE uint64_t tops(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

AVX2 ALWAYS_INLINE BlockMasks classify(const char *block, void *seen)
{
    __m256i low = _mm256_load_si256((const __m256i *)block),
            high = _mm256_load_si256((const __m256i *)block + 1);
    __m256i quote = _mm256_set1_epi8('"'), backslash = _mm256_set1_epi8('\\'),
            lift = _mm256_set1_epi8(0x80 - ' ');
    *(__m256i *)seen |= low | high;
    return (BlockMasks){
        .quotes = tops(_mm256_cmpeq_epi8(low, quote), _mm256_cmpeq_epi8(high, quote)),
        .backslashes = tops(_mm256_cmpeq_epi8(low, backslash), _mm256_cmpeq_epi8(high, backslash)),
        .controls = ~tops(_mm256_adds_epu8(low, lift), _mm256_adds_epu8(high, lift)),
    };
}

/* For each value of a byte, the positions of its bits. */
static _Alignas(16) uint16_t positions[256][8];

__attribute__((constructor)) static void fill_positions(void)
{
    for (int byte = 0; byte < 256; byte++)
        for (int bit = 0, count = 0; bit < 8; bit++)
            if (byte >> bit & 1)
                positions[byte][count++] = (uint16_t)bit;
}

/* One store for each byte of the mask, so nothing depends on how many bits there are. */
AVX2 ALWAYS_INLINE void list(uint64_t bits, size_t base, uint16_t *out)
{
    __m128i offset = _mm_set1_epi16((short)base);
#pragma GCC unroll 8
    for (int shift = 0; shift < 64; shift += 8) {
        unsigned byte = bits >> shift & 0xff;
        _mm_storeu_si128((__m128i *)out,
                         _mm_add_epi16(_mm_load_si128((const __m128i *)positions[byte]), offset));
        offset = _mm_add_epi16(offset, _mm_set1_epi16(8));
        out += __builtin_popcount(byte);
    }
}

AVX2 static void index_avx2(const char *bytes, size_t length, JsonIndex *index)
{
    __m256i seen = _mm256_setzero_si256();
    index_blocks(bytes, length, index, &seen, classify, list);
    index->has_non_ascii = _mm256_movemask_epi8(seen) != 0;
}

/* Copies 32 bytes at a time, and steps back to each backslash. */
AVX2 static size_t unescape_avx2(Text text, char *out)
{
    char *next = out;
    for (const char *at = text.bytes, *end = at + text.length;;) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
        _mm256_storeu_si256((__m256i *)next, bytes);
        ptrdiff_t plain = _tzcnt_u32(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'))));
        if (plain >= end - at)
            return next - out + (end - at);
        at += plain;
        next += plain;
        if (plain < 32)
            next = iso_json_unescape_one(&at, end, next);
    }
}

static bool supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

const JsonScanner iso_scanner_avx2 = {"avx2", supported, index_avx2, unescape_avx2};
