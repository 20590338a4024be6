/* Tells text that is UTF-8 from text that is not. */
#pragma once

#include "harness/core/error.h"

#include <stddef.h>

/* The length of the character that starts here, whose number goes to *code. 0 for a NUL, or for no character.
 */
int assay_utf8_decode(const char *text, unsigned *code);

/* Fails with "not UTF-8" and the byte at which that shows. A NUL must follow the text, and none be in it. */
bool assay_utf8_check(const char *text, size_t length, Error *error);

/* A copy with U+FFFD for each byte that belongs to no character. The caller frees it. */
char *assay_utf8_mend(const char *text);
