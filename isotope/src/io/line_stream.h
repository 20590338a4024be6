/* Whole records from input that can only be read from its start: a pipe, anything compressed with gzip, or a
 * file whose records may span lines. */
#pragma once

#include "format/format.h"
#include "io/digest.h"

/* No text starts with it. */
#define GZIP_FIRST_BYTE '\x1f'

typedef struct LineStream LineStream;

/* `pipe` is read without waiting, and stays the caller's. With -1, `path` is a regular file. `digest`, if not
 * NULL, gets all the text that is taken or skipped. `framing` may be NULL. */
LineStream *iso_stream_open(const char *path, int pipe, XXH3_state_t *digest, const Format *framing);

/* Appends the whole lines that have come, of about `enough` bytes, and returns how many bytes those are. */
size_t iso_stream_take(LineStream *stream, size_t enough, Buffer *out);

/* Whether every line has been taken. */
bool iso_stream_ended(const LineStream *stream);

/* Drops the start of a file's text. Returns how many more bytes there are: none, some, or -1 if it is
 * shorter. */
int64_t iso_stream_skip(LineStream *stream, int64_t bytes);

_Noreturn void iso_raise_long_line(const char *path, int64_t offset);
