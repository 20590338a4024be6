/* Keeps users' text from becoming markup. */
#include "harness/report/formats/formats.h"

/* The length of the UTF-8 sequence that starts here, or 0 if XML would refuse it. */
static int character_length(const unsigned char *at)
{
    if (*at < 0x80)
        return *at >= ' ' || *at == '\n' || *at == '\t';
    int length = *at >= 0xF8 ? 0 : *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : *at >= 0xC2 ? 2 : 0;
    unsigned code = *at & (0x7FU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3F);
    }
    bool overlong = code < (length == 4 ? 0x10000U : length == 3 ? 0x800U : 0x80U);
    bool excluded = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
    return overlong || excluded ? 0 : length;
}

void assay_write_escaped(const char *text, FILE *out)
{
    static const char *const entities[128] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = character_length(at);
        if (length == 0)
            fputs("\uFFFD", out);
        else if (length == 1 && entities[*at])
            fputs(entities[*at], out);
        else
            fwrite(at, 1, (size_t)length, out);
        at += length ? length : 1;
    }
}
