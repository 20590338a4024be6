/* Steps through well-formed UTF-8. SQL counts characters, not bytes. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/word.h"
#include "value/escape.h"

#define TEXT_OF(string) ((Text){string, strlen(string)})

/* The offset after the character at `at`. */
static inline size_t text_next(Text text, size_t at)
{
    do
        at++;
    while (at < text.length && (text.bytes[at] & 0xc0) == 0x80);
    return at;
}

/* How many of its bytes continue a character. */
static inline size_t text_continuations(uint64_t word)
{
    return ((word & ~(word << 1)) >> 7 & EACH_BYTE(1)) * EACH_BYTE(1) >> 56;
}

static inline int64_t text_count(Text text)
{
    const size_t word = sizeof(uint64_t);
    size_t count = text.length, at = 0;
    if (text.length < word) {
        for (; at < text.length; at++)
            count -= (text.bytes[at] & 0xc0) == 0x80;
        return (int64_t)count;
    }
    for (; at + word < text.length; at += word)
        count -= text_continuations(iso_word_load(text.bytes + at));
    return (int64_t)(count - text_continuations(iso_word_load(text.bytes + text.length - word) >>
                                                8 * (at + word - text.length)));
}

/* As Java counts: a character beyond U+FFFF, which starts with a byte from 0xf0, is two. */
static inline int64_t text_count_units(Text text)
{
    int64_t count = text_count(text);
    for (size_t at = 0; at < text.length; at++)
        count += (unsigned char)text.bytes[at] >= 0xf0;
    return count;
}

/* Moves `at` past the character. 0 at the end. */
static inline int32_t text_read_code(Text text, size_t *at)
{
    utf8proc_int32_t code = 0;
    if (*at < text.length) {
        utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + *at, (utf8proc_ssize_t)(text.length - *at),
                         &code);
        *at = text_next(text, *at);
    }
    return code;
}

static inline bool text_is_alphanumeric(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || (c >= '0' && c <= '9');
}

/* What two hexadecimal digits spell, or -1. */
static inline int text_hex_byte(const char *at)
{
    return json_is_hex(at[0]) && json_is_hex(at[1]) ? (int)strtol((char[]){at[0], at[1], '\0'}, NULL, 16)
                                                    : -1;
}

static inline bool text_equal(Text a, Text b)
{
    return a.length == b.length && (!a.length || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* Java's order, in which surrogates put the characters beyond U+FFFF before those from U+E000. */
static inline int text_compare_utf16(Text a, Text b)
{
    for (size_t at = 0; at < a.length && at < b.length; at++) {
        int x = (unsigned char)a.bytes[at], y = (unsigned char)b.bytes[at];
        if (x != y)
            return x >= 0xee && y >= 0xee && (x >= 0xf0) != (y >= 0xf0) ? y - x : x - y;
    }
    return (a.length > b.length) - (a.length < b.length);
}

/* Bytes `from` to `to`. */
static inline Text text_between(Text text, size_t from, size_t to)
{
    return from < to ? (Text){text.bytes + from, to - from} : (Text){0};
}

/* The first `count` characters. */
static inline Text text_take(Text text, int64_t count)
{
    size_t at = 0;
    for (; count > 0 && at < text.length; count--)
        at = text_next(text, at);
    return text_between(text, 0, at);
}

static inline Text text_drop(Text text, int64_t count)
{
    return text_between(text, text_take(text, count).length, text.length);
}

/* The offset of `part` at or after `from`, or SIZE_MAX. */
static inline size_t text_find(Text text, Text part, size_t from)
{
    if (part.length == 0 || from >= text.length)
        return part.length == 0 && from <= text.length ? from : SIZE_MAX;
    const char *found = memmem(text.bytes + from, text.length - from, part.bytes, part.length);
    return found ? (size_t)(found - text.bytes) : SIZE_MAX;
}

static inline char *text_put(char *out, Text text)
{
    return text.length ? mempcpy(out, text.bytes, text.length) : out;
}

/* Without the bytes from `least` to a space at either end. */
static inline Text text_strip(Text text, unsigned char least)
{
    size_t from = 0, to = text.length;
    while (from < to && (unsigned char)(text.bytes[from] - least) <= ' ' - least)
        from++;
    while (from < to && (unsigned char)(text.bytes[to - 1] - least) <= ' ' - least)
        to--;
    return text_between(text, from, to);
}

/* These move `text` past what they find at its start. */

static inline bool text_skip(Text *text, char expected)
{
    if (!text->length || text->bytes[0] != expected)
        return false;
    *text = text_between(*text, 1, text->length);
    return true;
}

static inline bool text_skip_word(Text *text, Text word, bool any_case)
{
    if (!word.length || word.length > text->length ||
        (any_case ? strncasecmp : strncmp)(text->bytes, word.bytes, word.length) != 0)
        return false;
    *text = text_between(*text, word.length, text->length);
    return true;
}

/* Returns how many digits it read, at most `most`. The value stops at the largest BIGINT. */
static inline size_t text_read_digits(Text *text, size_t most, int64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < most && count < text->length && (unsigned)(text->bytes[count] - '0') < 10;
         count++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, text->bytes[count] - '0', value))
            *value = INT64_MAX;
    *text = text_between(*text, count, text->length);
    return count;
}
