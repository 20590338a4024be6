/* Reads the usual spellings of JSON numbers, eight digits at a time. What these refuse may still be a number.
 */
#pragma once

#include <stdbool.h>

#include "base/word.h"

static inline uint64_t non_digits(uint64_t digits)
{
    return ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Eight digit values, the first in the lowest byte, as a number. */
static inline uint64_t join_digits(uint64_t digits)
{
    digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return digits * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The last `count` bytes before `end` as digit values; `count` is 1 to 8. */
static inline uint64_t digits_before(const char *end, size_t count)
{
    return (iso_word_load(end - 8) ^ EACH_BYTE('0')) & ~UINT64_C(0) << (64 - 8 * count);
}

/* From 1 to 16 digits. */
static inline bool read_digits(const char *end, size_t length, uint64_t *result)
{
    if (__builtin_expect(length - 1 < 8, 1)) {
        uint64_t digits = digits_before(end, length);

        *result = join_digits(digits);
        return !non_digits(digits);
    }
    if (length - 1 >= 16)
        return false;

    uint64_t high = digits_before(end - 8, length - 8), low = digits_before(end, 8);

    *result = join_digits(high) * 100000000 + join_digits(low);
    return !(non_digits(high) | non_digits(low));
}

/* Without a sign or a leading zero. */
static inline bool read_plain_integer(const char *start, const char *end, uint64_t *result)
{
    return read_digits(end, end - start, result) & !((*start == '0') & (end - start > 1));
}

typedef struct {
    int64_t digits;
    int scale;
} PlainNumber;

/* Up to 18 digits, with or without a sign and a point. Not a negative zero. */
static inline bool read_plain_number(const char *start, const char *end, PlainNumber *number)
{
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000};
    bool negative = *start == '-';
    const char *first = start + negative, *point = first;
    uint64_t others = non_digits(iso_word_load(first) ^ EACH_BYTE('0')), whole, fraction = 0;

    if (__builtin_expect(!others, 0))
        others = non_digits(iso_word_load(point += 8) ^ EACH_BYTE('0')) | UINT64_C(1) << 63;
    point += __builtin_ctzll(others) / 8;
    number->scale = (int)(end - point) - (point != end);
    if ((size_t)(end - first) > 19 || !read_plain_integer(first, point, &whole) ||
        (point != end && (*point != '.' || !read_digits(end, number->scale, &fraction))))
        return false;
    number->digits = (int64_t)(whole * powers[number->scale] + fraction);
    number->digits = negative ? -number->digits : number->digits;
    return number->digits || !negative;
}
