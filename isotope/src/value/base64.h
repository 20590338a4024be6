/* Bytes as Base64 text. */
#pragma once

#include "value/type.h"

/* Room for the text of `length` bytes, and a NUL. */
#define BASE64_MAX(length) ((length) / 3 * 4 + 5)

/* Returns the end. */
char *iso_base64_write(char *out, Text bytes);

/* Groups of four characters, padded with '=', with any white space between groups. */
bool iso_base64_parse(Text text, Arena *arena, Text *bytes);
