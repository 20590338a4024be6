/* The escapes of JSON strings. */
#pragma once

#include "base/word.h"
#include "value/type.h"

static inline bool json_is_hex(char c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

/* The length of the escape at a backslash, or 0 if it is not one. Never reads past a line break. */
static inline int json_escape_length(const char *at)
{
    char c = at[1];
    if (c == 'u')
        return json_is_hex(at[2]) && json_is_hex(at[3]) && json_is_hex(at[4]) && json_is_hex(at[5]) ? 6 : 0;
    return c == '"' || c == '\\' || c == '/' || c == 'b' || c == 'f' || c == 'n' || c == 'r' || c == 't' ? 2
                                                                                                         : 0;
}

/* The same question without a branch, at the byte after the backslash. It reads nine bytes. */
static inline bool iso_json_is_escape(const char *letter)
{
    static const bool single[256] = {['"'] = true, ['\\'] = true, ['/'] = true, ['b'] = true,
                                     ['f'] = true, ['n'] = true,  ['r'] = true, ['t'] = true};
    uint64_t word = iso_word_load(letter + 1), lower = word | EACH_BYTE(0x20);
    uint64_t hex =
        iso_word_below(word ^ EACH_BYTE('0'), 10) | (iso_word_below(lower, 'g') ^ iso_word_below(lower, 'a'));

    return single[(uint8_t)*letter] | ((*letter == 'u') & ((uint32_t)hex == (uint32_t)EACH_BYTE(0x80)));
}

/* The value of four hexadecimal digits. */
static inline unsigned iso_json_code_unit(const char *digits)
{
    uint32_t word;

    memcpy(&word, digits, sizeof word);
    word = (word & 0x0f0f0f0f) + 9 * (word >> 6 & 0x01010101);
    word = (word << 4 | word >> 8) & 0x00ff00ff;
    return (word << 8 | word >> 16) & 0xffff;
}

static inline bool iso_is_surrogate(unsigned unit)
{
    return (unit & 0xf800) == 0xd800;
}

/* The UTF-8 of a character below U+10000, with its first byte lowest. */
static inline uint32_t iso_utf8_word(unsigned code, unsigned *length)
{
    uint32_t last = 0x80 | (code & 0x3f);
    const uint32_t words[] = {code, 0xc0 | code >> 6 | last << 8,
                              0xe0 | code >> 12 | (0x80 | (code >> 6 & 0x3f)) << 8 | last << 16};

    *length = 1 + (code >= 0x80) + (code >= 0x800);
    return words[*length - 1];
}

/* Resolves valid escapes and returns the new length. */
size_t iso_json_unescape(Text text, char *out);

#define LONGEST_ESCAPE 6 /* output bytes per input byte */
#define JSON_QUOTED_MAX(length) (LONGEST_ESCAPE * (length) + 16)

/* Writes UTF-8 as a JSON string, in at most JSON_QUOTED_MAX bytes, and returns the end. With `pairs`,
 * characters beyond U+FFFF become escaped surrogates, as when Flink writes JSON to bytes and not to a STRING.
 */
char *iso_json_quote(char *out, Text text, bool pairs);

/* How many bytes at the start of the text are well-formed UTF-8. */
size_t iso_utf8_valid_prefix(Text text);

/* The text itself if it is UTF-8, or else a copy with U+FFFD for each broken character, as Java decodes it.
 */
Text iso_utf8_repair(Text text, Arena *arena);

/* The length of the byte-order mark that the text starts with, or 0. */
static inline size_t iso_byte_order_mark(Text text)
{
    return text.length >= 3 && __builtin_memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
