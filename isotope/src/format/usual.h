/* Reads the usual spellings of values for the decoders' loops, eight bytes at a time. The text needs padding.
 * What these refuse may still be a value, and its result is then undefined.
 */
#pragma once

#include <stdlib.h>

#include "base/word.h"
#include "value/number.h"
#include "value/timestamp.h"

#define EXACT_IN_DOUBLE (INT64_C(1) << 53)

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

static inline uint64_t largest_integer(TypeKind kind)
{
    static const int64_t largest[] = {[TYPE_TINYINT] = INT8_MAX,
                                      [TYPE_SMALLINT] = INT16_MAX,
                                      [TYPE_INT] = INT32_MAX,
                                      [TYPE_BIGINT] = INT64_MAX};

    return (uint64_t)largest[kind];
}

typedef struct {
    int64_t digits;
    int scale;
} PlainNumber;

/* Up to 18 digits, with or without a sign and a point. Not a negative zero. */
static inline bool read_plain_number(const char *start, const char *end, PlainNumber *number)
{
    bool negative = *start == '-';
    const char *first = start + negative, *point = first;
    uint64_t others = non_digits(iso_word_load(first) ^ EACH_BYTE('0')), whole = 0, fraction = 0;

    if (__builtin_expect(!others, 0))
        others = non_digits(iso_word_load(point += 8) ^ EACH_BYTE('0')) | UINT64_C(1) << 63;
    point += __builtin_ctzll(others) / 8;
    number->scale = (int)(end - point) - (point != end);
    if ((size_t)(end - first) > 19 || !read_plain_integer(first, point, &whole) ||
        (point != end && (*point != '.' || !read_digits(end, number->scale, &fraction))))
        return false;
    number->digits = (int64_t)(whole * (uint64_t)iso_powers_of_ten[number->scale] + fraction);
    number->digits = negative ? -number->digits : number->digits;
    return number->digits || !negative;
}

static inline double make_double(PlainNumber number)
{ /* Where both sides are exact, the quotient is rounded once. */
    return __builtin_expect(llabs(number.digits) <= EXACT_IN_DOUBLE, 1)
               ? (double)number.digits / (double)(int64_t)iso_powers_of_ten[number.scale]
               : iso_decimal_to_double((Scaled){number.digits, number.scale});
}

/* 0 for false, 1 for true, or -1. */
static inline int read_truth(const char *start, const char *end)
{
    bool is_true = end - start == (ptrdiff_t)strlen("true");
    uint64_t differences =
        iso_word_load(start) ^ (is_true ? iso_word_load("true\0\0\0") : iso_word_load("false\0\0"));

    return (differences << (24 + 8 * is_true) == 0) & (end - start == (ptrdiff_t)strlen("false") - is_true)
               ? is_true
               : -1;
}

#define DATE_LENGTH 10
#define MINUTE_LENGTH 16 /* "2026-01-01 00:00" */

/* The lengths that ":ss" and its fraction may have, a bit each: without a Z after them, and with one. */
#define PLAIN_SECONDS (1U << 3 | 1U << 5 | 1U << 6 | 1U << 7)
#define ZONED_SECONDS (PLAIN_SECONDS << 8)

/* ":ss", with up to three fraction digits, in milliseconds; or -1. */
static inline int64_t read_seconds(const char *at, size_t length, unsigned lengths)
{
    size_t zoned = at[length - 1] == 'Z';
    length -= zoned;
    if (length > 7 || !(lengths >> (length + 8 * zoned) & 1))
        return -1;
    uint64_t digits = (iso_word_load(at) ^ iso_word_load(":00.000")) & ~UINT64_C(0) >> (64 - 8 * length);
    if (non_digits(digits) | (digits & 0xff0000ff))
        return -1;
    int64_t millis = (int64_t)join_digits((digits & 0xffff00) << 16 | (digits >> 32) << 40);
    return millis < MILLIS_PER_MINUTE ? millis : -1;
}

/* Neighbouring rows mostly share their minute, so the calendar is seldom consulted. */
typedef struct {
    char separator; /* after the date; 0 for any */
    unsigned lengths;
    uint64_t date, time; /* the text of `minute` */
    int64_t minute;
} TimeReader;

static inline TimeReader new_time_reader(char separator, unsigned lengths, bool is_strict)
{
    return (TimeReader){(char)(is_strict ? separator : 0), lengths, iso_word_load("1970-01-"),
                        iso_word_load(separator == 'T' ? "01T00:00" : "01 00:00"), 0};
}

static inline bool read_usual_time(TimeReader *reader, const char *start, const char *end, int64_t *result)
{
    int64_t millis = end - start > MINUTE_LENGTH
                         ? read_seconds(start + MINUTE_LENGTH, end - start - MINUTE_LENGTH, reader->lengths)
                         : -1,
            minute;

    if (millis < 0)
        return false;
    if (__builtin_expect((iso_word_load(start) ^ reader->date) | (iso_word_load(start + 8) ^ reader->time),
                         0)) {
        if ((reader->separator && start[DATE_LENGTH] != reader->separator) ||
            !iso_timestamp_parse((Text){start, MINUTE_LENGTH}, &minute))
            return false;
        reader->date = iso_word_load(start);
        reader->time = iso_word_load(start + 8);
        reader->minute = minute;
    }
    *result = reader->minute + millis;
    return true;
}
