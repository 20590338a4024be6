/* Decodes and checks UTF-8. */
#include "harness/core/utf8.h"

#include "harness/core/memory.h"

#include <stdint.h>
#include <string.h>

int assay_utf8_decode(const char *text, unsigned *code)
{
    const unsigned char *at = (const unsigned char *)text;
    *code = *at;
    if (*at < 0x80)
        return *at != 0;
    int length = *at >= 0xF8 ? 0 : *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : *at >= 0xC2 ? 2 : 0;
    *code &= 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3F);
    }
    bool overlong = *code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
    return overlong || (*code >= 0xD800 && *code <= 0xDFFF) || *code > 0x10FFFF ? 0 : length;
}

static size_t count_valid(const char *text)
{
    const char *at = text;
    for (int step; (step = assay_utf8_decode(at, &(unsigned){0}));)
        at += step;
    return (size_t)(at - text);
}

static bool is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0, words[4];
    size_t at = 0;
    for (; at + sizeof words <= length; at += sizeof words) {
        memcpy(words, text + at, sizeof words);
        bits |= words[0] | words[1] | words[2] | words[3];
    }
    for (; at < length; at++)
        bits |= (unsigned char)text[at];
    return !(bits & UINT64_C(0x8080808080808080));
}

bool assay_utf8_check(const char *text, size_t length, Error *error)
{
    size_t span = is_ascii(text, length) ? strlen(text) : count_valid(text);
    return span == length || assay_fail(error, "not UTF-8 text: byte %zu is 0x%02X; save it as UTF-8",
                                        span + 1, (unsigned char)text[span]);
}

char *assay_utf8_mend(const char *text)
{
    Buffer out = {0};
    while (*text) {
        size_t span = count_valid(text);
        assay_buffer_append(&out, span ? text : "\uFFFD", span ? span : strlen("\uFFFD"));
        text += span ? span : 1;
    }
    return assay_buffer_take(&out);
}
