/* Resolves and writes JSON escapes, and checks UTF-8. */
#include "value/escape.h"

#include <stdio.h>
#include <utf8proc.h>

/* Resolves the escape at `*at`, or a surrogate pair that ends by `end`. Returns the end of the output. */
static char *unescape_one(const char **at, const char *end, char *out)
{
    char c = (*at)[1];
    *at += 2;
    if (c != 'u') {
        *out = c == 'b' ? '\b' : c == 'f' ? '\f' : c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
        return out + 1;
    }
    int32_t code = (int32_t)iso_json_code_unit(*at);
    *at += 4;
    if ((code & 0xfc00) == 0xd800 && end - *at >= 6 && (*at)[0] == '\\' && (*at)[1] == 'u' &&
        ((int32_t)iso_json_code_unit(*at + 2) & 0xfc00) == 0xdc00) {
        code = 0x10000 + ((code & 0x3ff) << 10 | ((int32_t)iso_json_code_unit(*at + 2) & 0x3ff));
        *at += 6;
    } else if (iso_is_surrogate(code)) {
        code = '?'; /* what Java makes of half a surrogate pair */
    }
    return out + utf8proc_encode_char(code, (utf8proc_uint8_t *)out);
}

size_t iso_json_unescape(Text text, char *out)
{
    char *next = out;
    for (const char *at = text.bytes, *end = at + text.length; at < end;) {
        const char *escape = memchr(at, '\\', end - at);
        next = mempcpy(next, at, (escape ? escape : end) - at);
        if (!escape)
            break;
        at = escape;
        next = unescape_one(&at, end, next);
    }
    return next - out;
}

static char *write_escape(char *out, const char **at, bool pairs)
{
    static const char letters[] = {
        ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    unsigned char c = (unsigned char)**at;
    if (c >= 0xf0 && !pairs) {
        *out = *(*at)++;
        return out + 1;
    }
    if (c >= 0xf0) {
        utf8proc_int32_t code;
        utf8proc_iterate((const utf8proc_uint8_t *)*at, 4, &code);
        *at += 4;
        return out + sprintf(out, "\\u%04X\\u%04X", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
    }
    ++*at;
    if (!letters[c])
        return out + sprintf(out, "\\u%04X", c);
    out[0] = '\\';
    out[1] = letters[c];
    return out + 2;
}

/* Characters beyond U+FFFF, which may become surrogate pairs, start with a byte from 0xf0. */
static uint64_t needs_escape(uint64_t word)
{
    return iso_word_equal(word, '"') | iso_word_equal(word, '\\') | iso_word_below(word, ' ') |
           iso_word_below(~word, 0x10);
}

char *iso_json_quote(char *out, Text text, bool pairs)
{
    *out++ = '"';
    for (size_t left = text.length; left > 0;) {
        const char *at = text.bytes + (text.length - left);
        uint64_t word = 0; /* zeros past the end stop the copy there */
        if (left >= 8)
            word = iso_word_load(at);
        else if (text.length >= 8)
            word = iso_word_load(at + left - 8) >> (64 - 8 * left);
        else
            memcpy(&word, at, left);
        memcpy(out, &word, sizeof word);
        uint64_t stops = needs_escape(word);
        size_t plain = stops ? __builtin_ctzll(stops) / 8 : 8;
        if (!stops) {
            out += 8;
            left -= 8;
            continue;
        }
        out += plain;
        if (plain == left)
            break;
        const char *next = at + plain;
        out = write_escape(out, &next, pairs);
        left -= next - at;
    }
    *out = '"';
    return out + 1;
}

size_t iso_utf8_valid_prefix(Text text)
{
    size_t at = 0;
    while (at < text.length) {
        if (text.length - at >= 8 && !(iso_word_load(text.bytes + at) & EACH_BYTE(0x80))) {
            at += 8;
            continue;
        }
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + at,
                                                   (utf8proc_ssize_t)(text.length - at), &code);
        if (length < 0)
            break;
        at += length;
    }
    return at;
}

/* As far as the bytes could still have become a character. To Java, a surrogate could. */
static size_t broken_length(const unsigned char *at, size_t left)
{
    size_t whole = *at < 0xe0 || *at > 0xf4 ? 1 : *at < 0xf0 ? 3 : 4, length = 1;

    if (left > 1 &&
        ((*at == 0xe0 && at[1] < 0xa0) || (*at == 0xf0 && at[1] < 0x90) || (*at == 0xf4 && at[1] > 0x8f)))
        return 1;
    while (length < whole && length < left && (at[length] & 0xc0) == 0x80)
        length++;
    return length;
}

Text iso_utf8_repair(Text text, Arena *arena)
{
    static const char replacement[] = "\xef\xbf\xbd";
    size_t valid = iso_utf8_valid_prefix(text);

    if (valid == text.length)
        return text;

    char *start = iso_arena_alloc(arena, strlen(replacement) * text.length), *out = start;
    while (valid < text.length) {
        size_t taken = valid + broken_length((const unsigned char *)text.bytes + valid, text.length - valid);

        out = mempcpy(mempcpy(out, text.bytes, valid), replacement, strlen(replacement));
        text = (Text){text.bytes + taken, text.length - taken};
        valid = iso_utf8_valid_prefix(text);
    }
    return (Text){start, (char *)mempcpy(out, text.bytes, valid) - start};
}
