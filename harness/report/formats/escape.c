/* Keeps users' text from becoming markup. */
#include "harness/core/utf8.h"
#include "harness/report/formats/formats.h"

/* The length of the UTF-8 sequence that starts here, or 0 if XML would refuse it. */
static int character_length(const unsigned char *at)
{
    unsigned code;
    int length = assay_utf8_decode((const char *)at, &code);
    bool excluded = (code < ' ' && code != '\n' && code != '\t') || code == 0xFFFE || code == 0xFFFF;
    return excluded ? 0 : length;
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
