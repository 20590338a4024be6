/* Base64, by OpenSSL. */
#include "value/base64.h"

#include <openssl/evp.h>

char *iso_base64_write(char *out, Text bytes)
{
    return out + EVP_EncodeBlock((uint8_t *)out, (const uint8_t *)bytes.bytes, (int)bytes.length);
}

bool iso_base64_parse(Text text, Arena *arena, Text *bytes)
{
    uint8_t *out = iso_arena_alloc(arena, text.length);

    *bytes = (Text){(const char *)out, 0};
    for (size_t at = 0; at < text.length;) {
        const uint8_t *group = (const uint8_t *)text.bytes + at;

        if (*group <= ' ') {
            at++;
            continue;
        }
        if (text.length - at < 4 || group[0] == '=' || group[1] == '=' ||
            (group[2] == '=' && group[3] != '=') || EVP_DecodeBlock(out + bytes->length, group, 4) != 3)
            return false;
        bytes->length += 3 - (group[2] == '=') - (group[3] == '=');
        at += 4;
    }
    return true;
}
