/* Eight bytes at a time: unaligned loads, byte tests and hashing. Words are little-endian. */
#pragma once

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Isotope needs a little-endian CPU");

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static inline uint64_t iso_word_load(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The top bit of each byte that is below `limit`, which is at most 128. */
static inline uint64_t iso_word_below(uint64_t word, uint8_t limit)
{
    return ~(((word & EACH_BYTE(0x7f)) + EACH_BYTE(0x80 - limit)) | word) & EACH_BYTE(0x80);
}

static inline uint64_t iso_word_equal(uint64_t word, uint8_t byte)
{
    return iso_word_below(word ^ EACH_BYTE(byte), 1);
}

/* The top bit of each byte, packed into one byte. */
static inline uint64_t iso_word_pack(uint64_t tops)
{
    return (tops >> 7) * UINT64_C(0x0102040810204080) >> 56;
}

/* Writes `base` plus the position of each bit, and up to 12 more: a predictable loop beats an exact one. */
static inline __attribute__((always_inline)) void iso_word_list_bits(uint64_t bits, size_t base,
                                                                     uint16_t *out)
{
    do {
#pragma GCC unroll 12
        for (int i = 0; i < 12; i++, bits &= bits - 1)
            *out++ = (uint16_t)(base + __builtin_ctzll(bits | UINT64_C(1) << 63));
    } while (bits);
}

/* One hashing step: the two halves of a full product, folded. */
static inline uint64_t iso_word_mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}
