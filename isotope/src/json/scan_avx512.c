/* The scanner for AVX-512 with VBMI2. scan_portable.c is its twin. */
#include <immintrin.h>

#include "json/scan_block.h"

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

AVX512 ALWAYS_INLINE BlockMasks classify(const char *block, void *seen)
{
    __m512i bytes = _mm512_load_si512(block);
    *(__m512i *)seen |= bytes;
    return (BlockMasks){
        .quotes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')),
        .backslashes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')),
        .controls = _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8(' ')),
    };
}

AVX512 ALWAYS_INLINE void list_compressed(uint64_t bits, size_t base, uint16_t *out)
{
    const __m512i positions =
        _mm512_set_epi64(0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
                         0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    __m512i found = _mm512_maskz_compress_epi8(bits, positions);
    __m256i offset = _mm256_set1_epi16((short)base);
    for (int left = __builtin_popcountll(bits);; left -= 16, out += 16) {
        _mm256_storeu_si256((__m256i *)out,
                            _mm256_add_epi16(_mm256_cvtepu8_epi16(_mm512_castsi512_si128(found)), offset));
        if (__builtin_expect(left <= 16, 1))
            return;
        found = _mm512_alignr_epi64(found, found, 2);
    }
}

AVX512 static void index_avx512(const char *bytes, size_t length, JsonIndex *index)
{
    __m512i seen = _mm512_setzero_si512();
    index_blocks(bytes, length, index, &seen, classify, list_compressed);
    index->has_non_ascii = _mm512_movepi8_mask(seen) != 0;
}

/* Translates each escaped letter by its low six bits, and squeezes the backslashes out. */
AVX512 static size_t unescape_avx512(Text text, char *out)
{
    static const char meanings[64] = {
        ['b' & 63] = '\b', ['f' & 63] = '\f', ['n' & 63] = '\n', ['r' & 63] = '\r', ['t' & 63] = '\t'};
    uint64_t carry = 0;
    size_t written = 0, at = 0;
    do {
        size_t left = text.length - at;
        uint64_t inside = _bzhi_u64(~UINT64_C(0), left < 64 ? (unsigned)left : 64);
        __m512i bytes = _mm512_maskz_loadu_epi8(inside, text.bytes + at);
        uint64_t backslashes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')) & ~carry;
        uint64_t starts = ESCAPE_STARTS(backslashes);
        __mmask64 letters = _mm512_mask_cmpge_epu8_mask(starts << 1 | carry, bytes, _mm512_set1_epi8('a'));
        if (__builtin_expect(_mm512_mask_cmpeq_epi8_mask(letters, bytes, _mm512_set1_epi8('u')) != 0, 0))
            return iso_json_unescape(text, out);
        bytes = _mm512_mask_permutexvar_epi8(bytes, letters, bytes, _mm512_loadu_si512(meanings));
        _mm512_storeu_si512(out + written, _mm512_maskz_compress_epi8(inside & ~starts, bytes));
        written += __builtin_popcountll(inside & ~starts);
        carry = starts >> 63;
        at += 64;
    } while (at < text.length);
    return written;
}

static bool supported(void)
{
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2");
}

const JsonScanner iso_scanner_avx512 = {"avx512", supported, index_avx512, unescape_avx512};
