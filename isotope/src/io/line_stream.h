/* Whole lines from input that can only be read from its start: a pipe, or anything compressed with gzip. */
#pragma once

#include "io/digest.h"

#define LONGEST_LINE ((size_t)64 << 20)

/* No JSON text starts with it. */
#define GZIP_FIRST_BYTE '\x1f'

typedef struct LineStream LineStream;

/* `pipe` is read without waiting, and stays the caller's. With -1, `path` is a regular file. `digest`, if not
 * NULL, gets all the text that is taken or skipped. */
LineStream *iso_stream_open(const char *path, int pipe, XXH3_state_t *digest);

/* Appends the whole lines that have come, of about `enough` bytes, and returns how many bytes those are. */
size_t iso_stream_take(LineStream *stream, size_t enough, Buffer *out);

/* Whether every line has been taken. */
bool iso_stream_ended(const LineStream *stream);

/* Drops the start of a file's text. Returns how many more bytes there are: none, some, or -1 if it is
 * shorter. */
int64_t iso_stream_skip(LineStream *stream, int64_t bytes);

_Noreturn void iso_raise_long_line(const char *path, int64_t offset);
