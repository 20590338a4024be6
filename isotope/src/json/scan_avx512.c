/* The scanner for AVX-512 with VBMI2. scan_portable.c is its twin. */
#include <immintrin.h>
#include <sys/param.h>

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
    index->has_bad_utf8 = _mm512_movepi8_mask(seen) && has_bad_utf8(bytes, length);
}

/* Translates each escaped letter by its low six bits, writes a character over each \u, and squeezes out the
 * rest. */
AVX512 static size_t unescape_avx512(Text text, char *out)
{
    static const char meanings[64] = {
        ['b' & 63] = '\b', ['f' & 63] = '\f', ['n' & 63] = '\n', ['r' & 63] = '\r', ['t' & 63] = '\t'};
    const int last_start = 64 - LONGEST_ESCAPE;
    char *next = out;

    for (const char *at = text.bytes, *end = at + text.length; at < end;) {
        __m512i bytes = _mm512_loadu_si512(at);
        uint64_t backslashes = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')),
                 starts = ESCAPE_STARTS(backslashes);
        /* A block ends before an escape that might not fit. */
        size_t size = MIN((size_t)(end - at), _tzcnt_u64(starts >> last_start << last_start));

        starts = _bzhi_u64(starts, size);

        uint64_t kept = _bzhi_u64(~starts, size);
        __mmask64 letters = _mm512_mask_cmpge_epu8_mask(starts << 1, bytes, _mm512_set1_epi8('a'));
        uint64_t units = _mm512_mask_cmpeq_epi8_mask(letters, bytes, _mm512_set1_epi8('u'));

        bytes = _mm512_mask_permutexvar_epi8(bytes, letters, bytes, _mm512_loadu_si512(meanings));
        for (; units; units = _blsr_u64(units)) {
            unsigned u = (unsigned)_tzcnt_u64(units), unit = iso_json_code_unit(at + u + 1), length;

            if (__builtin_expect(iso_is_surrogate(unit), 0))
                return next - out + iso_json_unescape((Text){at, end - at}, next);

            uint32_t character = iso_utf8_word(unit, &length);

            bytes = _mm512_mask_mov_epi8(
                bytes, UINT64_C(7) << u,
                _mm512_set1_epi32((int)(character << 8 * u % 32 | character >> -(8 * u) % 32)));
            kept ^= (uint64_t)(0x1f >> length << length) << u;
        }
        _mm512_storeu_si512(next, _mm512_maskz_compress_epi8(kept, bytes));
        next += __builtin_popcountll(kept);
        at += size;
    }
    return next - out;
}

static bool supported(void)
{
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2");
}

const JsonScanner iso_scanner_avx512 = {"avx512", supported, index_avx512, unescape_avx512};
