/* The escapes of JSON strings. */
#pragma once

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
