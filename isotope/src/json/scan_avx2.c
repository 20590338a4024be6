/* The scanner for AVX2. scan_portable.c is its twin. */
#include <immintrin.h>
#include <sys/param.h>

#include "json/scan_block.h"

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

#define MOST_BLOCKS (JSON_SEGMENT_BYTES / 64 + 2)

typedef struct {
    __m256i bytes;
    uint64_t *next_mask;
} Seen;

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
    ((Seen *)seen)->bytes |= low | high;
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

ALWAYS_INLINE void note(uint64_t bits, size_t base, uint16_t *out,
                        void *seen) // NOLINT(readability-non-const-parameter)
{
    (void)base, (void)out;
    *((Seen *)seen)->next_mask++ = bits;
}

/* Writes `base` plus the position of each bit with one store, and returns the end of those. */
AVX2 ALWAYS_INLINE uint16_t *list_byte(size_t byte, __m128i base, uint16_t *out)
{
    _mm_storeu_si128((__m128i *)out, _mm_add_epi16(_mm_load_si128((const __m128i *)positions[byte]), base));
    return out + __builtin_popcountll(byte);
}

/* Tokens come in clusters, so most bytes of the masks are empty. Those that are not are listed first. */
AVX2 static void list_tokens(const uint8_t *masks, size_t length, JsonIndex *index)
{
    uint16_t filled[MOST_BLOCKS * 8 + 64], *end = filled;
    __m128i base = _mm_setzero_si128();
    for (size_t at = 0; at < length; at += 32) {
        uint32_t bits = ~_mm256_movemask_epi8(
            _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(masks + at)), _mm256_setzero_si256()));
#pragma GCC unroll 4
        for (int shift = 0; shift < 32; shift += 8, base = _mm_add_epi16(base, _mm_set1_epi16(8)))
            end = list_byte(bits >> shift & 0xff, base, end);
    }
    uint32_t bases[MOST_BLOCKS * 8]; /* each twice, since only a broadcast of 32 bits is a plain load */
    size_t count = end - filled;
    for (uint32_t i = 0, lead = (uint32_t)index->lead; i < count; i++)
        bases[i] = ((8 * filled[i] - lead) & 0xffff) * 0x10001;
    uint16_t *out = index->tokens;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        out = list_byte(masks[filled[i]], _mm_set1_epi32((int)bases[i]), out);
}

AVX2 static void index_avx2(const char *bytes, size_t length, JsonIndex *index)
{
    uint64_t masks[MOST_BLOCKS + 4];
    Seen seen = {_mm256_setzero_si256(), masks};
    index_blocks(bytes, length, index, &seen, classify, note);
    index->has_non_ascii = _mm256_movemask_epi8(seen.bytes) != 0;
    _mm256_storeu_si256((__m256i *)seen.next_mask, _mm256_setzero_si256());
    list_tokens((const uint8_t *)masks, (seen.next_mask - masks) * sizeof *masks, index);
}

AVX2 ALWAYS_INLINE void copy_block(char *to, const char *from)
{
    _mm256_storeu_si256((__m256i *)to, _mm256_loadu_si256((const __m256i *)from));
    _mm256_storeu_si256((__m256i *)to + 1, _mm256_loadu_si256((const __m256i *)from + 1));
}

/* Copies a block, and then again from each escape on, over its backslash. Escapes go two at a time so that
 * the loop is predictable: one that does not exist is at 64, past all that counts. */
AVX2 static size_t unescape_avx2(Text text, char *out)
{
    static const char meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                       ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    const __m256i backslash = _mm256_set1_epi8('\\');
    char *next = out;
    for (const char *at = text.bytes, *end = at + text.length; at < end;) {
        size_t size = MIN(end - at, 63);
        uint64_t starts = escape_starts(
            _bzhi_u64(tops(_mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)at), backslash),
                           _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)at + 1), backslash)),
                      size));
        size += starts >> 62;
        char *to = next;
        next += size - __builtin_popcountll(starts);
        copy_block(to, at);
        do {
#pragma GCC unroll 2
            for (int i = 0; i < 2; i++, to -= starts != 0, starts = _blsr_u64(starts)) {
                size_t start = _tzcnt_u64(starts);
                uint8_t letter = at[start + 1];
                if (__builtin_expect((letter | (start & 64) << 1) == 'u', 0))
                    return iso_json_unescape(text, out);
                copy_block(to + start, at + start + 1);
                to[start] = meanings[letter];
            }
        } while (starts);
        at += size;
    }
    return next - out;
}

static bool supported(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

const JsonScanner iso_scanner_avx2 = {"avx2", supported, index_avx2, unescape_avx2};
