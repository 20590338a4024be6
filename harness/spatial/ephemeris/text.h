/* A file's bytes as plain text: unzipped, in UTF-8, with no byte-order mark, and with "\n" after every line.
 */
#pragma once

#include "harness/core/memory.h"

/* The file's bytes, unpacked if gzip or compress has packed them. */
bool assay_text_read(const char *path, Buffer *bytes, Error *error);

/* From UTF-8, UTF-16 or Windows-1252, for the caller to free. NULL if the bytes are not text. */
char *assay_text_decode(const Buffer *buffer, Error *error);

/* Cuts off the next line that is not blank, and counts it and those before it. At the end, it and `*text` are
 * NULL. */
char *assay_text_next_line(char **text, int *line);
/* Puts the path before the error, with the line unless that is 0. Gives false. */
bool assay_text_blame(const char *path, int line, Error *error);

typedef struct {
    char text[16];
} Field;

/* Up to 15 columns, which count from 1, without the spaces around them. */
Field assay_text_field(const char *line, size_t column, size_t width);
