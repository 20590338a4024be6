/* A file's bytes as plain text: unzipped, in UTF-8, with no byte-order mark, and with "\n" after every line.
 */
#pragma once

#include "harness/core/memory.h"

/* The file's bytes, unpacked if gzip or compress has packed them. */
bool assay_text_read(const char *path, Buffer *bytes, Error *error);

/* From UTF-8, UTF-16 or Windows-1252, for the caller to free. NULL if the bytes are not text. */
char *assay_text_decode(const char *bytes, size_t length, Error *error);
