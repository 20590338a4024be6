/* The scanner for AVX2. scan_portable.c is its twin. */
#include <immintrin.h>
#include <sys/param.h>

#include "json/scan_block.h"

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

typedef uint64_t FourMasks __attribute__((vector_size(32), aligned(8), may_alias));

/* A word for each block of a segment, then four of zeros. The backslashes go straight to the index. */
typedef struct {
    uint64_t quotes[JSON_MASK_WORDS], controls[JSON_MASK_WORDS], tokens[JSON_MASK_WORDS];
    size_t count;
} SegmentMasks;

AVX2 ALWAYS_INLINE void store_tops(uint64_t *masks, size_t half, __m256i bytes)
{
    memcpy((uint32_t *)masks + half, &(int){_mm256_movemask_epi8(bytes)}, sizeof(uint32_t));
}

/* Blocks are whole cache lines, so the first and the last reach outside the bytes. */
AVX2 static void classify(const char *bytes, size_t length, SegmentMasks *masks, JsonIndex *index)
{
    const __m256i *halves = (const __m256i *)(bytes - index->lead);
    size_t end = index->lead + length, count = masks->count = end / 64 + 1;
    __m256i seen = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t half = 0; half < 2 * count; half++) {
        __m256i text = _mm256_load_si256(halves + half);
        seen |= text;
        store_tops(masks->quotes, half, _mm256_cmpeq_epi8(text, _mm256_set1_epi8('"')));
        store_tops(index->backslashes, half, _mm256_cmpeq_epi8(text, _mm256_set1_epi8('\\')));
        store_tops(masks->controls, half, _mm256_subs_epu8(_mm256_set1_epi8((char)(0x7f + ' ')), text));
    }
    index->has_bad_utf8 = _mm256_movemask_epi8(seen) && has_bad_utf8(bytes, length);
    uint64_t *const kinds[] = {masks->quotes, index->backslashes, masks->controls};
    for (size_t k = 0; k < ISO_LENGTH(kinds); k++) {
        /* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): there is at least one block. */
        kinds[k][0] &= ~UINT64_C(0) << index->lead;
        kinds[k][count - 1] &= (UINT64_C(1) << end % 64) - 1;
        /* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
        *(FourMasks *)(kinds[k] + count) = (FourMasks){0};
    }
}

AVX2 ALWAYS_INLINE bool any(FourMasks masks)
{
    return !_mm256_testz_si256((__m256i)masks, (__m256i)masks);
}

/* Four blocks at a time, unless an escape crosses from one into the next. True if a letter is escaped. */
AVX2 static bool mask_tokens(SegmentMasks *masks, JsonIndex *index)
{
    FourMasks any_backslash = {0}, letters = {0};
    uint64_t carry = 0, crossing_letters = 0;
    for (size_t at = 0; at < masks->count; at += 4) {
        FourMasks quotes = *(FourMasks *)(masks->quotes + at),
                  backslashes = *(FourMasks *)(index->backslashes + at);
        FourMasks starts = ESCAPE_STARTS(backslashes), escaped = starts << 1;
        any_backslash |= backslashes;
        letters |= escaped & ~(quotes | backslashes);
        *(FourMasks *)(masks->tokens + at) = (quotes & ~escaped) | *(FourMasks *)(masks->controls + at);
        if (__builtin_expect(!carry && !any(starts >> 63), 1))
            continue;
        for (size_t i = at; i < at + 4; i++)
            masks->tokens[i] =
                find_tokens((BlockMasks){masks->quotes[i], index->backslashes[i], masks->controls[i]}, &carry,
                            &crossing_letters);
    }
    index->has_escapes = any(any_backslash);
    return any(letters) || crossing_letters;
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

/* Writes `base` plus the position of each bit with one store, and returns the end of those. */
AVX2 ALWAYS_INLINE uint16_t *list_byte(size_t byte, __m128i base, uint16_t *out)
{
    _mm_storeu_si128((__m128i *)out, _mm_add_epi16(_mm_load_si128((const __m128i *)positions[byte]), base));
    return out + __builtin_popcountll(byte);
}

/* Tokens come in clusters, so most bytes of the masks are empty. Those that are not are listed first. */
AVX2 static void list_tokens(const uint8_t *masks, size_t length, JsonIndex *index)
{
    uint16_t filled[JSON_MASK_WORDS * 8], *end = filled;
    __m128i base = _mm_setzero_si128();
    for (size_t at = 0; at < length; at += 32) {
        uint32_t bits = ~_mm256_movemask_epi8(
            _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(masks + at)), _mm256_setzero_si256()));
#pragma GCC unroll 4
        for (int shift = 0; shift < 32; shift += 8, base = _mm_add_epi16(base, _mm_set1_epi16(8)))
            end = list_byte(bits >> shift & 0xff, base, end);
    }
    uint32_t bases[JSON_MASK_WORDS * 8]; /* each twice, since only a broadcast of 32 bits is a plain load */
    size_t count = end - filled;
    for (uint32_t i = 0, lead = (uint32_t)index->lead; i < count; i++)
        bases[i] = ((8 * filled[i] - lead) & 0xffff) * 0x10001;
    uint16_t *out = index->tokens;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        out = list_byte(masks[filled[i]], _mm_set1_epi32((int)bases[i]), out);
    index->token_count = (int)(out - index->tokens);
}

AVX2 static void index_avx2(const char *bytes, size_t length, JsonIndex *index)
{
    SegmentMasks masks;

    index->lead = (uintptr_t)bytes % 64;
    classify(bytes, length, &masks, index);
    index->has_bad_escape =
        mask_tokens(&masks, index) && has_bad_escape(bytes, length, index, iso_word_list_bits);
    list_tokens((const uint8_t *)masks.tokens, masks.count * sizeof *masks.tokens, index);
}

AVX2 ALWAYS_INLINE uint64_t find_backslashes(const char *half)
{
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)half), _mm256_set1_epi8('\\')));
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
    char *next = out;
    for (const char *at = text.bytes, *end = at + text.length; at < end;) {
        size_t size = MIN(end - at, 63);
        uint64_t backslashes = _bzhi_u64(find_backslashes(at) | find_backslashes(at + 32) << 32, size);
        uint64_t starts = ESCAPE_STARTS(backslashes);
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
