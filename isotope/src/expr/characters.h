/* Steps through well-formed UTF-8. SQL counts characters, not bytes. */
#pragma once

#include <string.h>

#include "value/type.h"

/* The offset after the character at `at`. */
static inline size_t text_next(Text text, size_t at)
{
    do
        at++;
    while (at < text.length && (text.bytes[at] & 0xc0) == 0x80);
    return at;
}

static inline int64_t text_count(Text text)
{
    int64_t count = 0;
    for (size_t at = 0; at < text.length; at++)
        count += (text.bytes[at] & 0xc0) != 0x80;
    return count;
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
